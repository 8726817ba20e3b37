"""Trees as SVG, and as a page that holds them."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate

from rich.cells import cell_len

from headwise.document import UNSET, Sentence
from headwise.render.layout import arc_levels, dependents, printable

# The font is monospaced, so widths are known without measuring: a cell is 0.6 em.
WORD_SIZE, LABEL_SIZE, CELL = 15, 11, 0.61
LEVEL_HEIGHT, MARGIN, TEXT_HEIGHT, WORD_GAP = 24, 14, 52, 24
INK, ARC, LABEL = "#1f2933", "#7b8794", "#0b69a3"


def format_svg(sentences: Sequence[Sentence]) -> str:
    groups, width, height = [], 1.0, 0
    for sentence in sentences:
        shapes, tree_width, tree_height = _tree(sentence)
        groups.append(f'<g transform="translate(0 {height})">{shapes}</g>')
        width, height = max(width, tree_width), height + tree_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(groups)}</svg>'
    )


def format_figures(sentences: Sequence[Sentence]) -> str:
    return "".join(
        f'<div style="overflow-x:auto">{format_svg([sentence])}</div>\n' for sentence in sentences
    )


def format_html(sentences: Sequence[Sentence]) -> str:
    return (
        '<!DOCTYPE html>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>Dependency trees</title>\n{format_figures(sentences)}"
    )


def _tree(sentence: Sentence) -> tuple[str, float, int]:
    words, arcs = sentence.words, dependents(sentence)
    # As wide as its label, a word leaves room for that label on even the shortest arc.
    widths = [
        WORD_GAP + max(_width(word.form, WORD_SIZE), _width(word.deprel, LABEL_SIZE) + WORD_GAP)
        for word in words
    ]
    centres = [
        MARGIN + right - width / 2 for right, width in zip(accumulate(widths), widths, strict=True)
    ]
    heights = arc_levels(arcs)
    floor = MARGIN + LEVEL_HEIGHT * (max(heights, default=0) + 1)
    lines, texts = [], []
    for (head, word), height in zip(arcs, heights, strict=True):
        end, y = centres[word.id - 1], floor - LEVEL_HEIGHT * height
        side = 1 if word.id > head else -1
        start = centres[head - 1] + 6 * side
        lines.append(_arrow(f"M{start:.0f} {floor}V{y}H{end:.0f}", end, floor))
        texts.append(_label(word.deprel, (start + end) / 2, y))
    for word, x in zip(words, centres, strict=True):
        if word.head == 0:
            lines.append(_arrow(f"M{x:.0f} {MARGIN}", x, floor))
            texts.append(_label(word.deprel, x, MARGIN))
        texts.append(_text(word.form, x, floor + 17, WORD_SIZE, INK))
        if word.upos != UNSET:
            texts.append(_text(word.upos, x, floor + 33, LABEL_SIZE, ARC))
    return "".join(lines + texts), sum(widths) + 2 * MARGIN, floor + TEXT_HEIGHT


def _width(text: str, size: int) -> float:
    return cell_len(printable(text)) * size * CELL


def _arrow(path: str, x: float, floor: int) -> str:
    return (
        f'<path d="{path}V{floor - 5}" fill="none" stroke="{ARC}"/>'
        f'<path d="M{x:.0f} {floor}l-3.5 -7h7z" fill="{ARC}"/>'
    )


def _label(label: str, x: float, y: int) -> str:
    width = _width(label, LABEL_SIZE) + 4
    box = (
        f'<rect x="{x - width / 2:.0f}" y="{y - 7}" width="{width:.0f}" height="14" fill="white"/>'
    )
    return box + _text(label, x, y + 4, LABEL_SIZE, LABEL)


def _text(text: str, x: float, y: int, size: int, colour: str) -> str:
    content = escape(printable(text))
    return f'<text x="{x:.0f}" y="{y}" font-size="{size}" fill="{colour}">{content}</text>'
