"""The running text of a Markdown file: CommonMark, with GitHub's tables and strikethrough."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from headwise.formats.prose.html import PARAGRAPH_END, HtmlText
from headwise.formats.prose.spans import SourceMap, Span

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=\S).*?\n(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_BAR = re.compile(r"(\|)")
# A footnote's mark, and what opens a task or an alert.
_GITHUB_MARK = re.compile(r"\[\^[^\s\]]{1,99}\]:?|\A\[(?:[ xX]|![A-Z]+)\](?=\s)")


def markdown_spans(pieces: Iterable[str | None]) -> Iterator[Span]:
    source = "".join(filter(None, pieces)).replace("\0", " ")
    if front := _FRONT_MATTER.match(source):
        source = re.sub(r"[^\r\n]", " ", front[0]) + source[front.end() :]
    line_starts = [0, *accumulate(map(len, _LINE.findall(source)))]
    tags, done, in_table = HtmlText(), 0, False
    for block in _parser().parse(source):
        in_table = block.type == "table_open" or (in_table and block.type != "table_close")
        if block.type in ("inline", "html_block") and block.map and block.content:
            starts = line_starts[block.map[0] : block.map[1] + 1]
            where, done = _locate(block.content, source, starts, done, from_left=in_table)
            spans = _inline(block, tags) if block.type == "inline" else tags.spans(block.content)
            for text, start, end in spans:
                yield Span(text, *where.source_of(start, max(end, start + 1)))
            yield Span(PARAGRAPH_END, done, done)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": True}).disable(["text_join", "linkify"])
    parser.inline.ruler.before("text", "place", _note_place)
    return parser


def _note_place(state: StateInline, silent: bool) -> bool:
    """A rule that leaves its offset before each token, since only blocks know their places."""
    if silent:
        return False
    state.push("place", "", 0).meta["at"] = state.pos
    if mark := _GITHUB_MARK.match(state.src, state.pos, state.posMax):
        state.pos = mark.end()
    return bool(mark)


def _locate(
    content: str, source: str, line_starts: list[int], done: int, *, from_left: bool
) -> tuple[SourceMap, int]:
    """A block's content is its lines without their markers. Gives the end of the last one too."""
    where = SourceMap()
    for line, start, end in zip(content.split("\n"), line_starts, line_starts[1:], strict=False):
        done, text = max(done, start), line.lstrip(" \t")
        where.add(Span(line[: len(line) - len(text)], done, done))
        # In a table's cell, a backslash before each bar has gone.
        for part in _BAR.split(text) if from_left else [text]:
            done = max(done, (source.find if from_left else source.rfind)(part, done, end))
            where.add(Span(part, done, done + len(part)))
            done += len(part)
        where.add(Span("\n", done, done))
    return where, done


def _inline(block: Token, tags: HtmlText) -> Iterator[Span]:
    """With offsets into the block's content."""
    at, tokens = 0, iter(block.children or ())
    for token in tokens:
        if token.type == "place":
            at = token.meta["at"]
        elif token.type == "html_inline":
            yield from (Span(gap.text, at, at) for gap in tags.spans(token.content))
        elif not tags.is_reading:
            continue
        elif token.type in ("softbreak", "hardbreak", "image"):
            yield Span(" " if token.type == "image" else "\n", at, at)
        elif token.type == "link_open" and token.markup == "autolink":
            next(tokens)  # Its text has been decoded.
            end = block.content.index(">", at)
            yield Span(block.content[at + 1 : end], at + 1, end)
        elif token.type == "text_special":
            yield Span(token.content, at, at + len(token.markup))
        elif token.type == "text":
            # Its source has no gaps, but for the backslash before a bar in a table.
            for part in filter(None, _BAR.split(token.content)):
                yield Span(part, at, at + len(part))
                at += len(part)
        elif token.type == "code_inline":
            at += len(token.markup)
            for part in filter(None, re.split(r"([ |])", token.content)):
                # A space may have been a line break.
                at = at if part == " " else block.content.index(part, at)
                yield Span(part, at, at + len(part))
                at += len(part)
