"""Confidences and ranks in CoNLL-U, under names that other tools are unlikely to use."""

from collections.abc import Sequence

import numpy as np

from headwise.batch import Batch
from headwise.document import UNSET, comment_key

_ATTRIBUTES = ("HeadConfidence=", "LabelConfidence=")
_COMMENTS = ("tree_rank", "tree_score", "tree_confidence")


def _four_digits(probability: float | None) -> float | None:
    return None if probability is None else float(f"{probability:.4g}")


def rounded(probabilities: Sequence[float | None]) -> list[float | None]:
    """Keep four digits, however small a number is, so that long sentences can still be sorted."""
    # Above 0.1 these are four decimals, which NumPy finds five times as fast.
    pairs = zip(np.array(probabilities, float).round(4).tolist(), probabilities, strict=True)
    return [near if near > 0.1 else _four_digits(exact) for near, exact in pairs]


def sentence_figures(batch: Batch, index: int, confidence: bool) -> dict[str, float]:
    """Return those of `rank`, `score` and `confidence` that are to be written."""
    rank, score = batch.ranks[index], batch.scores[index]
    if not (confidence or rank):
        return {}
    figures = {
        "rank": rank,
        # Adding 0.0 turns -0.0 into 0.0.
        "score": None if score is None else round(score, 4) + 0.0,
        "confidence": _four_digits(batch.tree_confidences[index]) if confidence else None,
    }
    return {name: value for name, value in figures.items() if value is not None}


def comments_with_figures(batch: Batch, index: int, confidence: bool) -> list[str]:
    figures = sentence_figures(batch, index, confidence)
    return batch.comments[index] + [f"# tree_{name} = {value}" for name, value in figures.items()]


def misc_with_figures(misc: str, head: float | None, label: float | None) -> str:
    added = "" if head is None else f"|HeadConfidence={head:.4f}"
    added += "" if label is None else f"|LabelConfidence={label:.4f}"
    return added[1:] if added and misc == UNSET else misc + added


def misc_without_figures(misc: str) -> str:
    if "Confidence=" not in misc:
        return misc
    return "|".join(part for part in misc.split("|") if not part.startswith(_ATTRIBUTES)) or UNSET


def comments_without_figures(comments: list[str]) -> list[str]:
    return [line for line in comments if "tree_" not in line or comment_key(line) not in _COMMENTS]
