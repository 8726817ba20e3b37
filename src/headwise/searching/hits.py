"""A sentence's matches as lines of a concordance, rows of a table, or pictures."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from headwise.document import Sentence, Spelling, origin_of
from headwise.formats.escaping import printable
from headwise.render.html import format_figure
from headwise.render.svg import Picture
from headwise.syntax.matching import Found
from headwise.syntax.patterns import ANY_WORD, Pattern

CONTEXT_WIDTH = 40
NODE_COLUMNS = ("form", "lemma", "id", "start", "end", "phrase", "phrase_start", "phrase_end")
# They close what the phrase may have opened, so they stay at its ends.
_BRACKETS = frozenset("\"'`()[]{}«»‹›“”„‘’‚「」『』（）《》")


class Hit(NamedTuple):
    """A sentence and its matches, each with the index of a word for each of the pattern's names."""

    sentence: Sentence
    matches: list[Found]


def concordance(hit: Hit) -> Iterator[str]:
    """The first marked word stands at the same column in every line."""
    text, starts, ends = Spelling.of(hit.sentence)
    name = printable(_name(hit.sentence))
    for words in hit.matches:
        spans = sorted({(starts[word], ends[word]) for word in words})
        at = spans[0][0]
        line = _fitted(printable(text[max(at - CONTEXT_WIDTH, 0) : at]))
        for start, end in spans:
            line += f"{text[at:start]}[{text[start:end]}]"
            at = end
        yield f"{printable(line + text[at : at + CONTEXT_WIDTH])}\t{name}\n"


def _name(sentence: Sentence) -> str:
    origin = origin_of(sentence)
    name = sentence.sent_id or f"line {origin.line}"
    return name if name.startswith(origin.doc_id or "") else f"{origin.doc_id} {name}"


def _fitted(context: str) -> str:
    if context.isascii():
        return context[-CONTEXT_WIDTH:].rjust(CONTEXT_WIDTH)
    while (width := cell_len(context)) > CONTEXT_WIDTH:
        context = context[1:]
    return " " * (CONTEXT_WIDTH - width) + context


def header(pattern: Pattern) -> list[str]:
    nodes = [f"{name}.{key}" for name in pattern.names for key in NODE_COLUMNS]
    return ["doc_id", "sent_id", *nodes, "text"]


def rows(hit: Hit) -> Iterator[list[str | int | None]]:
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


def figures(hit: Hit, pattern: Pattern) -> Iterator[str]:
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
        yield format_figure(Picture(hit.sentence, arcs, arcs, names), _name(hit.sentence))
