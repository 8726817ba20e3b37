"""Sentences laid end to end, as the matcher asks about them. A word is its index in the columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count, pairwise
from typing import Any, cast

from headwise.batch import Batch
from headwise.document import UNSET, place
from headwise.formats.conll_columns import BlockColumns
from headwise.syntax.enhanced import enhanced_deps
from headwise.syntax.patterns import COLUMNS, ENHANCED, Edge, Test

# The head of a sentence's root.
TOP = -1


class Trees:
    def __init__(self, batch: Batch | BlockColumns) -> None:
        self.batch, self.bounds = batch, batch.bounds
        self._values: dict[str, Sequence[str | None]] = {"form": batch.forms}

    def values(self, key: str) -> Sequence[str | None]:
        """Each word's value of a column or a feature, or None where it has none."""
        if key not in self._values:
            self._values[key] = self._read_values(key)
        return self._values[key]

    def _read_values(self, key: str) -> Sequence[str | None]:
        if key in COLUMNS:
            return [
                None if value == UNSET else value for value in getattr(self.batch, COLUMNS[key])
            ]
        feats, misc = self.batch.feats, self.batch.misc
        known = {pairs: _value_in(pairs, key) for pairs in {*feats, *misc} if key in pairs}.get
        return [known(first) or known(second) for first, second in zip(feats, misc, strict=True)]

    def passing(self, tests: Iterable[Test]) -> Collection[int]:
        """The words that pass all the tests."""
        words: Collection[int] = range(self.bounds[-1])
        for test in tests:
            values = self.values(test.key)
            if isinstance(words, set):
                values = [values[word] for word in words]
            words = set(compress(words, map(test.passing(set(values)).__contains__, values)))
        return words

    def select(self, sentences: Sequence[int]) -> Batch:
        if isinstance(self.batch, Batch):
            return Batch.join(list(map(self.batch.only, sentences)))
        return self.batch.select(sentences) if sentences else Batch.join([])

    def place(self, sentence: int) -> str:
        return place(self.select([sentence]).sentence())

    @cached_property
    def _descent(self) -> tuple[list[int], list[int], list[int]]:
        """The words in preorder, each one's place in that, and the place after its subtree."""
        children: list[list[int]] = [[] for _ in self.parents]
        waiting: list[int] = []
        order: list[int] = []
        for word, parent in enumerate(self.parents):
            (waiting if parent is None or parent == TOP else children[parent]).append(word)
        first, after = [0] * len(children), [0] * len(children)
        while waiting:
            word = waiting.pop()
            first[word] = len(order)
            order.append(word)
            waiting += children[word]
        for word in reversed(order):
            # The first child is the last to be visited.
            after[word] = after[children[word][0]] if children[word] else first[word] + 1
        return order, first, after

    def dominates(self, above: int, below: int) -> bool:
        """False for the words that hang on a cycle, which have no depth."""
        _, first, after = self._descent
        return first[above] < first[below] < after[above]

    def descendants(self, word: int) -> list[int]:
        order, first, after = self._descent
        return order[first[word] + 1 : after[word]]

    def ancestors(self, word: int) -> Iterator[int]:
        above = self.parents[word]
        while above is not None and above != TOP and self.dominates(above, word):
            yield above
            above = self.parents[above]

    @cached_property
    def parents(self) -> list[int | None]:
        """Each word's head, TOP, or None where it has no head in its sentence."""
        heads = self.batch.heads
        return [
            start + head - 1 if head and 0 < head <= end - start else TOP if head == 0 else None
            for start, end in pairwise(self.bounds)
            for head in heads[start:end]
        ]

    def arcs(self, edge: Edge) -> Iterator[tuple[int, int]]:
        """The head and the dependent of each arc whose label fits the edge."""
        if edge.basic:
            labels = self.batch.deprels
            fitting = _fitting(edge, set(labels), "")
            for word in compress(count(), map(fitting.__contains__, labels)):
                if (head := self.parents[word]) is not None:
                    yield head, word
        if edge.enhanced:
            fitting = _fitting(edge, {label for _, _, label in self._enhanced_arcs}, ENHANCED)
            yield from (
                (head, word) for head, word, label in self._enhanced_arcs if label in fitting
            )

    @cached_property
    def _enhanced_arcs(self) -> list[tuple[int, int, str]]:
        return [
            (start + head - 1 if head else TOP, word, label)
            for start, end in pairwise(self.bounds)
            for word, arcs in enumerate(self._deps(slice(start, end)), start)
            for head, label in _arcs_in(arcs)
            if head <= end - start
        ]

    def _deps(self, sentence: slice) -> list[str]:
        """The sentence's own DEPS, or else those that its basic tree gives."""
        b, deps = self.batch, self.batch.deps[sentence]
        if any(":" in arcs for arcs in deps) or None in self.parents[sentence]:
            return deps
        columns = (b.forms, b.lemmas, b.upos, b.feats, b.heads, b.deprels)
        return enhanced_deps(*(cast(Any, column[sentence]) for column in columns))


def _value_in(pairs: str, key: str) -> str | None:
    _, found, rest = f"|{pairs}".partition(f"|{key}=")
    return rest.partition("|")[0] if found else None


@lru_cache(maxsize=1 << 12)
def _arcs_in(deps: str) -> list[tuple[int, str]]:
    """The heads and labels in a word's DEPS. An empty node, such as 8.1, is no word."""
    arcs = (arc.partition(":") for arc in deps.split("|"))
    return [(int(head), label) for head, _, label in arcs if head.isdecimal() and len(head) < 10]


def _fitting(edge: Edge, labels: Iterable[str], prefix: str) -> set[str]:
    parts = {label: _parts(label, prefix) for label in labels}
    for test in edge.tests:
        passing = test.passing({part[test.key] for part in parts.values()})
        parts = {label: part for label, part in parts.items() if part[test.key] in passing}
    return set(parts)


@lru_cache(maxsize=1 << 12)
def _parts(label: str, prefix: str) -> dict[str, str | None]:
    relation, _, subtype = label.partition(":")
    enhanced = "yes" if prefix else None
    return {"label": prefix + label, "1": relation, "2": subtype or None, "enhanced": enhanced}
