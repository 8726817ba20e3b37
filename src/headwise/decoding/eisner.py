"""The best single-root projective tree (Eisner 1996), with all spans of one width at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# A complete span is a head with all that it governs on one side. An arc span runs from a head to
# a dependent whose far side is still open. RIGHT means that the head is the span's first word.
COMPLETE_RIGHT, COMPLETE_LEFT, ARC_RIGHT, ARC_LEFT = range(4)


class _Chart:
    """Span scores by [width, first word] or [width, last word], so that splits are slices."""

    def __init__(self, arcs: NDArray[np.float64]) -> None:
        length = self.length = len(arcs)
        tables = np.zeros((6, length, length))
        self.right_from, self.right_to, self.left_from, self.left_to = tables[:4]
        self.arc_right_from, self.arc_left_to = tables[4:]
        for width in range(1, length):
            firsts = slice(0, length - width)
            lasts = slice(width, length)
            inner = self.under_arc(width, firsts, lasts).max(axis=0)
            self.arc_right_from[width, firsts] = inner + arcs.diagonal(-width)
            self.arc_left_to[width, lasts] = inner + arcs.diagonal(width)
            right = self.rightward(width, firsts, lasts).max(axis=0)
            self.right_from[width, firsts] = self.right_to[width, lasts] = right
            left = self.leftward(width, firsts, lasts).max(axis=0)
            self.left_from[width, firsts] = self.left_to[width, lasts] = left

    def under_arc(self, width: int, first: slice | int, last: slice | int) -> Any:
        return self.right_from[:width, first] + self.left_to[width - 1 :: -1, last]

    def rightward(self, width: int, first: slice | int, last: slice | int) -> Any:
        return self.arc_right_from[1 : width + 1, first] + self.right_to[width - 1 :: -1, last]

    def leftward(self, width: int, first: slice | int, last: slice | int) -> Any:
        return self.left_from[:width, first] + self.arc_left_to[width:0:-1, last]


def eisner(scores: NDArray[np.float64]) -> list[int] | None:
    """The heads, or None if every projective tree has a forbidden arc."""
    chart = _Chart(scores[1:, 1:])
    end = chart.length - 1
    totals = scores[1:, 0] + chart.left_from[:, 0] + chart.right_to[::-1, end]
    top = int(totals.argmax())
    if totals[top] == -np.inf:
        return None
    heads = [0] * chart.length
    spans = [(COMPLETE_LEFT, 0, top), (COMPLETE_RIGHT, top, end)]
    while spans:
        kind, first, last = spans.pop()
        width = last - first
        if width == 0:
            continue
        if kind == COMPLETE_RIGHT:
            split = first + 1 + int(chart.rightward(width, first, last).argmax())
            spans += [(ARC_RIGHT, first, split), (COMPLETE_RIGHT, split, last)]
        elif kind == COMPLETE_LEFT:
            split = first + int(chart.leftward(width, first, last).argmax())
            spans += [(COMPLETE_LEFT, first, split), (ARC_LEFT, split, last)]
        else:
            dependent, head = (last, first) if kind == ARC_RIGHT else (first, last)
            heads[dependent] = head + 1
            split = first + int(chart.under_arc(width, first, last).argmax())
            spans += [(COMPLETE_RIGHT, first, split), (COMPLETE_LEFT, split + 1, last)]
    return heads
