"""A tree in plain text: one word a line, and a rail from each head to its dependents.

The pictures of `render` name and stack their arcs with the same functions.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from headwise.document import UNSET, Sentence, Word
from headwise.formats.writing import printable

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
# A character for each sum of directions, and then the arrow.
_BOX = np.array(list(" │││─┘┐┤─└┌├─┴┬┼>"))
_VERTICAL, _HORIZONTAL, _ARROW = bytes([UP | DOWN]), bytes([LEFT | RIGHT]), bytes([len(_BOX) - 1])


def head_word(word: Word, sentence: Sentence) -> int | None:
    """Return the id of the word's head, if that is another word of the sentence."""
    if word.head and word.head != word.id and 0 < word.head <= len(sentence.words):
        return word.head
    return None


def label_of(word: Word, sentence: Sentence) -> str:
    """Return the relation, and the HEAD column too where no arc can show it."""
    label = printable(word.deprel)
    if word.head == 0 or head_word(word, sentence) or (word.head is None and label == UNSET):
        return label
    return f"{label} (head {UNSET if word.head is None else word.head})"


def levels(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Give each half-open span a level from 1, above every shorter span that it overlaps."""
    skyline = [0] * max((end for _, end in spans), default=0)
    result = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1] - spans[index][0]):
        start, end = spans[index]
        result[index] = max(skyline[start:end]) + 1
        skyline[start:end] = [result[index]] * (end - start)
    return result


def format_tree(sentence: Sentence) -> str:
    words = sentence.words
    forms = _padded([printable(word.form) for word in words])
    labels = _padded([label_of(word, sentence) for word in words])
    tags = [printable(word.upos) if word.upos != UNSET else "" for word in words]
    lines = [
        f"{rails}{form}  {label}  {tag}".rstrip()
        for rails, form, label, tag in zip(_rails(sentence), forms, labels, tags, strict=True)
    ]
    return "\n".join([f"# {printable(sentence.text)}", *lines]) + "\n\n"


def _padded(cells: list[str]) -> list[str]:
    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    most = max(widths, default=0)
    return [cell + " " * (most - width) for cell, width in zip(cells, widths, strict=True)]


def _rails(sentence: Sentence) -> list[str]:
    """Return what stands before each word, up to the space."""
    families = defaultdict(list)
    for row, word in enumerate(sentence.words):
        if head := head_word(word, sentence):
            families[head - 1].append(row)
    spans = [(min(head, rows[0]), max(head, rows[-1]) + 1) for head, rows in families.items()]
    heights = levels(spans)
    width = 2 * max(heights, default=0) + 1
    grid = bytearray(width * len(sentence.words))
    # The outer rails come first, so that a line passes behind the inner ones that it does not join.
    rails = sorted(zip(heights, spans, families.items(), strict=True), reverse=True)
    for height, (top, end), (head, rows) in rails:
        length = 2 * height
        column = slice((top + 1) * width - 1 - length, end * width, width)
        behind, grid[column] = grid[column], _VERTICAL * (end - top)
        line = _HORIZONTAL * (length - 2)
        for row in (head, *rows):
            at = (row + 1) * width - 1 - length
            grid[at] = behind[row - top] & LEFT | RIGHT | UP * (row > top) | DOWN * (row < end - 1)
            grid[at + 1 : at + length] = (_HORIZONTAL if row == head else _ARROW) + line
    lines: list[str] = _BOX.take(np.frombuffer(grid, np.uint8)).view(f"U{width}").tolist()
    return lines
