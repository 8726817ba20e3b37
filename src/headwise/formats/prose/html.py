"""The running text of an HTML page. Python's own parser says where each part stands."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from headwise.formats.prose.spans import Span

PARAGRAPH_END = "\n\n"
# What a browser sets on lines of its own.
_BLOCKS = """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p
    pre search section summary table td th tr ul
"""
_BOXES = "audio button canvas embed iframe img input math object select svg textarea video"
_UNREAD = """
    audio canvas datalist iframe math noembed noframes noscript object pre rp rt script select
    style svg template textarea title video
"""
_GAPS = dict.fromkeys(_BLOCKS.split(), PARAGRAPH_END) | dict.fromkeys(_BOXES.split(), " ")
_LEFT_OUT = frozenset(_UNREAD.split())
# Of the elements that may be `hidden`, those whose end tag cannot be left out.
_ALWAYS_CLOSED = ("a", "article", "aside", "div", "form", "nav", "ol", "section", "span", "ul")
# A line break is a space, but after a hyphen it is kept for --dehyphenate.
_PART = re.compile(r"(&#?\w{1,32};?)|(?<=[-‐\xad])(\r?\n)|([\r\n])|[^&\r\n]+|&")


def html_spans(pieces: Iterable[str | None]) -> Iterator[Span]:
    yield from HtmlText().spans("".join(filter(None, pieces)))


class HtmlText(HTMLParser):
    """It may be given the tags of a page one by one, as Markdown has them."""

    def __init__(self) -> None:
        super().__init__()
        # The element that is being left out, and how many of its name are open.
        self._unread, self._depth = "", 0
        self._source = ""
        self._found: list[Span] = []

    @property
    def is_reading(self) -> bool:
        return not self._depth

    def spans(self, source: str) -> list[Span]:
        """None crosses a line's end."""
        self.reset()
        self._source, self._found = source, []
        # As one line without entities, so that a column is an offset and data is as long as typed.
        # To HTML5, <![ opens a comment, and the file's end closes any comment or tag.
        self.feed(source.replace("\n", " ").replace("&", "+").replace("<![", "<!?") + " \"'-->")
        return self._found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._unread and tag not in ("rp", "rt")
            return
        self._add_gap("\n" if tag == "br" else _GAPS.get(tag, ""))
        if tag in _LEFT_OUT or (tag in _ALWAYS_CLOSED and "hidden" in dict(attrs)):
            self._unread, self._depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if self._depth and (
            tag == self._unread or (tag == "ruby" and self._unread in ("rp", "rt"))
        ):
            self._depth -= 1
        if not self._depth:
            self._add_gap(_GAPS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        start = self.getpos()[1]
        for part in () if self._depth else _PART.finditer(self._source, start, start + len(data)):
            entity, _, line_break = part.groups()
            text = html.unescape(entity) if entity else " " if line_break else part[0]
            self._found.append(Span(text, *part.span()))

    def _add_gap(self, gap: str) -> None:
        if gap:
            self._found.append(Span(gap, self.getpos()[1], self.getpos()[1]))
