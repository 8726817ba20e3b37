"""The ways to report matches. Each is made where they are found, a block at a time."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len

from headwise.batch import Batch
from headwise.document import UNSET, Sentence, Spelling, origin_of
from headwise.errors import UsageError
from headwise.formats.conll import format_conllu
from headwise.formats.delimited import format_rows
from headwise.formats.escaping import printable
from headwise.formats.jsonl import format_jsonl
from headwise.render.html import format_figure, page_start
from headwise.render.svg import Picture
from headwise.syntax.grammar import key_of, warn_of_odd_key
from headwise.syntax.matching import Found, find
from headwise.syntax.patterns import ANY_WORD, Pattern
from headwise.syntax.trees import Trees

CONTEXT_WIDTH = 40
NODE_COLUMNS = ("form", "lemma", "id", "start", "end", "phrase", "phrase_start", "phrase_end")
# They close what the phrase may have opened, so they stay at its ends.
_BRACKETS = frozenset("\"'`()[]{}«»‹›“”„‘’‚「」『』（）《》")

Counts = Counter[tuple[str, ...]]


class Hit(NamedTuple):
    """A sentence and its matches, each with the index of a word for each of the pattern's names."""

    sentence: Sentence
    matches: list[Found]


@dataclass(frozen=True)
class Listing:
    """Text for each match, or for each sentence that has one."""

    format: str

    def header(self, pattern: Pattern) -> str:
        if self.format in ("csv", "tsv"):
            nodes = [f"{name}.{key}" for name in pattern.names for key in NODE_COLUMNS]
            return format_rows([["doc_id", "sent_id", *nodes, "text"]], self.format)
        return page_start("Matches") if self.format == "html" else ""

    def __call__(self, pattern: Pattern, trees: Trees) -> str:
        found = dict(find(pattern, trees))
        if not found:
            return ""
        batch = trees.select(list(found))
        if self.format == "conllu":
            return format_conllu(batch)
        if self.format == "jsonl":
            return _records(batch, found, trees.bounds, pattern.names)
        hits = [
            Hit(sentence, [tuple([word - trees.bounds[at] for word in words]) for words in matches])
            for sentence, (at, matches) in zip(batch.sentences(), found.items(), strict=True)
        ]
        if self.format == "kwic":
            return "".join([line for hit in hits for line in _concordance(hit)])
        if self.format == "html":
            return "".join([figure for hit in hits for figure in _figures(hit, pattern)])
        return format_rows([row for hit in hits for row in _rows(hit)], self.format)


@dataclass(frozen=True)
class Counting:
    """How many matches have each combination of values. A key is a node's number and its key."""

    keys: Sequence[tuple[int, str]]

    @classmethod
    def by(cls, pattern: Pattern, keys: Sequence[str]) -> "Counting":
        parts = [key.partition(".")[::2] for key in keys]
        for given, (name, key) in zip(keys, parts, strict=True):
            if name not in pattern.names or not key:
                raise UsageError(
                    f"--by {given}: write a node and a key, as in {pattern.names[0]}.lemma; "
                    f"the pattern's nodes are {', '.join(pattern.names)}"
                )
            warn_of_odd_key(key)
        return cls([(pattern.names.index(name), key_of(key)) for name, key in parts])

    def __call__(self, pattern: Pattern, trees: Trees) -> Counts:
        columns = [(node, trees.values(key)) for node, key in self.keys]
        return Counter(
            tuple([values[words[node]] or UNSET for node, values in columns])
            for _, matches in find(pattern, trees)
            for words in matches
        )


def _records(
    batch: Batch, found: dict[int, list[Found]], bounds: Sequence[int], names: Sequence[str]
) -> str:
    """Each sentence's record, with `matches`: for each, the id of every name's word."""
    lines = []
    for line, (at, matches) in zip(format_jsonl(batch).splitlines(), found.items(), strict=True):
        ids = [
            dict(zip(names, [w - bounds[at] + 1 for w in words], strict=True)) for words in matches
        ]
        lines.append(f'{line[:-1]}, "matches": {json.dumps(ids)}}}\n')
    return "".join(lines)


def _concordance(hit: Hit) -> Iterator[str]:
    """The first marked word stands at the same column in every line."""
    text, starts, ends = Spelling.of(hit.sentence)
    origin = origin_of(hit.sentence)
    name = hit.sentence.sent_id or f"line {origin.line}"
    for words in hit.matches:
        spans = sorted({(starts[word], ends[word]) for word in words})
        at = spans[0][0]
        line = _fitted(printable(text[max(at - CONTEXT_WIDTH, 0) : at]))
        for start, end in spans:
            line += f"{text[at:start]}[{text[start:end]}]"
            at = end
        yield f"{printable(line + text[at : at + CONTEXT_WIDTH])}\t{printable(name)}\n"


def _fitted(context: str) -> str:
    if context.isascii():
        return context[-CONTEXT_WIDTH:].rjust(CONTEXT_WIDTH)
    while (width := cell_len(context)) > CONTEXT_WIDTH:
        context = context[1:]
    return " " * (CONTEXT_WIDTH - width) + context


def _rows(hit: Hit) -> Iterator[list[str | int | None]]:
    sentence, spelling = hit.sentence, Spelling.of(hit.sentence)
    words, cells = sentence.words, {}
    for index in {index for match in hit.matches for index in match}:
        word, (first, last) = words[index], _phrase(sentence, index)
        phrase = spelling.between(first, last + 1), words[first].start, words[last].end
        cells[index] = word.form, word.lemma, word.id, word.start, word.end, *phrase
    ids, text = (origin_of(sentence).doc_id, sentence.sent_id), sentence.text
    for match in hit.matches:
        yield [*ids, *(cell for index in match for cell in cells[index]), text]


def _phrase(sentence: Sentence, index: int) -> tuple[int, int]:
    """The first and last word of a subtree, less the commas and conjunctions that join it on."""
    word = sentence.words[index]
    kept = [
        below.id - 1
        for below in sentence.subtree(word)
        if below is word or below.deprel not in ("punct", "cc") or below.form in _BRACKETS
    ]
    return kept[0], kept[-1]


def _figures(hit: Hit, pattern: Pattern) -> Iterator[str]:
    edges = [edge for edge in pattern.wanted.edges if ANY_WORD not in edge[:2]]
    for match in hit.matches:
        words = {
            name: hit.sentence.words[at] for name, at in zip(pattern.names, match, strict=True)
        }
        arcs = {
            words[edge.dependent].id
            for edge in edges
            if words[edge.dependent].head == words[edge.head].id
        }
        names = {word.id: name for name, word in words.items()}
        yield format_figure(Picture(hit.sentence, arcs, arcs, names))
