"""The reports of a search: a concordance, a table, or the matching sentences."""

import json
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from rich.cells import cell_len

from headwise.batch import Batch
from headwise.document import UNSET, Sentence, origin_of
from headwise.formats.conll.ids import MergedIds, newdoc_id, with_newdoc
from headwise.formats.jsonl import format_jsonl
from headwise.formats.output import OutputSettings, format_batches
from headwise.formats.writing import printable
from headwise.query.matching import WordIndexes, find
from headwise.query.patterns import DOC_ID, META, Pattern
from headwise.query.spelling import Spelling
from headwise.query.tables import Output, Row, Table
from headwise.query.trees import Trees

log = logging.getLogger(__name__)
CONTEXT_WIDTH = 40
NODE_COLUMNS = {
    "form": str,
    "lemma": str,
    "id": int,
    "start": int,
    "end": int,
    "phrase": str,
    "phrase_start": int,
    "phrase_end": int,
}
# Quotes and brackets come in pairs, so a phrase keeps them at its ends.
_BRACKETS = frozenset("\"'`()[]{}«»‹›“”„‘’‚「」『』（）《》")

Part = TypeVar("Part")


class Report(Protocol[Part]):
    @property
    def pattern(self) -> Pattern | None:
        """What it looks for. A report without a pattern reads every tree."""

    def part(self, trees: Trees) -> Part:
        """The report on one batch of sentences. This may run in a worker process."""

    def write(self, parts: Iterable[Part], output: Output) -> None:
        """Write the output, from the parts in their order."""


class Hit(NamedTuple):
    """A sentence and its matches, whose indexes count from the sentence's first word."""

    sentence: Sentence
    matches: list[WordIndexes]


def hits_in(pattern: Pattern, trees: Trees) -> Iterator[Hit]:
    batch, matches = _matching_sentences(pattern, trees)
    return map(Hit, batch.sentences(), matches)


def _matching_sentences(pattern: Pattern, trees: Trees) -> tuple[Batch, list[list[WordIndexes]]]:
    found = {
        at: [tuple([word - trees.bounds[at] for word in words]) for words in matches]
        for at, matches in find(pattern, trees)
    }
    return trees.select(list(found)), list(found.values())


class Listing:
    """The matches as a concordance (`kwic`), or in `jsonl`."""

    def __init__(self, pattern: Pattern, format: str) -> None:
        self.pattern, self._format = pattern, format

    def part(self, trees: Trees) -> str:
        if self._format == "jsonl":
            batch, matches = _matching_sentences(self.pattern, trees)
            return "".join(map(self._record, format_jsonl(batch).splitlines(), matches))
        return "".join([line for hit in hits_in(self.pattern, trees) for line in _concordance(hit)])

    def _record(self, sentence: str, matches: Iterable[Sequence[int]]) -> str:
        names = self.pattern.names
        ids = [{name: at + 1 for name, at in zip(names, words, strict=True)} for words in matches]
        return f'{sentence.removesuffix("}")}, "matches": {json.dumps(ids)}}}\n'

    def write(self, parts: Iterable[str], output: Output) -> None:
        output.write(parts)


def _concordance(hit: Hit) -> Iterator[str]:
    """A line for each match. The first marked word is in the same column in every line."""
    text, starts, ends = Spelling.of(hit.sentence)
    name = "\t".join(map(printable, sentence_labels(hit.sentence)))
    for words in hit.matches:
        spans = sorted({(starts[word], ends[word]) for word in words})
        at = spans[0][0] if spans else 0
        line = _right_aligned(printable(text[max(at - CONTEXT_WIDTH, 0) : at]))
        for start, end in spans:
            line += f"{text[at:start]}[{text[start:end]}]"
            at = end
        yield f"{printable(line + text[at : at + CONTEXT_WIDTH])}\t{name}\n"


def sentence_labels(sentence: Sentence) -> list[str]:
    """The sentence's name, and each `key=value` of its document's metadata."""
    origin = origin_of(sentence)
    name = sentence.sent_id or f"line {origin.line}"
    name = name if name.startswith(origin.doc_id or "") else f"{origin.doc_id} {name}"
    return [name, *(f"{key}={value}" for key, value in (origin.meta or {}).items() if value)]


def _right_aligned(context: str) -> str:
    if context.isascii():
        return context[-CONTEXT_WIDTH:].rjust(CONTEXT_WIDTH)
    while (width := cell_len(context)) > CONTEXT_WIDTH:
        context = context[1:]
    return " " * (CONTEXT_WIDTH - width) + context


class MatchTable:
    """A row for each match."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def part(self, trees: Trees) -> list[Row]:
        return [row for hit in hits_in(self.pattern, trees) for row in match_rows(hit)]

    def write(self, parts: Iterable[list[Row]], output: Output) -> None:
        output.write_table(match_table(self.pattern.names, parts))


def match_table(names: Sequence[str], rows: Iterable[list[Row]]) -> Table:
    nodes = {f"{name}.{key}": kind for name in names for key, kind in NODE_COLUMNS.items()}
    columns = {DOC_ID: str, "sent_id": str, **nodes, "text": str}
    return Table(columns, rows, meta_at=len(columns))


def match_rows(hit: Hit) -> Iterator[Row]:
    sentence, spelling = hit.sentence, Spelling.of(hit.sentence)
    words, cells = sentence.words, {}
    for index in {index for match in hit.matches for index in match}:
        word, (first, last) = words[index], _phrase(sentence, index)
        phrase = spelling.between(first, last + 1), words[first].start, words[last].end
        cells[index] = word.form, word.lemma, word.id, word.start, word.end, *phrase
    origin, sent_id, text = origin_of(sentence), sentence.sent_id, sentence.text
    for match in hit.matches:
        nodes = [cell for index in match for cell in cells[index]]
        yield origin.meta, [origin.doc_id, sent_id, *nodes, text]


def _phrase(sentence: Sentence, index: int) -> tuple[int, int]:
    """The first and last word of a subtree, without commas and conjunctions at its ends."""
    word = sentence.words[index]
    kept = [
        below.id - 1
        for below in sentence.subtree(word)
        if below is word or below.deprel not in ("punct", "cc") or below.form in _BRACKETS
    ]
    return kept[0], kept[-1]


class Selection:
    """The sentences that have a match, as CoNLL-U."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def part(self, trees: Trees) -> Batch:
        return trees.select([at for at, _ in find(self.pattern, trees)])

    def write(self, parts: Iterable[Batch], output: Output) -> None:
        batches = map(MergedIds(), _with_newdocs(parts))
        output.write(format_batches(batches, OutputSettings("conllu")))


def _with_newdocs(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Restore each `# newdoc` that was lost with a sentence that did not match."""
    current = None
    for batch in batches:
        for at, (comments, origin) in enumerate(zip(batch.comments, batch.origins, strict=True)):
            if newdoc_id(comments, current) != origin.doc_id:
                batch.comments[at] = with_newdoc(comments, origin.doc_id, origin.meta)
            current = origin.doc_id
        yield batch


def warn_of_unset_keys(keys: Sequence[str], groups: Collection[Sequence[str | None]]) -> None:
    """A key that no sentence has is a typo, or a column that was not read."""
    for key, values in zip(keys, zip(*groups, strict=True), strict=False):
        if key.startswith(META) and set(values) <= {None, UNSET}:
            log.warning("--by %s: it has no values; a table's column needs --meta-field", key)
