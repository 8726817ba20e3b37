"""What the sentence network reads of each token."""

import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from headwise.model.cache import FormCache
from headwise.model.spelling import character_classes, plain, word_key
from headwise.model.vocabulary import Vocabulary
from headwise.tokenization.lines import GAPS

# How the training text uses a word, as it is cased.
ABBREVIATION, OFTEN_ABBREVIATION, FREQUENT, RARE, UNSEEN = "AOFR?"
WORD = "w"
CUES_PER_TOKEN = 6
FIRST_CUE = 1 + GAPS
LONGEST_ABBREVIATION = 7
COMMON_WORDS = 1500


class CueReader:
    def __init__(self, cues: Sequence[str], word_uses: Mapping[str, str]) -> None:
        self._ids = dict(zip(cues, range(FIRST_CUE, FIRST_CUE + len(cues)), strict=True))
        self.uses: dict[str, str] = {}
        for use, words in word_uses.items():
            self.uses.update(dict.fromkeys(words.split(), use))
        self._frequent = [*sorted(word_uses.get(FREQUENT, "").lower().split()), ""]
        self._pack = struct.Struct(f"{1 + CUES_PER_TOKEN}i").pack
        self._rows = FormCache(self._row)

    def features(self, forms: Sequence[str], gaps: NDArray[np.int64]) -> NDArray[np.int32]:
        """A row for each token: the gap after it, and its cues. 0 is the unknown."""
        packed = bytearray().join(map(self._rows.__getitem__, forms))
        rows = np.frombuffer(packed, dtype=np.int32).reshape(-1, 1 + CUES_PER_TOKEN)
        rows[:, 0] = 1 + gaps
        return rows

    def cues_of(self, form: str) -> tuple[str, ...]:
        """The word, and then what can be said of a word that has no vector of its own."""
        # The ends of a huge token say all that there is to say.
        form = plain(form if len(form) < 40 else form[:20] + form[-20:])
        key, size = word_key(form), min(len(form), LONGEST_ABBREVIATION + 1)
        if form.isalpha():
            shape = character_classes(form[0] + form[-1])
        elif form.isalnum() or len(form) > 1:
            shape = character_classes(form[:2] + form[2:][-2:])
        else:
            shape = unicodedata.category(form)
        use = self.uses.get(form, UNSEEN) + self.uses.get(key, UNSEEN)
        longer = self._frequent[bisect_right(self._frequent, key, hi=len(self._frequent) - 1)]
        return (
            WORD + key,
            f"u{use}{shape[0]}",
            f"l{use[0]}{size}{longer.startswith(key):d}",
            f"s{shape}{size}",
            "2" + key[-2:],
            "3" + key[-3:],
        )

    def _row(self, form: str) -> bytes:
        get = self._ids.get
        return self._pack(0, *[get(cue, 0) for cue in self.cues_of(form)])


def common_words(vocabulary: Vocabulary) -> frozenset[str]:
    """The cues begin with the words, from the most frequent."""
    return frozenset(cue[1:] for cue in vocabulary.cues[:COMMON_WORDS] if cue[0] == WORD)
