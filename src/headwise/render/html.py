"""Trees in a web page or a notebook."""

from collections.abc import Sequence
from html import escape

from headwise.document import Sentence
from headwise.render.layout import printable
from headwise.render.svg import format_svg


def format_html(sentences: Sequence[Sentence]) -> str:
    return (
        '<!DOCTYPE html>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        "<title>Dependency trees</title>\n"
        "<style>body{margin:1.5em;font-family:system-ui,sans-serif}</style>\n"
        + format_figures(sentences)
    )


def format_figures(sentences: Sequence[Sentence]) -> str:
    return "".join(map(_figure, sentences))


def _figure(sentence: Sentence) -> str:
    name, text = (escape(printable(part)) for part in (sentence.sent_id or "", sentence.text))
    # The classes keep a notebook from reading what stands between two $ as a formula.
    return (
        '<figure class="tex2jax_ignore mathjax_ignore" style="margin:0 0 1.5em">'
        f'<figcaption style="overflow-wrap:anywhere"><bdi>{text}</bdi> '
        f'<small style="opacity:.7">{name}</small></figcaption>'
        # A notebook's style would shrink a long tree to the page, beyond reading.
        '<div style="overflow-x:auto"><div style="width:max-content">'
        f"{format_svg([sentence])}</div></div></figure>\n"
    )
