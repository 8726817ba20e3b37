"""The temperatures with which a model's confidences best foretell its errors on dev."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.batch import Batch
from headwise.document import UNSET, Sentence
from headwise.inference.calibration import Calibration, Softmax
from headwise.inference.network import Floats
from headwise.inference.selection import HeadSelector

# The search runs from 1/16 to 16, in octaves.
_WIDEST = 4.0


class _Decisions(NamedTuple):
    """Some choices of one kind. A decision, a whole tree for one, may take several rows."""

    scores: Floats
    chosen: NDArray[np.int64]
    starts: NDArray[np.int64]  # each decision's first row
    right: NDArray[np.bool_]
    judged: NDArray[np.bool_]  # whether the gold tree, which may be partial, can tell
    highest: Floats | float = 0.0  # the logarithm of the most that each chance may be

    def _rows(self, temperature: float) -> Floats:
        return Softmax(self.scores, temperature).log(np.arange(len(self.chosen)), self.chosen)

    def capped(self, temperature: float) -> "_Decisions":
        """By the weakest of each decision's rows."""
        return self._replace(highest=np.minimum.reduceat(self._rows(temperature), self.starts))

    def loss(self, temperature: float) -> float:
        sums = np.add.reduceat(self._rows(temperature), self.starts)
        chances = np.exp(np.minimum(sums, self.highest), dtype=np.float64)
        likelihoods = np.where(self.right, chances, 1 - chances)[self.judged]
        # Float32 tells no smaller doubt from none, and one slip in dev should not decide the fit.
        return float(-np.log(likelihoods + 1e-6).sum())


def fit_calibration(selector: HeadSelector, dev: Sequence[Sentence]) -> Calibration:
    heads, labels, trees = zip(*_decisions(selector, dev), strict=True)
    head_temperature = _fit(heads)
    return Calibration(
        head_temperature=head_temperature,
        label_temperature=_fit(labels),
        sentence_temperature=_fit([part.capped(head_temperature) for part in trees]),
    )


def _fit(batches: Sequence[_Decisions]) -> float:
    """The temperature with the least log loss."""

    def loss(octave: float) -> float:
        # The slight pull towards 1 steadies the fit when dev is tiny.
        return sum(batch.loss(2**octave) for batch in batches) + octave**2

    octave, step = 0.0, _WIDEST / 4
    for _ in range(4):
        grid = (octave + step * np.arange(-4, 5)).clip(-_WIDEST, _WIDEST).tolist()
        octave, step = min(grid, key=loss), step / 4
    return round(float(2**octave), 3)


def _decisions(selector: HeadSelector, dev: Sequence[Sentence]) -> Iterator[list[_Decisions]]:
    """For each group of sentences, those about heads, labels and trees."""
    names = np.array(selector.vocabulary.labels)
    gold = Batch.of_sentences(dev)
    all_heads = np.array([-1 if head is None else head for head in gold.heads])
    all_labels = np.array(gold.deprels)
    for trees in selector.select(gold):
        gold_heads, gold_labels = all_heads[trees.words], all_labels[trees.words]
        each_word, starts = np.arange(len(trees.words)), trees.starts
        heads, labels = (trees.head_scores, trees.heads), (trees.label_scores, trees.labels)
        head_right, has_head = trees.heads == gold_heads, gold_heads >= 0
        label_right, has_label = names[trees.labels] == gold_labels, gold_labels != UNSET
        tree_right, has_tree = (
            np.logical_and.reduceat(of, starts) for of in (head_right, has_head)
        )
        yield [
            _Decisions(*heads, each_word, head_right, has_head),
            _Decisions(*labels, each_word, label_right, head_right & has_label),
            _Decisions(*heads, starts, tree_right, has_tree),
        ]
