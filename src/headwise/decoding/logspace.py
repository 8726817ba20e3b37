"""Sums of weights that are held as logarithms, down the columns. A weight of nothing is -inf."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
_LOWEST = np.finfo(np.float64).min


def log_sum(terms: Matrix) -> Matrix:
    best = terms.max(axis=0, initial=-np.inf)
    total: Matrix = best + np.log(_weights(terms, best).sum(axis=0).clip(1))
    return total


def shared(amounts: Matrix, terms: Matrix) -> Matrix:
    """Each column's amount, divided in proportion to the weights of its terms."""
    weights = _weights(terms, terms.max(axis=0))
    weights *= amounts / weights.sum(axis=0).clip(1)
    return weights


def _weights(terms: Matrix, best: Matrix) -> Matrix:
    """1 for a column's best term, and 0 throughout a column of -inf."""
    weights: Matrix = terms - best.clip(_LOWEST)
    np.exp(weights, out=weights)
    return weights
