"""Chunks between spaces that the treebank never splits, and the token network need not read."""

from collections import Counter
from collections.abc import Iterable

from headwise.document import Sentence
from headwise.tokenization.characters import chunks_of

# Rarer chunks stay in doubt, and so teach the network what unseen words look like.
FEWEST_OCCURRENCES = 4


def learn_whole_chunks(sentences: Iterable[Sentence]) -> list[str]:
    whole: Counter[str] = Counter()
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
        chunk
        for chunk, count in whole.items()
        if count >= FEWEST_OCCURRENCES and chunk not in split
    )
