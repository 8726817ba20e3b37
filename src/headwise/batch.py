"""Sentences in columns: the form in which they travel from a reader to a writer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import attrgetter, sub
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.document import Choice, Origin, Sentence, Token, Word, comment_key, comment_value

# The id of the word before it, and its ten columns.
EmptyNode = tuple[int, list[str]]


class DocumentStart(NamedTuple):
    """What is known of a document as a whole. It travels with the document's first sentence."""

    id: str | int | None = None
    # Its sentences are numbered from 1, after this. None goes on from the document before.
    prefix: str | None = None
    # The raw text, where a Python caller gave it.
    text: str | None = None
    meta: dict[str, str] | None = None

    @classmethod
    def named(cls, id: str | int, meta: dict[str, str] | None = None) -> "DocumentStart":
        return cls(id, f"{str(id).strip()}-", meta=meta)


class Arc(NamedTuple):
    word: int  # from 0 in its sentence
    head: int
    deprel: str
    confidence: float
    label_confidence: float


class Tree(NamedTuple):
    """One of a sentence's K best trees, by the arcs in which it differs from the best."""

    score: float
    changes: list[Arc]
    deps: Sequence[str] = ()


@dataclass(slots=True)
class Batch:
    # For each word, what a Word has, in the same order.
    ids: list[int]
    forms: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    heads: list[int | None]
    deprels: list[str]
    deps: list[str]
    misc: list[str]
    starts: list[int | None]
    ends: list[int | None]
    confidences: list[float | None]
    label_confidences: list[float | None]
    # For each sentence, what a Sentence has beside its words, and then its K best trees.
    comments: list[list[str]]
    multiwords: list[Sequence[Token]]
    empty_nodes: list[Sequence[EmptyNode]]
    origins: list[Origin]
    tree_confidences: list[float | None]
    head_probabilities: list[NDArray[np.float32] | None]
    ranks: list[int | None]
    scores: list[float | None]
    choices: list[Choice | None]
    trees: list[Sequence[Tree]]
    # The index of each sentence's first word, and then the number of words.
    bounds: list[int]
    # The documents that start here, each with the index of the next sentence. One may be empty.
    document_starts: list[tuple[int, DocumentStart]] = field(default_factory=list)

    @classmethod
    def of_forms(cls, forms: list[str], lengths: Sequence[int]) -> "Batch":
        """Make sentences of these lengths, with nothing but their forms set."""
        words, sentences = len(forms), len(lengths)
        columns: list[Any] = [
            list(chain.from_iterable([range(1, length + 1) for length in lengths])),
            forms,
            *[[blank] * words for blank in _BLANK_WORD],
            [[] for _ in lengths],
            *[[blank] * sentences for blank in _BLANK_SENTENCE],
            [0, *accumulate(lengths)],
        ]
        return cls(*columns)

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sentence]) -> "Batch":
        """Make a Batch that shares the sentences' comments and multiword tokens."""
        words = [word for sentence in sentences for word in sentence.words]
        columns: list[Any] = [
            *_columns(map(_word_values, words), len(_WORD_COLUMNS)),
            *_columns(map(_sentence_values, sentences), len(_SENTENCE_COLUMNS) - 1),
            [()] * len(sentences),
            [0, *accumulate(len(sentence.words) for sentence in sentences)],
        ]
        return cls(*columns)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        joined = cls.of_forms([], [])
        targets = _all_columns(joined)
        for batch in batches:
            words, sentences = len(joined.forms), len(joined)
            for target, column in zip(targets, _all_columns(batch), strict=True):
                target += column
            joined.bounds += [words + bound for bound in batch.bounds[1:]]
            joined.document_starts += [
                (sentences + at, start) for at, start in batch.document_starts
            ]
        return joined

    @classmethod
    def gather(cls, rows: Iterable["Row"]) -> "Batch":
        """Copy these sentences into one Batch. Neighbours are copied together."""
        runs: list[tuple[Batch, int, int]] = []
        for batch, index in rows:
            follows = runs and runs[-1][0] is batch and runs[-1][2] == index
            runs.append((batch, runs.pop()[1] if follows else index, index + 1))
        parts = [batch.between(first, stop) for batch, first, stop in runs]
        return parts[0] if len(parts) == 1 else cls.join(parts)

    def set_choice(self, index: int, choice: Choice) -> None:
        """Record the choice, also in comments before `# text`. A given language stays."""
        kept = [comment for comment in self.comments[index] if comment_key(comment) != "model"]
        keys = [*map(comment_key, kept), "text"]
        added = [f"# {key} = {value}" for key, value in choice._asdict().items() if key not in keys]
        at = keys.index("text")
        self.comments[index] = [*kept[:at], *added, *kept[at:]]
        self.choices[index] = Choice(comment_value(kept, "lang") or choice.lang, choice.model)

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.bounds) - 1

    def word_columns(self) -> tuple[list[Any], ...]:
        columns: tuple[list[Any], ...] = _word_columns(self)
        return columns

    def spans(self) -> list[slice]:
        """Return each sentence's slice of a column of words."""
        return [slice(start, stop) for start, stop in pairwise(self.bounds)]

    def arcs(self, deprel: str) -> list[tuple[int, int]]:
        """Return the index of each word that has this relation to another, and that of its head."""
        found = [at for at, own in enumerate(self.deprels) if own == deprel]
        return [(at, at + head - self.ids[at]) for at in found if (head := self.heads[at])]

    def only(self, index: int) -> "Batch":
        """Copy one of the sentences into a Batch of its own."""
        return self.between(index, index + 1)

    def between(self, first: int, stop: int) -> "Batch":
        """Copy a range of the sentences, without the starts of documents."""
        start, end = self.bounds[first], self.bounds[stop]
        columns: list[Any] = [
            *(column[start:end] for column in self.word_columns()),
            *(column[first:stop] for column in _sentence_columns(self)),
            [bound - start for bound in self.bounds[first : stop + 1]],
        ]
        return Batch(*columns)

    def sentence(self, index: int = 0) -> Sentence:
        return (self if len(self) == 1 else self.only(index)).sentences()[0]

    def sentences(self) -> list[Sentence]:
        return list(self.each_sentence())

    def each_sentence(self) -> Iterator[Sentence]:
        """Make Sentences lazily, since those that are soon dropped cost no garbage collection."""
        words = map(Word, *self.word_columns())
        comments, multiwords, empty_nodes, *others, _ = _sentence_columns(self)
        parts = map(list, map(islice, repeat(words), map(sub, self.bounds[1:], self.bounds)))
        lists = map(list, multiwords), map(list, empty_nodes)
        return map(Sentence, parts, comments, *lists, *others)


# A sentence, as its Batch and its index there.
Row = tuple[Batch, int]


def _columns(rows: Iterable[tuple[Any, ...]], width: int) -> list[list[Any]]:
    return list(map(list, zip(*rows, strict=True))) or [[] for _ in range(width)]


_NAMES = [column.name for column in fields(Batch)]
_WORD_COLUMNS = _NAMES[: _NAMES.index("comments")]
_SENTENCE_COLUMNS = _NAMES[len(_WORD_COLUMNS) : _NAMES.index("bounds")]
_word_columns, _sentence_columns = attrgetter(*_WORD_COLUMNS), attrgetter(*_SENTENCE_COLUMNS)
_all_columns = attrgetter(*_WORD_COLUMNS, *_SENTENCE_COLUMNS)
_word_values = attrgetter(*(column.name for column in fields(Word)))
_sentence_values = attrgetter(*(column.name for column in fields(Sentence)[1:]))
# The values after `forms`, and those after `comments`.
_BLANK_WORD = _word_values(Word(0, ""))[2:]
_BLANK_SENTENCE = ((), (), Origin(), None, None, None, None, None, ())
