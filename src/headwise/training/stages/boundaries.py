"""The stages that train the tokenizer and the sentence splitter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from headwise.model.batching import Layout
from headwise.model.features import Featurizer
from headwise.model.vocabulary import Vocabulary
from headwise.tokenization.lexicon import Lexicon
from headwise.tokenization.segmenter import score_sequences
from headwise.training.data.boundary_examples import (
    Paragraph,
    RunningText,
    Sequences,
    recased,
    sentence_sequences,
    token_sequences,
)
from headwise.training.data.examples import draw_casings, shuffled_batches, summed_loss
from headwise.training.data.store import Store
from headwise.training.data.tensors import IGNORED, tensor_for
from headwise.training.data.treebank import Treebank, count_words
from headwise.training.networks.boundaries import BoundaryNetwork
from headwise.training.recipes import BoundarySettings, FastRecipe
from headwise.training.stages.loop import Stage
from headwise.training.stages.parser import scaled_epochs

EPOCHS = 12
BATCH_ITEMS = 2000
FEWEST_BATCHES = 20
# Cutting sequences at random also teaches the networks to judge a text that may go on.
LONGEST_ROW = 150
# In this share of its epochs, a student's sentence network also reads some of the raw text.
TAUGHT_EPOCHS, TAUGHT_SHARDS, CARELESS = 0.8, 50, 0.15

Rows = tuple[Sequences, list[range]]


def boundary_stages(
    recipe: FastRecipe,
    treebank: Treebank,
    vocabulary: Vocabulary,
    networks: Mapping[str, BoundaryNetwork],
    store: Store | None,
) -> Iterator[Stage[Rows]]:
    train, dev = RunningText(treebank.train), RunningText(treebank.dev).as_given()

    def stage(
        name: str,
        settings: BoundarySettings,
        sequences_of: Callable[[Sequence[Paragraph]], Sequences],
        time_share: float,
        store: Store | None = None,
    ) -> Stage[Rows]:
        network = networks[name]
        epochs = scaled_epochs(settings.epochs, EPOCHS, count_words(treebank.train))

        def batches(random: np.random.Generator, epoch: int) -> list[Rows]:
            paragraphs = train.varied(random)
            if store and epoch + 1 <= TAUGHT_EPOCHS * epochs:
                shards = random.permutation(len(store.shards))[:TAUGHT_SHARDS].tolist()
                paragraphs += RunningText(store.read(shards)).varied(random, CARELESS)
            casings = draw_casings(len(paragraphs), recipe.lower_case, recipe.upper_case, random)
            return _batches(sequences_of(list(map(recased, paragraphs, casings))), random)

        return Stage(
            name=name,
            network=network,
            optimizer=torch.optim.AdamW(network.parameters(), settings.learning_rate, fused=True),
            epochs=epochs,
            time_share=time_share,
            batches=batches,
            loss=partial(_loss, network),
            scores=partial(_scores, network, sequences_of(dev)),
            clip_norm=1.0,
            decays=True,
        )

    of_characters = partial(
        token_sequences, lexicon=Lexicon(vocabulary.whole_chunks, vocabulary.grams)
    )
    of_words = partial(sentence_sequences, featurizer=Featurizer(vocabulary))
    yield stage("tokens", recipe.tokens, of_characters, 0.65)
    yield stage("sentences", recipe.sentences, of_words, 1, store)


def _batches(sequences: Sequences, random: np.random.Generator) -> list[Rows]:
    rows = []
    first_cuts = random.integers(1, 2 * LONGEST_ROW, len(sequences.counts)).tolist()
    spans = pairwise([0, *accumulate(sequences.counts)])
    for (start, end), first_cut in zip(spans, first_cuts, strict=True):
        cuts = range(start + first_cut, end, LONGEST_ROW)
        rows += [range(*span) for span in pairwise([start, *cuts, end])]
    budget = min(BATCH_ITEMS, len(sequences.labels) // FEWEST_BATCHES)
    groups = shuffled_batches(list(map(len, rows)), budget, random)
    return [(sequences, [rows[index] for index in group]) for group in groups]


def _loss(network: BoundaryNetwork, batch: Rows) -> Tensor:
    sequences, rows = batch
    layout = Layout.of(list(map(len, rows)))
    items = np.array([row.start for row in rows])[layout.sequences] + layout.positions
    arrays = (sequences.features[items], layout.lengths, layout.cells(), sequences.labels[items])
    features, lengths, cells, labels = (
        tensor_for(network, array) for array in (layout.pad(arrays[0]), *arrays[1:])
    )
    scores = network(features, lengths).flatten(0, 1).index_select(0, cells)
    return summed_loss(scores, labels) / BATCH_ITEMS


def _scores(network: BoundaryNetwork, dev: Sequences) -> dict[str, float]:
    """F1 over the boundaries that are in doubt: those that no space or blank line settles."""
    open_ = dev.labels != IGNORED
    found = score_sequences(network.score, dev.features, dev.counts).argmax(axis=1)[open_]
    gold = dev.labels[open_]
    total = np.count_nonzero(found) + np.count_nonzero(gold)
    return {"boundary F1": 200 * int(((found == gold) & (gold > 0)).sum()) / int(total or 1)}
