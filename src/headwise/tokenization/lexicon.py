"""What the tokenizer remembers of its treebank: the n-grams, and the chunks that stay whole."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from headwise.document import Sentence
from headwise.tokenization.characters import chunks_of, read_characters

# Anything rarer is left out, and so teaches the network what the unseen looks like.
CHUNK_OCCURRENCES, GRAM_OCCURRENCES = 4, 2
MOST_GRAMS = 100_000


class Lexicon:
    def __init__(self, whole_chunks: Iterable[str], grams: Sequence[int]) -> None:
        # Runs of characters between spaces that the token network need not read.
        self.whole_chunks = frozenset(whole_chunks)
        self._grams = np.array([0, *grams], dtype=np.uint32)

    def gram_ids(self, hashes: NDArray[np.uint32]) -> NDArray[np.int32]:
        """From 1, and 0 for the unknown."""
        ids = self._grams[:-1].searchsorted(hashes)
        return np.where(self._grams[ids] == hashes, ids, 0).astype(np.int32, order="C")


def learn_grams(text: str, whole_chunks: Sequence[str]) -> list[int]:
    """The sorted hashes of the n-grams that recur in the text, or would in capitals."""
    grams: set[int] = set()
    for cased in (text, text.upper()):
        hashes = read_characters(cased.split("\n\n"), frozenset(whole_chunks)).grams
        distinct, counts = np.unique(hashes, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_GRAMS]
        grams.update(distinct[commonest][counts[commonest] >= GRAM_OCCURRENCES].tolist())
    return sorted(grams - {0})


def learn_whole_chunks(sentences: Iterable[Sentence], known: Iterable[str] = ()) -> list[str]:
    whole = Counter(dict.fromkeys(known, CHUNK_OCCURRENCES))
    split = set()
    for sentence in sentences:
        text, words = "", 0
        for token in sentence.tokens:
            text, words = text + token.form, words + token.last - token.first + 1
            if token.space_after or token.last == len(sentence.words):
                if words == 1:
                    whole.update(chunks_of(text))
                else:
                    split.update(chunks_of(text))
                text, words = "", 0
    return sorted(
        chunk for chunk, count in whole.items() if count >= CHUNK_OCCURRENCES and chunk not in split
    )
