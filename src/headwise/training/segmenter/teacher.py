"""The tokens of a teacher's parses, where they are worth learning."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headwise.segmentation.characters import TOKEN_END
from headwise.segmentation.multiwords import token_key
from headwise.segmentation.tokenizer import has_stop
from headwise.training.corpus.dataset import Dataset
from headwise.training.segmenter.gold import LabelledText

# Of more words than this, an even sample is used, which bounds the memory.
MOST_WORDS = 8_000_000
MOST_EXAMPLES = 20_000
Words = tuple[str, ...]
# For each token, how often it stands for which words.
Readings = dict[str, Counter[Words]]


class Occurrence(NamedTuple):
    """A token with two neighbours on either side, the nearest first."""

    form: str
    before: list[str]
    after: list[str]
    is_split: bool


class TeacherTokens:
    """Each token is the id of its surface, which is its form with any space after it."""

    def __init__(self, dataset: Dataset, variants: Mapping[int, str]) -> None:
        self._dataset, words = dataset, dataset.tokenized_words(MOST_WORDS)
        self._surfaces = np.array([text.translate(variants) for text in dataset.surfaces], object)
        ids, self._entries = dataset.words["surface"][words], dataset.words["entry"][words]
        # The later words of a multiword token have no surface.
        self._first_words = np.flatnonzero((self._surfaces != "")[ids])
        self._ids, self._sizes = ids[self._first_words], np.diff(self._first_words, append=len(ids))
        opens = np.isin(words[self._first_words], dataset.bounds, kind="table")
        # The first token of each sentence, and then the number of tokens.
        self._bounds = np.append(np.flatnonzero(opens), len(self._ids))

    def __len__(self) -> int:
        return len(self._ids)

    def parts(self, count: int) -> Iterator[tuple[LabelledText, Counter[str]]]:
        """Yield the text in so many parts, each with the counts of its tokens' forms."""
        forms = [surface.rstrip() for surface in self._surfaces]
        spaced = np.array([form + " " for form in forms], object)
        lengths, stops = np.array([(len(f), bool(f) and has_stop(f)) for f in forms]).T
        for sentences in np.array_split(np.arange(len(self._bounds) - 1), count):
            if not len(sentences):
                continue
            first, lasts = self._bounds[sentences[0]], self._bounds[sentences + 1] - 1
            ids = self._ids[first : lasts[-1] + 1]
            surfaces = self._surfaces[ids]
            surfaces[lasts - first] = spaced[ids[lasts - first]]
            sizes = np.fromiter(map(len, surfaces), np.int64)
            ends = sizes.cumsum() - sizes + lengths[ids]
            labels = np.zeros(sizes.sum() + 1, np.int64)
            labels[ends] = labels[ends - stops[ids]] = TOKEN_END
            yield ("".join(surfaces), labels), Counter(map(forms.__getitem__, ids.tolist()))

    @cached_property
    def _keys(self) -> list[str]:
        return [token_key(surface.rstrip()) for surface in self._surfaces]

    @cached_property
    def readings(self) -> Readings:
        """Count the teacher's words for each token. Parses without multiword tokens say nothing."""
        split = self._sizes > 1
        if not split.any():
            return {}
        readings: Readings = defaultdict(Counter)
        for id, count in enumerate(np.bincount(self._ids[~split]).tolist()):
            if count:
                readings[self._keys[id]][self._keys[id],] += count
        entries = self._dataset.entries
        columns = (column[split].tolist() for column in (self._ids, self._first_words, self._sizes))
        for id, first, size in zip(*columns, strict=True):
            own = self._entries[first : first + size].tolist()
            readings[self._keys[id]][tuple(token_key(entries[at].form) for at in own)] += 1
        return dict(readings)

    @cached_property
    def tags(self) -> Counter[tuple[str, str]]:
        """Count each word with its UPOS, where it is a whole token."""
        counts = np.bincount(self._entries[self._first_words[self._sizes == 1]])
        tags = Counter[tuple[str, str]]()
        for entry, count in zip(self._dataset.entries, counts.tolist(), strict=False):
            if count:
                tags[token_key(entry.form), entry.upos] += count
        return tags

    @cached_property
    def names(self) -> set[str]:
        """The tokens that mostly have a capital and follow a word of their sentence."""
        is_word = np.array([key.isalpha() for key in self._keys])
        has_capital = np.array([surface[:1].isupper() for surface in self._surfaces])
        follows_word = np.roll(is_word[self._ids], 1)
        follows_word[self._bounds[:-1]] = False
        votes = np.where(follows_word & has_capital[self._ids], 1, -1)
        balance = Counter[str]()
        for key, own in zip(self._keys, np.bincount(self._ids, votes).tolist(), strict=False):
            balance[key] += own
        return set(+balance)

    def occurrences(self, keys: list[str]) -> Iterator[tuple[str, list[Occurrence]]]:
        """For each of these tokens, yield its occurrences or an even sample of them."""
        numbers = {key: number for number, key in enumerate(keys)}
        of_tokens = np.array([numbers.get(key, -1) for key in self._keys])[self._ids]
        places = np.flatnonzero(of_tokens >= 0)
        places = places[of_tokens[places].argsort(kind="stable")]
        edges = of_tokens[places].searchsorted(range(len(keys) + 1)).tolist()
        for key, (start, stop) in zip(keys, pairwise(edges), strict=True):
            own = places[start : stop : 1 + (stop - start) // MOST_EXAMPLES]
            yield key, list(map(self._occurrence, own.tolist()))

    def words_tagged(self, upos: str, most: int) -> list[Occurrence]:
        """An even sample of the tokens that are one word with this UPOS."""
        fits = np.array([entry.upos == upos for entry in self._dataset.entries])
        places = np.flatnonzero(fits[self._entries[self._first_words]] & (self._sizes == 1))
        return list(map(self._occurrence, places[:: 1 + len(places) // most].tolist()))

    def _occurrence(self, at: int) -> Occurrence:
        sentence = self._bounds.searchsorted(at, "right")
        first, stop = max(at - 2, self._bounds[sentence - 1]), min(at + 3, self._bounds[sentence])
        forms = [surface.rstrip() for surface in self._surfaces[self._ids[first:stop]]]
        before, (form, *after) = forms[: at - first][::-1], forms[at - first :]
        return Occurrence(form, before, after, bool(self._sizes[at] > 1))
