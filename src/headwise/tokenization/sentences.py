"""What the sentence network reads, and where its scores end the sentences."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from headwise.model.cache import FormCache
from headwise.model.features import Featurizer
from headwise.model.spelling import character_classes, plain

# What follows a word.
SAME_TOKEN, NO_SPACE, SPACE, PARAGRAPH_END = range(4)
_INITIALS = "Xxdo"
CONTEXTS = 1 + 4 * (len(_INITIALS) + 1)
LONGEST_SENTENCE = 499


def _initial(form: str) -> int:
    return _INITIALS.find(character_classes(plain(form)[0])) + 1


_INITIAL_OF = FormCache(_initial)


def sentence_features(
    featurizer: Featurizer, forms: Sequence[str], gaps: Iterable[int]
) -> NDArray[np.int32]:
    """Each word's own features, then one id for the kind of its initial and the gap after it."""
    initials = np.fromiter(map(_INITIAL_OF.__getitem__, forms), np.int32)
    contexts = 1 + 4 * initials + np.fromiter(gaps, np.int32)
    return np.column_stack([featurizer.of_forms(forms), contexts])


def sentence_lengths(log_odds: NDArray[np.float32], *, split: bool) -> list[int]:
    """Cut after the likely words if `split`, and at the likeliest where a sentence is too long."""
    ends = (np.flatnonzero(log_odds[:-1] > 0) + 1).tolist() if split else []
    lengths = []
    for start, end in pairwise([0, *ends, len(log_odds)]):
        while end - start > LONGEST_SENTENCE:
            # The later half only, or text without any ends would crumble into single words.
            shortest = LONGEST_SENTENCE // 2
            candidates = log_odds[start + shortest : start + LONGEST_SENTENCE]
            lengths.append(shortest + int(candidates.argmax()) + 1)
            start += lengths[-1]
        lengths.append(end - start)
    return lengths
