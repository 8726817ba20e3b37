"""Confidences and ranks in CoNLL-U, under names that other tools are unlikely to use."""

from dataclasses import replace

from headwise.document import UNSET, Sentence, Word, comment_key

_ATTRIBUTES = ("HeadConfidence=", "LabelConfidence=")
_COMMENTS = ("tree_rank", "tree_score", "tree_confidence")


def rounded(probability: float | None) -> float | None:
    """Four digits, however small the number is, so that long sentences can still be sorted."""
    return None if probability is None else float(f"{probability:.4g}")


def sentence_figures(sentence: Sentence) -> dict[str, float]:
    """Those of `rank`, `score` and `confidence` that are to be written."""
    figures = {
        "rank": sentence.rank,
        # Adding 0.0 turns -0.0 into 0.0.
        "score": None if sentence.score is None else round(sentence.score, 4) + 0.0,
        "confidence": rounded(sentence.confidence) if sentence._shows_confidence else None,
    }
    return {name: value for name, value in figures.items() if value is not None}


def with_figures(sentence: Sentence) -> Sentence:
    """A copy that has them in its comments and MISC."""
    comments = [f"# tree_{name} = {value}" for name, value in sentence_figures(sentence).items()]
    words = list(map(_with_confidence, sentence.words)) if sentence._shows_confidence else None
    return replace(sentence, words=words or sentence.words, comments=sentence.comments + comments)


def _with_confidence(word: Word) -> Word:
    parts = [word.misc] * (word.misc != UNSET)
    for name, value in zip(_ATTRIBUTES, (word.confidence, word.label_confidence), strict=True):
        if value is not None:
            parts.append(f"{name}{value:.4f}")
    return replace(word, misc="|".join(parts) or UNSET)


def misc_without_figures(misc: str) -> str:
    if "Confidence=" not in misc:
        return misc
    return "|".join(part for part in misc.split("|") if not part.startswith(_ATTRIBUTES)) or UNSET


def comments_without_figures(comments: list[str]) -> list[str]:
    return [line for line in comments if "tree_" not in line or comment_key(line) not in _COMMENTS]
