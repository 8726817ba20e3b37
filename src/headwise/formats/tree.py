"""A tree in plain text: one word a line, and a rail from each head to its dependents."""

from collections import defaultdict

from rich.cells import cell_len

from headwise.document import UNSET, Sentence
from headwise.formats.arcs import head_word, label_of, levels
from headwise.formats.escaping import printable

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
_BOX = " │││─┘┐┤─└┌├─┴┬┼"


def format_tree(sentence: Sentence) -> str:
    columns = [
        _padded([printable(word.form) for word in sentence.words]),
        _padded([label_of(word, sentence) for word in sentence.words]),
        [printable(word.upos) if word.upos != UNSET else "" for word in sentence.words],
    ]
    lines = [
        f"{rails} {'  '.join(cells)}".rstrip()
        for rails, *cells in zip(_rails(sentence), *columns, strict=True)
    ]
    return "\n".join([f"# {printable(sentence.text)}", *lines]) + "\n\n"


def _padded(cells: list[str]) -> list[str]:
    width = max(map(cell_len, cells), default=0)
    return [cell + " " * (width - cell_len(cell)) for cell in cells]


def _rails(sentence: Sentence) -> list[str]:
    families = defaultdict(list)
    for row, word in enumerate(sentence.words):
        if head := head_word(word, sentence):
            families[head - 1].append(row)
    spans = [(min(head, *rows), max(head, *rows) + 1) for head, rows in families.items()]
    heights = levels(spans)
    width = 2 * max(heights, default=0)
    grid = [[0] * width for _ in sentence.words]
    arrows, junctions = {}, set()
    for (head, rows), (top, end), height in zip(families.items(), spans, heights, strict=True):
        column = width - 2 * height
        for row in range(top, end - 1):
            grid[row][column] |= DOWN
            grid[row + 1][column] |= UP
        for row in (head, *rows):
            junctions.add((row, column))
            grid[row][column] |= RIGHT
            for inner in range(column + 1, width):
                grid[row][inner] |= LEFT | RIGHT
        arrows.update(dict.fromkeys(rows, column + 1))

    def symbol(row: int, column: int) -> str:
        if arrows.get(row) == column:
            return ">"
        # A line passes behind a rail that it does not join.
        crossing = grid[row][column] & UP and (row, column) not in junctions
        return _BOX[UP if crossing else grid[row][column]]

    return ["".join(symbol(row, column) for column in range(width)) for row in range(len(grid))]
