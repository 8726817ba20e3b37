"""The ways to report matches."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.errors import UsageError
from headwise.formats.delimited import DELIMITERS, format_rows
from headwise.formats.escaping import printable
from headwise.formats.ids import newdoc_id, with_newdoc
from headwise.formats.jsonl import format_jsonl
from headwise.formats.output import OutputSettings, format_batches
from headwise.render.html import page_start
from headwise.searching.hits import Hit, concordance, figures, header, rows
from headwise.syntax.grammar import key_of, warn_of_odd_key
from headwise.syntax.matching import find
from headwise.syntax.patterns import Pattern
from headwise.syntax.trees import Trees

Part = TypeVar("Part")
Counts = Counter[tuple[str, ...]]


class Report(Protocol[Part]):
    pattern: Pattern

    def part(self, trees: Trees) -> Part:
        """Of one block. A worker may make it."""

    def texts(self, parts: Iterable[Part]) -> Iterator[str]:
        """The output, from the parts in their order."""


class Listing:
    """Each match, in `kwic`, `jsonl`, `csv`, `tsv` or `html`."""

    def __init__(self, pattern: Pattern, format: str) -> None:
        self.pattern, self._format = pattern, format

    def part(self, trees: Trees) -> str:
        found = {
            at: [tuple([word - trees.bounds[at] for word in words]) for words in matches]
            for at, matches in find(self.pattern, trees)
        }
        batch = trees.select(list(found))
        if self._format == "jsonl":
            return "".join(map(self._record, format_jsonl(batch).splitlines(), found.values()))
        hits = map(Hit, batch.sentences(), found.values())
        if self._format == "kwic":
            return "".join([line for hit in hits for line in concordance(hit)])
        if self._format == "html":
            return "".join([figure for hit in hits for figure in figures(hit, self.pattern)])
        return format_rows([row for hit in hits for row in rows(hit)], self._format)

    def _record(self, sentence: str, matches: Iterable[Sequence[int]]) -> str:
        names = self.pattern.names
        ids = [{name: at + 1 for name, at in zip(names, words, strict=True)} for words in matches]
        return f'{sentence.removesuffix("}")}, "matches": {json.dumps(ids)}}}\n'

    def texts(self, parts: Iterable[str]) -> Iterator[str]:
        texts = filter(None, parts)
        # Before the header, so that a file that cannot be read leaves no output.
        first = next(texts, "")
        if self._format == "html":
            first = page_start("Matches") + (first or "<p>No matches</p>\n")
        elif self._format in DELIMITERS:
            first = format_rows([header(self.pattern)], self._format) + first
        yield first
        yield from texts


class Selection:
    """The sentences that have a match, as CoNLL-U."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def part(self, trees: Trees) -> Batch:
        return trees.select([at for at, _ in find(self.pattern, trees)])

    def texts(self, parts: Iterable[Batch]) -> Iterator[str]:
        return format_batches(_in_their_documents(parts), OutputSettings("conllu"))


def _in_their_documents(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The sentence that had a document's `# newdoc` may have been left out."""
    current = None
    for batch in batches:
        for at, (comments, origin) in enumerate(zip(batch.comments, batch.origins, strict=True)):
            if newdoc_id(comments, current) != origin.doc_id:
                batch.comments[at] = with_newdoc(comments, origin.doc_id or "")
            current = origin.doc_id
        yield batch


class Counting:
    """How many matches have each combination of values of `keys`, such as `V.lemma`."""

    def __init__(self, pattern: Pattern, keys: Sequence[str], format: str) -> None:
        self.pattern, self._keys, self._format = pattern, keys, format
        self._columns = list(map(self._node_and_key, keys))

    def _node_and_key(self, given: str) -> tuple[int, str]:
        names, (name, _, key) = self.pattern.names, given.partition(".")
        if name not in names or not key:
            raise UsageError(
                f"--by {given}: write a node and a key, as in {names[0]}.lemma; "
                f"the pattern's nodes are {', '.join(names)}"
            )
        warn_of_odd_key(key)
        return names.index(name), key_of(key)

    def part(self, trees: Trees) -> Counts:
        columns = [(node, trees.values(key)) for node, key in self._columns]
        return Counter(
            tuple([values[words[node]] or UNSET for node, values in columns])
            for _, matches in find(self.pattern, trees)
            for words in matches
        )

    def texts(self, parts: Iterable[Counts]) -> Iterator[str]:
        total: Counts = Counter({} if self._keys else {(): 0})
        for counts in parts:
            total.update(counts)
        ranked = sorted(total, key=lambda values: (-total[values], values))
        table = [(str(total[values]), *values) for values in ranked]
        if self._keys and self._format in DELIMITERS:
            yield format_rows([("count", *self._keys), *table], self._format)
        else:
            yield "".join(["\t".join(map(printable, row)) + "\n" for row in table])
