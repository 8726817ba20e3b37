"""Checks on a list of heads, in which `heads[i]` is the head of word `i + 1` and 0 is the root."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def word_on_cycle(heads: Sequence[int]) -> int | None:
    """The id of a word that is its own ancestor. All heads must be in range."""
    visitor = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word and not visitor[word]:
            visitor[word] = start
            word = heads[word - 1]
        if visitor[word] == start:
            return word
    return None


def is_tree(heads: Sequence[int]) -> bool:
    """Whether the root has exactly one child and reaches every word."""
    return (
        heads.count(0) == 1
        and min(heads) >= 0
        and max(heads) <= len(heads)
        and word_on_cycle(heads) is None
    )


def is_projective_tree(heads: Sequence[int]) -> bool:
    """Whether this is a tree in which no two arcs cross, the root's arc included."""
    if not is_tree(heads):
        return False
    spans = sorted(
        (head, -word) if head < word else (word, -head) for word, head in enumerate(heads, 1)
    )
    open_ends = [len(heads) + 1]
    for left, negated_right in spans:
        while open_ends[-1] <= left:
            open_ends.pop()
        if -negated_right > open_ends[-1]:
            return False
        open_ends.append(-negated_right)
    return True


def are_trees(
    heads: NDArray[np.int64], ids: NDArray[np.int64], starts: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """`is_tree` for sentences laid end to end, which begin at `starts`. Heads must be in range."""
    tops = heads == 0
    ancestors = np.arange(len(heads)) + np.where(tops, 0, heads - ids)
    for _ in range(int(ids.max()).bit_length()):
        ancestors = ancestors[ancestors]
    # One word is the root's child, and none fails to reach it.
    trees: NDArray[np.bool_] = np.add.reduceat(np.where(tops[ancestors], tops, 2), starts) == 1
    return trees
