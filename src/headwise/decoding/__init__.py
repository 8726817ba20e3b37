"""From scores to heads.

`scores[dependent, head]` is (N+1) × (N+1), with the root at index 0. Row 0 and the diagonal are
ignored, and -inf forbids an arc.
"""

import numpy as np
from numpy.typing import ArrayLike

from headwise.decoding.edmonds import edmonds
from headwise.decoding.eisner import eisner
from headwise.decoding.trees import is_projective_tree, is_tree
from headwise.errors import InputError, check_choice

ALGORITHMS = ("greedy", "eisner", "edmonds")


def decode(scores: ArrayLike, algorithm: str = "edmonds") -> list[int]:
    """The heads of the N words in the best tree that has exactly one child of the root.

    `edmonds` allows crossing arcs and `eisner` does not. `greedy` gives each word its best head,
    tree or not.
    """
    check_choice("algorithm", algorithm, ALGORITHMS)
    matrix = np.array(scores, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"scores have shape {matrix.shape}; N words need (N+1, N+1)")
    if len(matrix) == 1:
        return []
    matrix[0] = -np.inf
    np.fill_diagonal(matrix, -np.inf)
    if not (matrix < np.inf).all():
        raise InputError("scores contain NaN or +inf; only -inf has a meaning, to forbid an arc")
    headless = matrix[1:].max(axis=1) == -np.inf
    if headless.any():
        raise InputError(f"every head of word {headless.argmax() + 1} is forbidden")
    greedy: list[int] = matrix[1:].argmax(axis=1).tolist()
    if not needs_repair(greedy, algorithm):
        return greedy
    heads = eisner(matrix) if algorithm == "eisner" else edmonds(matrix)
    if heads is None:
        kind = "projective tree" if algorithm == "eisner" else "tree"
        raise InputError(f"the allowed arcs form no {kind} with one child of the root")
    return heads


def needs_repair(greedy: list[int], algorithm: str) -> bool:
    if algorithm == "greedy":
        return False
    return not (is_projective_tree(greedy) if algorithm == "eisner" else is_tree(greedy))
