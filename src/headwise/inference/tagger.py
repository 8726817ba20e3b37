"""From a network's scores to the tags and lemmas of words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.inference.network import Floats
from headwise.inference.selection import ScoredTrees
from headwise.model.cache import FormCache
from headwise.model.lemma_evidence import LemmaEvidence
from headwise.model.lemmas import look_up
from headwise.model.vocabulary import TAG_COLUMNS, Tag, Vocabulary


class TagColumns(NamedTuple):
    """Some of a Batch's columns as arrays, since words are tagged out of their order."""

    forms: NDArray[np.object_]
    lemmas: NDArray[np.object_]
    tags: NDArray[np.object_]  # [UPOS, XPOS or FEATS, word]

    @classmethod
    def of(cls, batch: Batch) -> "TagColumns":
        table = np.empty((5, len(batch.forms)), dtype=object)
        table[:] = batch.forms, batch.lemmas, batch.upos, batch.xpos, batch.feats
        return cls(table[0], table[1], table[2:])

    def put(self, batch: Batch) -> None:
        batch.lemmas, (batch.upos, batch.xpos, batch.feats) = (
            self.lemmas.tolist(),
            self.tags.tolist(),
        )


class Tagger:
    """Fills the columns that the model learned, and leaves the others as they are."""

    def __init__(self, vocabulary: Vocabulary, evidence: LemmaEvidence) -> None:
        self._tags, self._rules = vocabulary.tags, vocabulary.lemma_rules
        self._dictionary, self._evidence = vocabulary.lemmas, evidence
        self._table = np.array(self._tags, dtype=str).reshape(-1, len(TAG_COLUMNS))
        self._by_column = np.array(self._tags, dtype=object).reshape(self._table.shape).T.copy()
        self._learned: list[bool] = (self._table != UNSET).any(axis=0).tolist()
        self._lemmas = FormCache(self._lemma)

    def tag(self, columns: TagColumns, trees: ScoredTrees, *, keep: bool) -> None:
        encoding, words, cells = trees.encoding, trees.words, trees.layout.cells()
        tags = columns.tags[:, words]
        if encoding.tags is not None:
            given, tags = tags, self._by_column[:, encoding.tags.argmax(axis=1)[cells]]
            if keep or not all(self._learned):
                for at in np.flatnonzero((given != UNSET).any(axis=0)):
                    scores = encoding.tags[cells[at]]
                    tags[:, at] = self._merged(
                        tuple(given[:, at]), tuple(tags[:, at]), scores, keep
                    )
            columns.tags[:, words] = tags
        if encoding.lemma_rules is not None:
            forms, rules = columns.forms[words].tolist(), encoding.lemma_rules.argmax(axis=1)[cells]
            keys = zip(forms, *tags.tolist(), rules.tolist(), strict=True)
            lemmas = list(map(self._lemmas.__getitem__, keys))
            if not all(lemmas):
                lemmas = [
                    lemma or self._best_fitting(form, encoding.lemma_rules[cell])
                    for lemma, form, cell in zip(lemmas, forms, cells.tolist(), strict=True)
                ]
            is_open = columns.lemmas[words] == UNSET if keep else slice(None)
            columns.lemmas[words[is_open]] = np.array(lemmas, dtype=object)[is_open]

    def _merged(self, given: Tag, best: Tag, scores: Floats, keep: bool) -> Tag:
        """The word's own values where they stay, and the likeliest that go with them elsewhere."""
        kept = [
            value != UNSET and (keep or not learned)
            for value, learned in zip(given, self._learned, strict=True)
        ]
        if any(stays and a != b for stays, a, b in zip(kept, given, best, strict=True)):
            matches = (self._table == given)[:, kept].sum(axis=1)
            best = self._tags[np.where(matches == matches.max(), scores, -np.inf).argmax()]
        upos, xpos, feats = (
            a if stays else b for stays, a, b in zip(kept, given, best, strict=True)
        )
        return upos, xpos, feats

    def _lemma(self, key: tuple[str, str, str, str, int]) -> str | None:
        form, upos, xpos, feats, rule = key
        return look_up(self._dictionary, form, upos, xpos) or self._evidence.lemma(
            form, (upos, xpos, feats), self._rules[rule], self._rules
        )

    def _best_fitting(self, form: str, scores: Floats) -> str:
        lemmas = (self._rules[rule].apply(form) for rule in np.argsort(-scores))
        return next(filter(None, lemmas), form)
