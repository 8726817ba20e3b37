"""The segmenter from start to end: its vocabulary, its first weights, and its stages."""

import logging
from dataclasses import replace
from typing import NamedTuple

from headwise.model.migrations import FORMAT_1_EMBEDDING
from headwise.model.storage import Model, graph_file
from headwise.model.subwords import Subwords
from headwise.model.vocabulary import Vocabulary
from headwise.parsing.sessions import OF_TOKENS
from headwise.segmentation.sentence_features import FIRST_FEATURE
from headwise.training.corpus.treebank import marks_spaces
from headwise.training.inputs import Inputs
from headwise.training.loop import Trainer
from headwise.training.networks.weights import (
    load_weights,
    places,
    shared_rows,
    stored_parameters,
    transfer_weights,
    transformer_weights,
)
from headwise.training.recipes import AccurateRecipe, FastRecipe
from headwise.training.segmenter.corpus import Corpus
from headwise.training.segmenter.networks import BoundaryNetwork
from headwise.training.segmenter.stages import boundary_networks, boundary_stages
from headwise.training.segmenter.vocabulary import with_segmenter

log = logging.getLogger(__name__)


class TrainedSegmenter(NamedTuple):
    vocabulary: Vocabulary
    # By the names of their graphs.
    networks: dict[str, BoundaryNetwork]
    # The files of a segmenter that stays as it is.
    files: dict[str, bytes]


def train_segmenter(
    trainer: Trainer, recipe: FastRecipe, inputs: Inputs, vocabulary: Vocabulary
) -> TrainedSegmenter:
    initial, treebank = inputs.initial, inputs.treebank
    old = initial.vocabulary() if initial else None
    if initial and old and old.sentences.format_1_embedding:
        log.info("the segmenter is of model format 1, and stays as it is")
        names = map(graph_file, ("tokens", "sentences", FORMAT_1_EMBEDDING))
        kept = replace(
            vocabulary, tokenizer=old.tokenizer, multiwords=old.multiwords, sentences=old.sentences
        )
        return TrainedSegmenter(kept, {}, {name: initial.file(name) for name in names})
    corpus = Corpus(
        treebank.parts(),
        inputs.paragraphs,
        inputs.dataset,
        vocabulary.embedding.variants,
        inputs.lexicon.forms,
    )
    vocabulary = with_segmenter(vocabulary, corpus, old, _token_subwords(recipe, old))
    trainer.reseed("boundaries")
    networks = boundary_networks(recipe, vocabulary, initial)
    if inputs.source_model:
        transfer_sentence_weights(inputs.source_model, vocabulary, networks["sentences"])
    if initial and old:
        grams = places([0, *old.tokenizer.grams], [0, *vocabulary.tokenizer.grams])
        tokens = stored_parameters(initial.graph("tokens")) | transformer_weights(
            initial, OF_TOKENS
        )
        load_weights(networks["tokens"], tokens, {"features": grams})
        load_weights(networks["sentences"], stored_parameters(initial.graph("sentences")), {})
    for network in networks.values():
        network.to(trainer.device).eval()
    # Words that all have a space after them would teach a trained tokenizer to stop splitting.
    if not initial or marks_spaces(treebank.train):
        for stage in boundary_stages(recipe, corpus, treebank.dev, vocabulary, networks):
            trainer.run(replace(stage, continues=bool(initial)))
    return TrainedSegmenter(vocabulary, networks, {})


def _token_subwords(recipe: FastRecipe, old: Vocabulary | None) -> Subwords | None:
    if not isinstance(recipe, AccurateRecipe) or not recipe.token_encoder:
        return None
    from headwise.training.networks.encoders import load_subwords

    return (old and old.tokenizer.subwords) or load_subwords(recipe.token_encoder, recipe.window)


def transfer_sentence_weights(
    source_model: Model, vocabulary: Vocabulary, network: BoundaryNetwork
) -> None:
    """Copy the source model's sentence network, if it is of the same kind and size."""
    if not (features := source_model.vocabulary().sentences.features):
        return
    stored, own = (
        stored_parameters(source_model.graph("sentences")),
        dict(network.named_parameters()),
    )
    shapes = (
        {name: w.shape[1:] for name, w in side.items() if name in own} for side in (stored, own)
    )
    if next(shapes) == next(shapes):
        rows = shared_rows(features, vocabulary.sentences.features, FIRST_FEATURE)
        transfer_weights(network, stored, {"features": rows})
