"""The tokens or words of some texts, in columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from headwise.segmentation.characters import blank_separators, codes_of
from headwise.segmentation.multiwords import Multiword

# What follows a word.
SAME_TOKEN, NO_SPACE, SPACE, PARAGRAPH_END = range(4)
# The odds of a sentence end where there surely is none.
NO_END = -30
Indices = NDArray[np.int64]


@dataclass(slots=True)
class Tokens:
    # The texts with a space after each, and plain spaces for all separators.
    text: str
    forms: list[str]
    # Offsets into `text`.
    starts: Indices
    ends: Indices
    gaps: Indices
    # Where each text starts, and then where they end: in `text`, and among the forms.
    offsets: list[int]
    bounds: Indices
    # The log-odds that a sentence ends after each form, once a network has given them.
    odds: NDArray[np.float32]
    # The first and the last word of each token that has several.
    multiwords: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def locate(cls, texts: Sequence[str], text: str, forms: list[str]) -> "Tokens":
        """`text` is `joined(texts)`, and the forms spell all of it but the spaces."""
        is_space = codes_of(text) == ord(" ")
        visible = np.flatnonzero(~is_space)
        lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        starts = visible[lengths.cumsum() - lengths]
        ends = starts + lengths
        offsets = [0, *accumulate(len(text) + 1 for text in texts)]
        gaps, odds = NO_SPACE + is_space[ends].astype(np.int64), np.zeros(len(forms), np.float32)
        return cls(text, forms, starts, ends, gaps, offsets, starts.searchsorted(offsets), odds)

    def counts(self) -> list[int]:
        counts: list[int] = np.diff(self.bounds).tolist()
        return counts

    def join_to_next(self, indices: Indices) -> None:
        """Make one token of each of these and the one after it."""
        for index in indices[::-1].tolist():
            gap = self.text[self.ends[index] : self.starts[index + 1]]
            self.forms[index : index + 2] = [self.forms[index] + gap + self.forms[index + 1]]
        self.starts = np.delete(self.starts, indices + 1)
        self.ends, self.gaps = np.delete(self.ends, indices), np.delete(self.gaps, indices)
        self.odds = np.delete(self.odds, indices)
        self.bounds -= indices.searchsorted(self.bounds)

    def respell(self, text: str) -> None:
        """Take the forms from a text of the same length. A multiword token keeps its words."""
        spans = zip(self.forms, self.starts.tolist(), self.ends.tolist(), strict=True)
        self.forms = [form if type(form) is Multiword else text[a:b] for form, a, b in spans]
        self.text = text

    def split_multiwords(self) -> None:
        found = []
        for at, form in [item for item in enumerate(self.forms) if type(item[1]) is Multiword]:
            assert isinstance(form, Multiword)
            if form.context and not form.splits_between(*self._neighbours(at)):
                self.forms[at] = str(form)
            else:
                found.append((at, form.parts))
        if not found:
            return
        sizes = np.ones(len(self.forms), np.int64)
        forms: list[str] = []
        places, done = [], 0
        for at, parts in found:
            forms += self.forms[done:at]
            self.multiwords.append((len(forms), len(forms) + len(parts) - 1))
            for form, start, end in parts:
                places.append((len(forms), start, end))
                forms.append(form)
            sizes[at], done = len(parts), at + 1
        self.forms = forms + self.forms[done:]
        words, starts, ends = np.array(places).T
        self.starts, self.ends = self.starts.repeat(sizes), self.ends.repeat(sizes)
        self.ends[words] = self.starts[words] + ends
        self.starts[words] += starts
        self.gaps, self.odds = self.gaps.repeat(sizes), self.odds.repeat(sizes)
        inner = [word for first, last in self.multiwords for word in range(first, last)]
        self.gaps[inner], self.odds[inner] = SAME_TOKEN, -np.inf
        self.bounds = np.concatenate([[0], sizes.cumsum()])[self.bounds]

    def _neighbours(self, at: int) -> tuple[list[str], list[str]]:
        """Two forms on either side, the nearest first, and none of another sentence or text."""
        text = self.bounds.searchsorted(at, "right")
        first, stop = max(at - 2, self.bounds[text - 1]), min(at + 3, self.bounds[text])
        for last in range(first, stop - 1):
            if self.odds[last] > 0:
                first, stop = (last + 1, stop) if last < at else (first, min(stop, last + 1))
        return self.forms[first:at][::-1], self.forms[at + 1 : stop]


def joined(texts: Sequence[str]) -> str:
    return "".join([blank_separators(text) + " " for text in texts])
