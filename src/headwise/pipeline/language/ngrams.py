"""Scores a text for each language, by the script and the character n-grams of its words.

It is a naive Bayes classifier over hashed n-grams. A table holds the frequencies for the known
languages, and those for any other language are estimated from its model's vocabulary.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from headwise.pipeline.language.common_words import words_in

Scores = NDArray[np.float64]

TABLE = Path(__file__).with_name("ngram_costs.npz")
BUCKETS = 1 << 15
LONGEST_NGRAM, LONGEST_WORD = 4, 24
# A cost is a negative log-probability, stored in steps of a quarter. Rarer n-grams share a floor.
COST_STEPS, LEAST_PROBABILITY = 4, 2e-6
# The n-grams of a word are far from independent, and the word as a whole says most.
NGRAM_WEIGHT, WHOLE_WORD_WEIGHT = 0.5, 0.6
# The most that one word counts against a language. Every language borrows words in Latin letters.
MOST_PER_WORD, OTHER_SCRIPT, BORROWED_LATIN = 6.0, 8.0, 2.0
# A word with a capital may be a name, which could stand in any language.
CAPITAL_WEIGHT = 0.4
VOCABULARY_WORDS, CACHED_WORDS = 10_000, 1 << 15


class NgramProfile(NamedTuple):
    costs: NDArray[np.uint8]
    scripts: frozenset[str]


def script_of(word: str) -> str:
    """The first word of its first letter's Unicode name, such as LATIN, HIRAGANA or CJK."""
    return unicodedata.name(word[0], "CJK").split()[0].partition("-")[0]


def buckets_of(word: str) -> list[int]:
    """The whole word's bucket comes first, and then those of its n-grams."""
    padded = f" {word[:LONGEST_WORD]} "
    ngrams = [f"<{word}>", *map(padded.__getitem__, _ngram_slices(len(padded)))]
    return [hash % BUCKETS for hash in map(crc32, map(str.encode, ngrams))]


@cache
def _ngram_slices(length: int) -> list[slice]:
    sizes = range(2, LONGEST_NGRAM + 1)
    return [slice(start, start + size) for size in sizes for start in range(length - size + 1)]


def costs_of(frequencies: Mapping[str, float]) -> NDArray[np.uint8]:
    """Estimates a language's row of the table from the frequencies of its lower-case words."""
    counts = np.zeros(BUCKETS)
    for word, frequency in frequencies.items():
        counts[buckets_of(word)] += frequency
    probabilities = counts / (counts.sum() or 1) + LEAST_PROBABILITY
    costs: NDArray[np.uint8] = np.round(-COST_STEPS * np.log(probabilities)).astype(np.uint8)
    return costs


def costs_of_vocabulary(ranked: Sequence[str]) -> NDArray[np.uint8]:
    """A vocabulary has the commonest words first but no counts, so Zipf's law supplies them."""
    words = dict.fromkeys(words_in(" ".join(ranked[:VOCABULARY_WORDS]).lower()))
    return costs_of({word: 1 / rank for rank, word in enumerate(words, 10)})


def scripts_of(words: Iterable[str]) -> frozenset[str]:
    """The scripts that more than a few stray words are written in."""
    scripts = list(map(script_of, words))
    return frozenset(name for name in set(scripts) if scripts.count(name) >= 0.05 * len(scripts))


@cache
def known_costs() -> dict[str, NDArray[np.uint8]]:
    with np.load(TABLE) as table:
        return dict(table)


class NgramScorer:
    """Gives a score for each profile, and a last one for a script that none of them uses.

    Scores are roughly log-likelihoods, so those of a text's parts add up.
    """

    def __init__(self, profiles: Sequence[NgramProfile]) -> None:
        costs = np.stack([profile.costs for profile in profiles], axis=1)
        self._logs = costs.astype(np.float32) / -COST_STEPS
        self._scripts = [profile.scripts for profile in profiles]
        self._users = cache(self._users_of)
        # Threads share these, so a row is never changed once it is here.
        self._words: dict[str, Scores] = {}

    def score(self, texts: Sequence[str]) -> Scores:
        """[text, profile]. It is quicker for many texts at once than for each alone."""
        if len(self._words) > CACHED_WORDS:
            self._words = {}
        known, words = self._words, list(map(words_in, texts))
        ids = {word: id for id, word in enumerate(dict.fromkeys(chain(*words)), 1)}
        if new := [word for word in ids if word not in known]:
            known.update(zip(new, self._score_words(new), strict=True))
        # Each text starts with a row of zeros, so that one without words has a sum too.
        table = np.array([np.zeros(len(self._scripts) + 1), *map(known.__getitem__, ids)])
        return _sums(table, [[0, *map(ids.__getitem__, own)] for own in words])

    def _users_of(self, script: str) -> list[bool]:
        users = [script in scripts for scripts in self._scripts]
        return [*users, not any(users)]

    def _score_words(self, forms: list[str]) -> Scores:
        scripts, buckets = list(map(script_of, forms)), [buckets_of(f.lower()) for f in forms]
        users = np.array(list(map(self._users, scripts)))
        weights = NGRAM_WEIGHT / np.sqrt([[len(own)] for own in buckets])
        logs = weights * _sums(self._logs, [own[1:] for own in buckets])
        logs += WHOLE_WORD_WEIGHT * self._logs[[own[0] for own in buckets]]
        logs = np.where(users, np.pad(logs, [(0, 0), (0, 1)]), -np.inf)
        logs = np.maximum(logs - logs.max(axis=1, keepdims=True), -MOST_PER_WORD)
        is_latin = np.array([[script == "LATIN"] for script in scripts]) & ~users[:, -1:]
        borrowed = logs.mean(axis=1, keepdims=True, where=users) - BORROWED_LATIN
        scores: Scores = np.where(users, logs, np.where(is_latin, borrowed, -OTHER_SCRIPT))
        scores[is_latin[:, 0] & [form != form.lower() for form in forms]] *= CAPITAL_WEIGHT
        return scores


def _sums(table: NDArray[np.floating], groups: Sequence[list[int]]) -> Scores:
    """For each group of ids, the sum of those rows. No group may be empty."""
    starts = np.array([0, *accumulate(map(len, groups))])
    rows = table.take(np.fromiter(chain(*groups), np.intp, starts[-1]), axis=0)
    return np.asarray(np.add.reduceat(rows, starts[:-1]), np.float64)
