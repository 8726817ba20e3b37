"""How the arcs of a tree are named and stacked, in text and in pictures alike."""

from collections.abc import Sequence

from headwise.document import UNSET, Sentence, Word
from headwise.formats.escaping import printable


def head_word(word: Word, sentence: Sentence) -> int | None:
    """The id of the word's head, if that is another word of the sentence."""
    if word.head and word.head != word.id and 0 < word.head <= len(sentence.words):
        return word.head
    return None


def label_of(word: Word, sentence: Sentence) -> str:
    """The relation, and the HEAD column too where no arc can show it."""
    label = printable(word.deprel)
    if word.head == 0 or head_word(word, sentence) or (word.head is None and label == UNSET):
        return label
    return f"{label} (head {UNSET if word.head is None else word.head})"


def levels(spans: Sequence[tuple[int, int]]) -> list[int]:
    """A level from 1 for each half-open span, above every shorter span that it overlaps."""
    skyline = [0] * max((end for _, end in spans), default=0)
    result = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1] - spans[index][0]):
        start, end = spans[index]
        result[index] = max(skyline[start:end]) + 1
        skyline[start:end] = [result[index]] * (end - start)
    return result
