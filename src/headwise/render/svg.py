"""Trees as SVG. No line touches a label, and a line has a gap where another crosses it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len

from headwise.document import UNSET, Sentence
from headwise.render.layout import Arc, Room, arcs_of, printable, spread

# The font is monospaced, so widths are known without measuring: a cell is 0.6 em.
WORD_SIZE, LABEL_SIZE, CELL = 15, 11, 0.61
LEVEL_HEIGHT, MARGIN, TEXT_HEIGHT, WORD_GAP = 20, 16, 46, 16
LEG_GAP, CORNER, BREAK = 8, 6, 3
INK, ARC, LABEL, MARKED = "#1f2933", "#66727f", "#0b69a3", "#c8380b"


class Picture(NamedTuple):
    """A sentence, with the ids of the words whose arcs or labels should stand out."""

    sentence: Sentence
    marked_arcs: Collection[int] = ()
    marked_labels: Collection[int] = ()


class _Leg(NamedTuple):
    """An upright line of an arc, which stands `offset` to the right of a word's centre."""

    word: int
    offset: float
    level: int


def format_svg(sentences: Sequence[Sentence]) -> str:
    trees = [_Tree(Picture(sentence)) for sentence in sentences]
    return _stacked([tree.shapes(tree.widths, tree.rooms) for tree in trees])


def format_aligned(pictures: Sequence[Picture]) -> list[str]:
    """An SVG for each picture. Those of the same words have them in the same places."""
    trees = list(map(_Tree, pictures))
    results = []
    for tree in trees:
        alike = [other for other in trees if other.forms == tree.forms]
        widths = [max(column) for column in zip(*(other.widths for other in alike), strict=True)]
        rooms = [room for other in alike for room in other.rooms]
        results.append(_stacked([tree.shapes(widths, rooms)]))
    return results


def _stacked(trees: Sequence[tuple[str, float, int]]) -> str:
    groups, width, height = [], 1.0, 0
    for shapes, tree_width, tree_height in trees:
        groups.append(f'<g transform="translate({MARGIN // 2} {height})">{shapes}</g>')
        width, height = max(width, tree_width + MARGIN), height + tree_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" text-anchor="middle">'
        f'<rect width="100%" height="100%" rx="8" fill="white"/>{"".join(groups)}</svg>'
    )


class _Tree:
    def __init__(self, picture: Picture) -> None:
        self.picture, words = picture, picture.sentence.words
        self.forms = [printable(word.form) for word in words]
        self.tags = [printable(word.upos) if word.upos != UNSET else "" for word in words]
        self.arcs = arcs_of(picture.sentence)
        legs = _legs(self.arcs)
        self.widths = [
            WORD_GAP
            + max(_width(form, WORD_SIZE), _width(tag, LABEL_SIZE), LEG_GAP * len(legs[id]))
            for id, (form, tag) in enumerate(zip(self.forms, self.tags, strict=True), 1)
        ]
        self.rooms: list[Room] = []
        # From left to right: an arc's first leg, the taller ones that cross it, and its last.
        self.posts: dict[Arc, list[_Leg]] = {}
        for arc in self.arcs:
            first, last = arc.span
            crossing = (
                leg
                for id in range(first + 1, last)
                for leg in legs[id].values()
                if leg.level > arc.level
            )
            posts = self.posts[arc] = [legs[first][arc], *crossing, legs[last][arc]]
            label = _width(arc.label, LABEL_SIZE)
            if arc.head:
                left, right = _place_for_label(posts)
                distance = label + 2 * (CORNER + BREAK + 2) + left.offset - right.offset
                self.rooms.append(Room(left.word, right.word, distance))
            else:
                needed = WORD_GAP + label + 2 * abs(posts[0].offset)
                self.widths[first - 1] = max(self.widths[first - 1], needed)

    def shapes(self, widths: Sequence[float], rooms: Sequence[Room]) -> tuple[str, float, int]:
        """The elements, and their width and height."""
        centres = spread(widths, rooms)
        floor = MARGIN + LEVEL_HEIGHT * max((arc.level for arc in self.arcs), default=0) + 4
        shapes = [shape for arc in self.arcs for shape in self._arc(arc, centres, floor)]
        for x, form, tag in zip(centres.values(), self.forms, self.tags, strict=True):
            shapes.append(_text(form, x, floor + 17, WORD_SIZE, INK))
            if tag:
                shapes.append(_text(tag, x, floor + 33, LABEL_SIZE, ARC))
        width = centres[len(widths)] + widths[-1] / 2 if widths else 0
        return "".join(shapes), width, floor + TEXT_HEIGHT

    def _arc(self, arc: Arc, centres: dict[int, float], floor: int) -> Iterator[str]:
        def x(leg: _Leg) -> float:
            return centres[leg.word] + leg.offset

        posts, y = self.posts[arc], floor - 4 - LEVEL_HEIGHT * arc.level
        left, right = x(posts[0]), x(posts[-1])
        middle = sum(map(x, _place_for_label(posts))) / 2
        # A line stops short of its arrow's tip, which it would blunt.
        tip, start, end = (
            (left, floor - 5, floor) if arc.word == posts[0].word else (right, floor, floor - 5)
        )
        if arc.head:
            gaps = [(x(leg), float(BREAK)) for leg in posts[1:-1]]
            gaps.append((middle, _width(arc.label, LABEL_SIZE) / 2 + BREAK))
            path = (
                f"M{left:.1f} {start}V{y + CORNER}q0 -{CORNER} {CORNER} -{CORNER}"
                + "".join(f"H{at - half:.1f}M{at + half:.1f} {y}" for at, half in sorted(gaps))
                + f"H{right - CORNER:.1f}q{CORNER} 0 {CORNER} {CORNER}V{end}"
            )
        else:
            path = f"M{tip:.1f} {y + 9}V{start}"
        colour, stroke = (MARKED, 2) if arc.word in self.picture.marked_arcs else (ARC, 1)
        yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{stroke}"/>'
        yield f'<path d="M{tip:.1f} {floor}l-3.5 -7h7z" fill="{colour}"/>'
        marked = arc.word in self.picture.marked_labels
        yield _text(arc.label, middle, y + 4, LABEL_SIZE, MARKED if marked else LABEL, bold=marked)


def _legs(arcs: list[Arc]) -> dict[int, dict[Arc, _Leg]]:
    """The legs on each word, from left to right in the order that keeps their arcs apart."""
    ends = defaultdict(list)
    for arc in arcs:
        first, last = arc.span
        # The tallest stand in the middle.
        ends[last].append((-1 / arc.level, arc))
        if arc.head:
            ends[first].append((1 / arc.level, arc))
    legs: dict[int, dict[Arc, _Leg]] = defaultdict(dict)
    for word, ranked in ends.items():
        for place, (_, arc) in enumerate(sorted(ranked, key=lambda end: end[0])):
            legs[word][arc] = _Leg(word, LEG_GAP * (place - (len(ranked) - 1) / 2), arc.level)
    return legs


def _place_for_label(posts: list[_Leg]) -> tuple[_Leg, _Leg]:
    return max(pairwise(posts), key=lambda pair: pair[1].word - pair[0].word)


def _width(text: str, size: int) -> float:
    return cell_len(text) * size * CELL


def _text(text: str, x: float, y: int, size: int, colour: str, *, bold: bool = False) -> str:
    style = f'font-size="{size}" fill="{colour}"' + ' font-weight="bold"' * bold
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(text)}</text>'
