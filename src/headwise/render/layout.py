"""What every picture shares: how high each arc goes, and words made safe to show."""

from collections.abc import Sequence

import regex

from headwise.document import Sentence, Word

# Controls, direction overrides, line separators, and what XML forbids.
_UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled as a Python escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def dependents(sentence: Sentence) -> list[tuple[int, Word]]:
    """Each word whose head is another word, after the id of that head."""
    return [
        (word.head, word)
        for word in sentence.words
        if word.head and word.head != word.id and 0 < word.head <= len(sentence.words)
    ]


def levels(spans: Sequence[tuple[int, int]]) -> list[int]:
    """A level from 1 for each half-open span, above every shorter span that it overlaps."""
    skyline = [0] * max((end for _, end in spans), default=0)
    result = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1] - spans[index][0]):
        start, end = spans[index]
        result[index] = max(skyline[start:end]) + 1
        skyline[start:end] = [result[index]] * (end - start)
    return result


def arc_levels(arcs: list[tuple[int, Word]]) -> list[int]:
    return levels([(min(head, word.id), max(head, word.id)) for head, word in arcs])
