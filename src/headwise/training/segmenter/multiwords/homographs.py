"""Multiword tokens that a lexicon lists as nouns too, such as the Portuguese `pelo`, fur.

A teacher splits them even after an article, so other nouns have to stand in for them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from headwise.segmentation.multiwords import token_key
from headwise.training.segmenter.teacher import Occurrence, TeacherTokens

MOST_NOUNS = 20_000
# The Portuguese `a` is a preposition too often: `a pelo menos`.
DETERMINER_SHARE = 0.8
# As a noun, the token would follow a determiner at least so often. It does so many times less.
FEWEST_EXPECTED, RATIO = 5, 10


def telling_determiners(
    tokens: list[str], teacher: TeacherTokens
) -> Iterator[tuple[str, list[str]]]:
    """For each token, the determiners that nouns often follow, and it hardly ever."""
    if not tokens:
        return
    of_nouns = _words_before(teacher.words_tagged("NOUN", MOST_NOUNS))
    tags, totals = teacher.tags, Counter[str]()
    for (word, _), count in tags.items():
        totals[word] += count
    determiners = [word for word in of_nouns if tags[word, "DET"] > DETERMINER_SHARE * totals[word]]
    for key, occurrences in teacher.occurrences(tokens):
        own = _words_before(each for each in occurrences if each.is_split)
        scale = own.total() / (of_nouns.total() or 1)
        if found := [
            word
            for word in determiners
            if scale * of_nouns[word] >= max(FEWEST_EXPECTED, RATIO * own[word])
        ]:
            yield key, found


def _words_before(occurrences: Iterable[Occurrence]) -> Counter[str]:
    return Counter(token_key(word) for each in occurrences for word in each.before[:1])
