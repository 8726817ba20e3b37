"""Tests whether a text fits a language, by the language's commonest words.

A table has these for the known languages, and any model's vocabulary has them for its own.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import regex

from headwise.model.vocabulary import Vocabulary

TABLE = Path(__file__).with_name("common_words.txt")
# Of a text, only so much is read.
SAMPLE_CHARACTERS = 5000
# A profile has the commonest words, and the short ones among many more. Any language has few
# short words, so those that it lacks give away a relative with which it shares the commonest.
COMMONEST, FURTHEST, SHORT = 500, 4000, 3
MOST_WORDS = 1200
# By Zipf's law, a word's weight is the logarithm of how much likelier it is than one of this rank.
RARE_RANK = 5000
STRANGE_WEIGHT = 3.0
# With this share of its common words, or characters, a text is not plainly in another language.
CLEAR_WORDS, CLEAR_CHARACTERS = 0.45, 0.7

# In scripts without spaces, each character stands in for a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# The pieces of addresses, handles and code belong to no language.
_WORD = (
    rf"(?V1)https?://[!-~]*+(*SKIP)(*FAIL)|(?<![\w@#/\\=&.--{_UNSPACED}])(?=\p{{L}})"
    rf"[\p{{L}}\p{{M}}--{_UNSPACED}]++(?![\d_@/\\=]|\.\w)|{_UNSPACED}"
)


def words_in(text: str) -> list[str]:
    words: list[str] = _word_pattern().findall(unicodedata.normalize("NFKC", text))
    return words


@cache
def _word_pattern() -> regex.Pattern[str]:
    return regex.compile(_WORD)


@cache
def _unspaced_pattern() -> regex.Pattern[str]:
    return regex.compile(_UNSPACED)


@cache
def _script(character: str) -> str | None:
    """Return the script of a character that stands for a word, and None for any other."""
    is_unspaced = _unspaced_pattern().match(character)
    return unicodedata.name(character, "CJK").split()[0] if is_unspaced else None


def _letters(word: str) -> frozenset[str]:
    script = _script(word[0])
    return frozenset([script] if script else word)


class Sample:
    """The words at the start of a text."""

    def __init__(self, text: str) -> None:
        self._forms = words_in(text[:SAMPLE_CHARACTERS])
        self.words = list(map(str.lower, self._forms))

    def share_in(self, known: Container[str]) -> float:
        return sum(map(known.__contains__, self.words)) / len(self.words) if self.words else 1.0

    @cached_property
    def votes(self) -> dict[str, float]:
        return {word: _damped(count) for word, count in Counter(self.words).items()}

    @cached_property
    def plain_counts(self) -> Counter[str]:
        """Count the words without a capital, which cannot be foreign names."""
        return Counter(form for form in self._forms if form == form.lower())

    @cached_property
    def spellings(self) -> list[tuple[str, float, frozenset[str], bool]]:
        """List each word without a capital, its votes, its letters, and whether it is short."""
        return [
            (word, _damped(count), _letters(word), len(word) <= SHORT and not _script(word[0]))
            for word, count in self.plain_counts.items()
        ]


class Fit(NamedTuple):
    """How well a sample fits a language. Each bound grows with the words, and allows for noise."""

    score: float
    # How many words have letters that the language lacks, or are short and unknown.
    strange: float
    # How many have no capital. A list of names says nothing, however long it is.
    words: int

    @property
    def is_possible(self) -> bool:
        return self.strange <= 0.045 * self.words + 3 and self.score >= 0.65 * self.words - 15

    @property
    def is_likely(self) -> bool:
        return self.is_possible and self.score > 0.6 * self.words

    @property
    def is_doubtful(self) -> bool:
        """Whether too many words are strange, even if there are too few to rule it out."""
        return self.strange > max(1, 0.2 * self.words)

    @property
    def is_plainly_impossible(self) -> bool:
        return self.score < 0.2 * self.words - 20

    def is_plainly_above(self, other: "Fit") -> bool:
        return self.score - other.score >= 0.3 * self.words + 13


class Profile:
    def __init__(self, words: Sequence[str]) -> None:
        self.weights = {word: math.log(RARE_RANK / rank) for rank, word in enumerate(words, 3)}

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Profile":
        # A text has the contractions, such as `do`, of which the vocabulary counts only the parts.
        words = vocabulary.embedding.words
        forms = [
            *words[:COMMONEST],
            *vocabulary.multiwords.dictionary,
            *words[COMMONEST : 2 * FURTHEST],
        ]
        return cls(distinctive_words(words_in(" ".join(forms).lower())))

    def commonest(self) -> list[str]:
        return list(self.weights)[:COMMONEST]

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        letters = frozenset[str]().union(*map(_letters, self.weights))
        # Every language in the Latin script borrows words with the letters that it has no use for.
        return letters if letters.isdisjoint("aeiou") else letters | set(ascii_lowercase)

    def fits_at_a_glance(self, text: str) -> bool:
        """A test of the chunks between spaces, which spares most texts a Sample."""
        chunks = text[:SAMPLE_CHARACTERS].lower().split()
        known = sum(map(self.weights.__contains__, chunks))
        return known > CLEAR_WORDS * len(chunks) and not self._is_unspaced

    @cached_property
    def _is_unspaced(self) -> bool:
        return bool(_script(next(iter(self.weights), " ")[0]))

    def clearly_fits(self, sample: Sample) -> bool:
        """A quick test, which spares most texts in the language a look at all the others."""
        share = sample.share_in(self.weights)
        if self._is_unspaced:
            return share >= CLEAR_CHARACTERS
        return share >= CLEAR_WORDS or ((fit := self.fit(sample)).is_likely and not fit.strange)

    def fit(self, sample: Sample) -> Fit:
        weights, alphabet, votes = self.weights, self._alphabet, sample.votes
        # A small treebank has not shown all the short words.
        is_whole = len(weights) >= COMMONEST
        strange = sum(
            own
            for word, own, letters, is_short in sample.spellings
            if word not in weights and ((is_short and is_whole) or not letters <= alphabet)
        )
        known = sum(weights[word] * votes[word] for word in filter(weights.__contains__, votes))
        return Fit(known - STRANGE_WEIGHT * strange, strange, sample.plain_counts.total())


def _damped(count: int) -> float:
    """A word that comes again is less of a surprise."""
    return float(count**0.75)


def distinctive_words(ranked: Iterable[str]) -> list[str]:
    words = list(dict.fromkeys(ranked))[:FURTHEST]
    return (words[:COMMONEST] + [word for word in words[COMMONEST:] if len(word) <= SHORT])[
        :MOST_WORDS
    ]


@cache
def known_profile(code: str) -> Profile | None:
    for line in TABLE.read_text("utf-8").splitlines():
        if line.startswith(f"{code}\t"):
            return Profile(line.split()[1:])
    return None
