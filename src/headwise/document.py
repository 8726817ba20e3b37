"""Documents, sentences, tokens and words: plain data, with `_` for a column that is not set."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNSET = "_"
NO_SPACE_AFTER = "SpaceAfter=No"


@dataclass(slots=True)
class Word:
    """A node of the tree. `start` and `end` index the raw text, if the word came from one."""

    id: int
    form: str
    lemma: str = UNSET
    upos: str = UNSET
    xpos: str = UNSET
    feats: str = UNSET
    head: int | None = None
    deprel: str = UNSET
    deps: str = UNSET
    misc: str = UNSET
    start: int | None = None
    end: int | None = None
    # The chance that the head is right, and that the relation is, given the head.
    confidence: float | None = None
    label_confidence: float | None = None


@dataclass(slots=True)
class Token:
    """A piece of the surface text, standing for the words with ids `first` to `last`."""

    first: int
    last: int
    form: str
    misc: str = UNSET
    start: int | None = None
    end: int | None = None
    # LEMMA to DEPS of a range line, which are blank but for the odd Typo=Yes.
    _columns: tuple[str, ...] = field(default=(UNSET,) * 7, repr=False)

    @property
    def space_after(self) -> bool:
        return NO_SPACE_AFTER not in self.misc.split("|")


class Origin(NamedTuple):
    """Where a sentence was read: `line` is that of its first row after the comments."""

    source: str = "<input>"
    line: int = 1
    format: str = ""
    characters: int = 0


@dataclass(slots=True)
class Sentence:
    words: list[Word]
    comments: list[str] = field(default_factory=list)
    _multiwords: list[Token] = field(default_factory=list, repr=False)
    # Each is the id of the word before it, and its ten columns.
    _empty_nodes: list[tuple[int, list[str]]] = field(default_factory=list, repr=False)
    _origin: Origin = field(default=Origin(), repr=False, compare=False)
    # The chance that every head is right.
    confidence: float | None = None
    # [dependent, head], with the root at index 0. Filled only on request.
    head_probabilities: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    # Among the K best trees: the place, from 1, and the logarithm of `confidence`.
    rank: int | None = None
    score: float | None = None

    @property
    def tokens(self) -> list[Token]:
        """The surface tokens: a multiword token stands in for its words."""
        multiwords = {token.first: token for token in self._multiwords}
        tokens: list[Token] = []
        for word in self.words:
            if word.id in multiwords:
                tokens.append(multiwords[word.id])
            elif not tokens or word.id > tokens[-1].last:
                tokens.append(Token(word.id, word.id, word.form, word.misc, word.start, word.end))
        return tokens

    @property
    def text(self) -> str:
        """The `# text` comment, or else the text that the tokens spell."""
        return comment_value(self.comments, "text") or spell(self.tokens)

    @property
    def sent_id(self) -> str | None:
        return comment_value(self.comments, "sent_id")


@dataclass(slots=True)
class Document:
    sentences: list[Sentence] = field(default_factory=list)


def comment_key(comment: str) -> str:
    return comment.removeprefix("#").partition("=")[0].strip()


def comment_value(comments: list[str], key: str) -> str | None:
    for comment in comments:
        name, equals, value = comment.removeprefix("#").partition("=")
        if equals and name.strip() == key:
            return value.strip()
    return None


def spell(tokens: list[Token]) -> str:
    return "".join(token.form + " " * token.space_after for token in tokens).rstrip(" ")


def origin_of(sentence: Sentence) -> Origin:
    return sentence._origin


def place(sentence: Sentence, word_id: int | None = None, *, token: bool = False) -> str:
    """The file, line and id of a sentence, a word or the token it begins, to start a message."""
    source, line, format, _ = sentence._origin
    if word_id and format in ("conllu", "conllx"):
        line += word_id - 1
        line += sum(multiword.first + token <= word_id for multiword in sentence._multiwords)
        line += sum(after < word_id for after, _ in sentence._empty_nodes)
    name = f" (sent_id {sentence.sent_id})" if sentence.sent_id else ""
    return f"{source}, {'line' if format else 'sentence'} {line}{name}"
