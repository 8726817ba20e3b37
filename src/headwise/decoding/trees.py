"""Checks on a list of heads, in which `heads[i]` is the head of word `i + 1` and 0 is the root."""

from collections.abc import Sequence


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
