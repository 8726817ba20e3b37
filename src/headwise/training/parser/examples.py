"""A dataset's sentences as batches of ids for a parser network."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.model.batching import Layout
from headwise.model.features import ROOT, Featurizer
from headwise.model.subwords import SUBWORDS_PER_WORD
from headwise.model.vocabulary import Tag, Vocabulary
from headwise.training.batches import CASINGS
from headwise.training.corpus.conventions import nearest_tags
from headwise.training.corpus.dataset import NO_HEAD, Dataset
from headwise.training.networks.layers import IGNORED, tensor_for
from headwise.training.parser.lemmas import rule_of

NO_TAG = (UNSET, UNSET, UNSET)
# The dictionary has the lemmas of frequent words, so the rules see each about so often at most.
MOST_LEMMA_EXAMPLES = 100


class Minibatch(NamedTuple):
    features: Tensor
    lengths: Tensor
    treebanks: Tensor
    # These have an entry for each word.
    sequences: Tensor
    positions: Tensor
    cells: Tensor
    head_cells: Tensor
    heads: Tensor  # 0 where the head is not given
    labels: Tensor
    tags: Tensor
    # [word, LIKELY_HEADS]. The weights add up to 1, or to 0 where the head is not given.
    likely_heads: Tensor
    head_weights: Tensor
    # The words whose tag is none of the model's, and [such word, tag]: whether it is the nearest.
    partly_tagged: Tensor
    possible_tags: Tensor
    # The words that teach a lemma rule, and their rules.
    lemmatized: Tensor
    lemma_rules: Tensor


class Examples:
    """Ids are computed once for each entry of the dataset, and a batch only gathers them."""

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary, network: nn.Module) -> None:
        self.dataset, self._network = dataset, network
        self._featurizer = Featurizer(vocabulary.embedding)
        self._features = cache(self._features_in_casing)
        labels = {label: id for id, label in enumerate(vocabulary.parser.labels)}
        self._labels = np.array([labels.get(name, IGNORED) for name in dataset.relations])
        rules: dict[object, int] = {rule: id for id, rule in enumerate(vocabulary.lemmatizer.rules)}
        own_rules = map(rule_of, dataset.entries) if rules else [None] * len(dataset.entries)
        self._rules = np.array([rules.get(rule, IGNORED) for rule in own_rules])
        self._lemma_shares = (
            MOST_LEMMA_EXAMPLES / np.maximum(dataset.counts, 1) * (self._rules >= 0)
        )
        self._tags, self._possible_rows, self._possible = _tag_targets(
            [entry.tag for entry in dataset.entries], vocabulary.tagger.tags
        )
        # What each sentence costs: its subwords, if a transformer reads them, and the root.
        self.sizes = dataset.lengths + 1
        if vocabulary.embedding.subwords:
            subwords = np.count_nonzero(self._features(0)[:, -SUBWORDS_PER_WORD:], axis=1)
            self.sizes = np.add.reduceat(subwords[dataset.words["entry"]], dataset.bounds[:-1]) + 1

    def batch(
        self, indices: Sequence[int], casings: Sequence[int] = (), seed: int = 0
    ) -> Minibatch:
        """`casings` has an index into CASINGS for each of these sentences."""
        dataset, sentences = self.dataset, np.array(indices)
        layout = Layout.of(dataset.lengths[sentences], root=True)
        words = dataset.words[dataset.bounds[sentences][layout.sequences] + layout.positions - 1]
        entries, heads = words["entry"], words["head"].clip(0).astype(np.int64)
        rows = self._features(0)[entries]
        for casing in set(casings) - {0}:
            recased = np.array(casings)[layout.sequences] == casing
            rows[recased] = self._features(casing)[entries[recased]]
        features = layout.pad(rows)
        features[0] = ROOT
        labels = np.where(words["head"] == NO_HEAD, IGNORED, self._labels[words["relation"]])
        partly_tagged = self._possible_rows[entries].nonzero()[0]
        draws = np.random.default_rng(seed).random(len(entries))
        lemmatized = np.flatnonzero(draws < self._lemma_shares[entries])
        arrays: dict[str, Any] = {
            "features": features,
            "lengths": layout.lengths,
            "treebanks": dataset.treebanks[sentences],
            "sequences": layout.sequences,
            "positions": layout.positions,
            "cells": layout.cells(),
            "head_cells": layout.cells(heads),
            "heads": heads,
            "labels": labels,
            "tags": self._tags[entries],
            "likely_heads": words["likely_heads"].astype(np.int64),
            "head_weights": words["head_weights"].astype(np.float32),
            "partly_tagged": partly_tagged,
            "possible_tags": self._possible[self._possible_rows[entries[partly_tagged]]],
            "lemmatized": lemmatized,
            "lemma_rules": self._rules[entries[lemmatized]],
        }
        return Minibatch(**{name: tensor_for(self._network, own) for name, own in arrays.items()})

    def _features_in_casing(self, casing: int) -> NDArray[np.int32]:
        entries = self.dataset.entries
        words = Batch.of_forms([CASINGS[casing](entry.form) for entry in entries], [len(entries)])
        words.upos, words.xpos = [e.upos for e in entries], [e.xpos for e in entries]
        return self._featurizer.of_batch(words)


def _tag_targets(
    given: Sequence[Tag], tags: Sequence[Tag]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """Each given tag's id, and for one without an id its row in a table of the nearest tags."""
    ids = {tag: id for id, tag in enumerate(tags)}
    others = [tag for tag in dict.fromkeys(given) if tag not in ids and tag != NO_TAG]
    # Row 0 is for the tags that need none.
    possible, rows = np.zeros((1 + len(others), len(tags)), bool), {}
    for row, tag in enumerate(others, 1):
        if nearest := nearest_tags(tag, tags):
            possible[row, nearest], rows[tag] = True, row
    own_ids = np.array([ids.get(tag, IGNORED) for tag in given])
    return own_ids, np.array([rows.get(tag, 0) for tag in given]), possible
