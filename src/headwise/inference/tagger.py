"""From a network's scores to the tags and lemmas of words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from headwise.document import UNSET, Word
from headwise.inference.network import Encoding, Floats
from headwise.model.cache import FormCache
from headwise.model.lemmas import look_up
from headwise.model.vocabulary import TAG_COLUMNS, Tag, Vocabulary


class Tagger:
    """Fills the columns that the model learned, and leaves the others as they are."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._tags, self._rules = vocabulary.tags, vocabulary.lemma_rules
        self._dictionary = vocabulary.lemmas
        self._table = np.array(self._tags, dtype=str).reshape(-1, len(TAG_COLUMNS))
        self._learned: list[bool] = (self._table != UNSET).any(axis=0).tolist()
        self._lemmas = FormCache(self._lemma)

    def tag(
        self, words: Sequence[Word], encoding: Encoding, cells: NDArray[np.int64], keep: bool
    ) -> None:
        """`cells` gives each word's row in the encoding."""
        if encoding.tags is not None:
            best = encoding.tags.argmax(axis=1)[cells].tolist()
            if keep or not all(self._learned):
                for word, cell, index in zip(words, cells, best, strict=True):
                    tag = self._merged(word, self._tags[index], encoding.tags[cell], keep)
                    word.upos, word.xpos, word.feats = tag
            else:
                for word, index in zip(words, best, strict=True):
                    word.upos, word.xpos, word.feats = self._tags[index]
        if encoding.lemma_rules is not None:
            best = encoding.lemma_rules.argmax(axis=1)[cells].tolist()
            for word, cell, index in zip(words, cells.tolist(), best, strict=True):
                if not keep or word.lemma == UNSET:
                    lemma = self._lemmas[word.form, word.upos, word.xpos, index]
                    word.lemma = lemma or self._best_fitting(word.form, encoding.lemma_rules[cell])

    def _merged(self, word: Word, best: Tag, scores: Floats, keep: bool) -> Tag:
        """The word's own values where they stay, and the likeliest that go with them elsewhere."""
        given = (word.upos, word.xpos, word.feats)
        if given == (UNSET, UNSET, UNSET):
            return best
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

    def _lemma(self, key: tuple[str, str, str, int]) -> str | None:
        form, upos, xpos, rule = key
        return look_up(self._dictionary, form, upos, xpos) or self._rules[rule].apply(form)

    def _best_fitting(self, form: str, scores: Floats) -> str:
        lemmas = (self._rules[rule].apply(form) for rule in np.argsort(-scores))
        return next(filter(None, lemmas), form)
