"""Trees in a web page or a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from headwise.document import Sentence
from headwise.formats.escaping import printable
from headwise.render.svg import HIGHLIGHT, NO_SENTENCES, Picture, format_picture

# Paper cannot scroll, so there a wide tree shrinks.
_STYLE = (
    "body{margin:1.5em;font-family:system-ui,sans-serif}"
    "@media print{body{margin:0}figure{break-inside:avoid}"
    "figure div{overflow:visible!important;width:auto!important}"
    "svg{max-width:100%;max-height:85vh;height:auto}mark{print-color-adjust:exact}}"
)


def format_html(sentences: Sequence[Sentence]) -> str:
    return "".join(stream_html(map(Picture, sentences)))


def stream_html(pictures: Iterable[Picture]) -> Iterator[str]:
    yield page_start()
    figures = map(format_figure, pictures)
    yield next(figures, f"<p>{NO_SENTENCES}</p>\n")
    yield from figures


def page_start(title: str = "Dependency trees") -> str:
    """Any number of figures may follow this, and the page needs no end."""
    return (
        '<!DOCTYPE html>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{_shown(title)}</title>\n<style>{_STYLE}</style>\n"
    )


def format_figures(sentences: Sequence[Sentence]) -> str:
    return "".join(map(format_figure, map(Picture, sentences)))


def format_figure(picture: Picture, note: str | None = None) -> str:
    """A tree under its text and a note, which is by default the sentence's id."""
    note = picture.sentence.sent_id or "" if note is None else note
    # The classes keep a notebook from reading what stands between two $ as a formula.
    return (
        '<figure class="tex2jax_ignore mathjax_ignore" style="margin:0 0 1.5em">'
        f'<figcaption style="overflow-wrap:anywhere"><bdi>{_marked_text(picture)}</bdi> '
        f'<small style="opacity:.7">{_shown(note)}</small></figcaption>'
        # A notebook's style would shrink a long tree to the page, beyond reading.
        '<div style="overflow-x:auto"><div style="width:max-content">'
        f"{format_picture(picture)}</div></div></figure>\n"
    )


def _marked_text(picture: Picture) -> str:
    if not picture.marked_words:
        return _shown(picture.sentence.text)
    pieces = []
    for token in picture.sentence.tokens:
        form = _shown(token.form)
        if any(id in picture.marked_words for id in range(token.first, token.last + 1)):
            form = f'<mark style="background:{HIGHLIGHT}">{form}</mark>'
        pieces.append(form + " " * token.space_after)
    return "".join(pieces).rstrip(" ")


def _shown(text: str) -> str:
    return escape(printable(text))
