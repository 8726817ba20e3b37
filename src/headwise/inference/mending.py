"""The cheapest changes that make a tree keep the constraints."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.inference.constraints import Checker, crossing
from headwise.inference.network import Floats, Indices

# Beside the head that it has, a word is tried under so many of its likeliest.
HEADS_TRIED = 3
# How far the heads that a word must not take are put below the one that it should.
MARGIN = 1e-3
# From words, counted from 0, and heads to the scores of their labels.
Labeller = Callable[[Indices, Indices], Floats]


class Draft(NamedTuple):
    """One sentence's rows of the arrays of its group, to be changed in place."""

    head_scores: Floats
    heads: Indices
    label_scores: Floats
    labels: Indices
    # The relations that were given, as -1 where they are unknown to the model.
    is_kept: NDArray[np.bool_]


def mend_one(draft: Draft, faulty: Indices, checker: Checker, labeller: Labeller) -> bool:
    """Give one of the faulty words another relation or head. False if none can change.

    A word's scores change with its head, so that the tree is still the best under them.
    """
    words, heads = np.array([(w, h) for w in faulty for h in _heads_to_try(draft, w, checker)]).T
    scores = labeller(words, heads)
    chances = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    chances += draft.head_scores[words, heads][:, None]
    stays = heads == draft.heads[words]
    now = np.zeros(len(draft.heads), np.float32)
    now[words[stays]] = chances[stays, draft.labels[words[stays]]]
    gains = np.where(_allowed(draft, words, heads, checker), chances - now[words, None], -np.inf)
    at, label = np.unravel_index(gains.argmax(), gains.shape)
    if gains[at, label] == -np.inf:
        return False
    word, head, row = words[at], heads[at], draft.head_scores[words[at]]
    if not stays[at]:
        row -= row[head]
        np.minimum(row, -MARGIN, out=row)
        row[head] = 0
    draft.heads[word], draft.labels[word], draft.label_scores[word] = head, label, scores[at]
    return True


def _heads_to_try(draft: Draft, word: int, checker: Checker) -> list[int]:
    """Its own, and the likeliest under which the tree stays one, if need be without crossing."""
    own, count = int(draft.heads[word]), len(draft.heads)
    ancestors = np.concatenate([[0], draft.heads])
    ancestors[word + 1] = word + 1
    for _ in range(count.bit_length()):
        ancestors = ancestors[ancestors]
    possible = (ancestors != word + 1) & (draft.head_scores[word] > -np.inf)
    possible[[0, own]] = False
    heads = np.flatnonzero(possible)
    if checker.is_uncrossed[draft.labels[word]]:
        heads = heads[~_crosses(draft, np.full(len(heads), word), heads)]
    likeliest = heads[np.argsort(-draft.head_scores[word, heads])[:HEADS_TRIED]]
    return [own, *likeliest.tolist()] if own else [own]


def _crosses(draft: Draft, words: Indices, heads: Indices) -> NDArray[np.bool_]:
    return crossing(words + 1, heads, np.concatenate([[0], draft.heads])[None])


def _allowed(draft: Draft, words: Indices, heads: Indices, checker: Checker) -> NDArray[np.bool_]:
    """[arc, label]."""
    groups, uncrossed = checker.group_of[:-1], checker.is_uncrossed[:-1]
    siblings = (draft.heads == heads[:, None]) & (np.arange(len(draft.heads)) != words[:, None])
    taken = siblings @ (checker.group_of[draft.labels, None] == groups) & (groups > 0)
    allowed: NDArray[np.bool_] = ~taken & ~(_crosses(draft, words, heads)[:, None] & uncrossed)
    own = draft.labels[words, None]
    # Punctuation is moved, and never relabelled to get around the constraint.
    is_fixed = draft.is_kept[words, None] | checker.is_uncrossed[own]
    allowed &= ~is_fixed | (np.arange(len(groups)) == own)
    return allowed
