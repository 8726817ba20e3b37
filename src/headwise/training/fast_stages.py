"""The `fast` recipe's main stage: heads, labels, tags and lemma rules, all at once."""

import numpy as np
import torch
from torch import Tensor

from headwise.model.vocabulary import Vocabulary
from headwise.training.examples import (
    Batch,
    Examples,
    draw_casings,
    score_network,
    shuffled_batches,
    summed_loss,
)
from headwise.training.loop import Stage, Trainer
from headwise.training.networks.fast import FastNetwork
from headwise.training.recipes import Auto, FastRecipe
from headwise.training.treebank import Treebank, count_words
from headwise.training.vocabularies import Pretrained

# The size of treebank for which the automatic settings below are stated.
REFERENCE_WORDS = 200_000
EPOCHS, BATCH_WORDS = 30, 800
LEMMA_WEIGHT = 0.5


def scaled_epochs(setting: int | Auto, reference: int, words: int) -> int:
    """Less data gets more passes, up to about three times as many."""
    if setting != "auto":
        return setting
    return max(1, round(reference * min(3.3, (REFERENCE_WORDS / words) ** 0.4)))


def train_fast(
    trainer: Trainer,
    recipe: FastRecipe,
    treebank: Treebank,
    vocabulary: Vocabulary,
    pretrained: Pretrained | None,
) -> FastNetwork:
    trainer.reseed("fast")
    network = FastNetwork(recipe, vocabulary, pretrained).to(trainer.device)
    examples, words = Examples(treebank.train, vocabulary, network), count_words(treebank.train)
    automatic = round(BATCH_WORDS * (words / REFERENCE_WORDS) ** 0.25)
    budget = automatic if recipe.batch_words == "auto" else recipe.batch_words

    def batches(random: np.random.Generator) -> list[Batch]:
        casings = draw_casings(len(treebank.train), recipe.lower_case, recipe.upper_case, random)
        groups = shuffled_batches(examples.lengths, budget, random)
        return [examples.batch(indices, casings) for indices in groups]

    def loss(batch: Batch) -> Tensor:
        outputs = network(batch.features, batch.lengths)
        ends = (outputs["states"].index_select(0, end) for end in (batch.cells, batch.head_cells))
        labels = network.label_scores(next(ends), next(ends), batch.heads - batch.positions)
        total = summed_loss(batch.head_scores(outputs["arcs"]), batch.heads)
        total += summed_loss(labels, batch.labels, recipe.label_smoothing)
        for name, weight in [("tags", 1.0), ("lemma_rules", LEMMA_WEIGHT)]:
            if name in outputs:
                scores = outputs[name].index_select(0, batch.cells)
                total += weight * summed_loss(scores, getattr(batch, name), recipe.label_smoothing)
        return total / budget

    def scores() -> dict[str, float]:
        result = score_network(network, vocabulary, treebank.dev)
        return {"LAS": result.las, "UAS": result.uas, "UPOS": result.upos, "lemmas": result.lemmas}

    trainer.run(
        Stage(
            name="parser",
            network=network,
            optimizer=torch.optim.AdamW(
                network.parameters(),
                recipe.learning_rate,
                betas=(0.9, 0.95),
                weight_decay=recipe.weight_decay,
                fused=True,
            ),
            epochs=scaled_epochs(recipe.epochs, EPOCHS, words),
            time_share=0.86,
            batches=batches,
            loss=loss,
            scores=scores,
            clip_norm=2.0,
            decays=True,
        )
    )
    network.fold()
    return network
