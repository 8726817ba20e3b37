"""The heads and relations that a sentence already has, as limits on its tree."""

from collections.abc import Sequence

import numpy as np

from headwise.decoding.trees import word_on_cycle
from headwise.document import UNSET, Sentence, Word, place
from headwise.errors import InputError
from headwise.inference.network import Floats
from headwise.model.vocabulary import Vocabulary

MOST_NAMED = 6


class KeptArcs:
    """A relation without a head says one thing about the tree: whether that head is the root."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        labels, split = vocabulary.labels, vocabulary.root_labels
        of_root, of_word = (set(map(_kind, part)) for part in (labels[:split], labels[split:]))
        self._only_root, self._never_root = of_root - of_word, of_word - of_root

    def check(self, sentence: Sentence) -> None:
        """Refuse arcs that no tree has, whether or not its arcs may cross."""
        words = sentence.words
        for word in words:
            if word.head is not None and not 0 <= word.head <= len(words):
                raise _error(sentence, [word], f"the sentence has no word {word.head}")
        if first := word_on_cycle([word.head or 0 for word in words]):
            cycle = [words[first - 1]]
            while (head := cycle[-1].head) and head != first:
                cycle.append(words[head - 1])
            raise _error(sentence, cycle, "a tree has no cycle")
        heads = self._heads(sentence)
        tops = [word for word, head in zip(words, heads, strict=True) if head == 0]
        if len(tops) > 1:
            raise _error(sentence, tops, "the root has only one child")
        free = [word for word in words if word.head is None]
        if not tops and all(_kind(word.deprel) in self._never_root for word in free):
            raise _error(sentence, free, "no word is left to be the root's child")

    def restrict(self, sentence: Sentence, scores: Floats) -> None:
        """Forbid, in the words' rows of head scores, each arc that the kept ones rule out."""
        heads = self._heads(sentence)
        # Kept arcs join words into pieces, and the word at the top of one has its head outside.
        tops = np.array([0, *(head or id for id, head in enumerate(heads, 1))])
        for _ in range(len(heads).bit_length()):
            tops = tops[tops]
        has_top = 0 in heads
        for id, (word, head, row) in enumerate(zip(sentence.words, heads, scores, strict=True), 1):
            if head is not None:
                row[:], row[head] = -np.inf, 0
                continue
            row[tops == id] = -np.inf
            if has_top or _kind(word.deprel) in self._never_root:
                row[0] = -np.inf

    def crossing(self, sentence: Sentence) -> InputError:
        """The error for arcs that pass `check`, but that no projective tree has."""
        words, heads = sentence.words, self._heads(sentence)
        given = np.array([-1 if head is None else head for head in heads])
        ids = np.arange(1, len(words) + 1)
        culprits = [word for word in words if word.head is not None or word.deprel != UNSET]
        for id in ids[given > 0]:
            head = given[id - 1]
            low, high = sorted((id, head))
            # Under an arc, only its own two words have ties to the outside, and its head a head.
            word_under, head_under = ((low < at) & (at < high) for at in (ids, given))
            leaves = word_under & (given >= 0) & ((given < low) | (given > high))
            enters = head_under & ((ids < low) | (ids > high) | (ids == head))
            if (clash := leaves | enters).any():
                culprits = [words[id - 1], words[clash.argmax()]]
                break
        return _error(sentence, culprits, "arcs would cross", "use --decoder edmonds")

    def _heads(self, sentence: Sentence) -> list[int | None]:
        return [
            0 if word.head is None and _kind(word.deprel) in self._only_root else word.head
            for word in sentence.words
        ]


def _kind(relation: str) -> str:
    return relation.partition(":")[0].lower()


def _error(
    sentence: Sentence,
    words: Sequence[Word],
    cause: str,
    remedy: str = "correct HEAD or DEPREL, or blank it with _",
) -> InputError:
    arcs = [
        f"word {word.id} {word.form!r} "
        + (f"as {word.deprel}" if word.head is None else f"with head {word.head}")
        for word in words[:MOST_NAMED]
    ]
    more = f" and {len(words) - MOST_NAMED:,} more" * (len(words) > MOST_NAMED)
    return InputError(
        f"{place(sentence, words[0].id)}: cannot keep {', '.join(arcs)}{more}: {cause}; {remedy}"
    )
