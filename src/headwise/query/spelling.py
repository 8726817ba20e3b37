"""Where the words of a sentence stand in its text."""

from itertools import accumulate
from operator import add
from typing import NamedTuple

from headwise.document import Sentence
from headwise.syntax import has_space


class Spelling(NamedTuple):
    """The text that a sentence's tokens spell, and where each word starts and ends in it.

    The words of a token that they do not spell, such as `au`, each cover all of it.
    """

    text: str
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, sentence: Sentence) -> "Spelling":
        forms = [word.form for word in sentence.words]
        spaces = [has_space(word.misc) for word in sentence.words]
        contractions = []
        for token in sentence._multiwords:
            own, others = slice(token.first - 1, token.last), token.last - token.first
            spaces[own] = [False] * others + [token.space_after]
            if "".join(forms[own]) != token.form:
                forms[own] = [token.form] + [""] * others
                contractions.append(own)
        pieces = [form + " " * space for form, space in zip(forms, spaces, strict=True)]
        starts = [0, *accumulate(map(len, pieces))][:-1]
        ends = list(map(add, starts, map(len, forms)))
        for own in contractions:
            starts[own] = [starts[own.start]] * (own.stop - own.start)
        return cls("".join(pieces).rstrip(" "), starts, ends)

    def between(self, start: int, stop: int) -> str:
        """The text of the words from `start` up to `stop`, counted from 0."""
        return self.text[self.starts[start] : self.ends[stop - 1]]
