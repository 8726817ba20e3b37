"""Passages to sentences: one network ends tokens, and a second ends sentences."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from headwise.batch import Batch
from headwise.document import NO_SPACE_AFTER, UNSET, Token
from headwise.model.batching import Layout, batches_by_length
from headwise.model.cache import FormCache
from headwise.model.features import Featurizer
from headwise.model.vocabulary import Vocabulary
from headwise.tokenization.characters import (
    NO_BOUNDARY,
    TOKEN_END,
    WORD_END,
    blank_separators,
    read_characters,
)
from headwise.tokenization.lexicon import Lexicon
from headwise.tokenization.multiwords import expand, token_key
from headwise.tokenization.passages import Passage
from headwise.tokenization.sentences import (
    NO_SPACE,
    PARAGRAPH_END,
    SAME_TOKEN,
    SPACE,
    sentence_features,
    sentence_lengths,
)

BATCH_POSITIONS = 2048
_MISC_OF_GAP = {SAME_TOKEN: UNSET, NO_SPACE: NO_SPACE_AFTER, SPACE: UNSET, PARAGRAPH_END: UNSET}
# From features [position, sequence, feature] and lengths to scores [position, sequence, class].
BoundaryNetwork = Callable[[NDArray[np.int32], NDArray[np.int32]], NDArray[np.float32]]


@dataclass(slots=True)
class _Words:
    """The words of a passage in columns. A multiword is (first word, last word, start, end)."""

    forms: list[str]
    starts: list[int]
    ends: list[int]
    gaps: list[int]
    multiwords: list[tuple[int, int, int, int]]


class Segmenter:
    def __init__(
        self,
        token_network: BoundaryNetwork,
        sentence_network: BoundaryNetwork,
        featurizer: Featurizer,
        vocabulary: Vocabulary,
    ) -> None:
        self._token_network, self._sentence_network = token_network, sentence_network
        self._featurizer, self._multiwords = featurizer, vocabulary.multiwords
        self._lexicon = Lexicon(vocabulary.whole_chunks, vocabulary.grams)
        self._listed = FormCache[str, bool](lambda form: token_key(form) in vocabulary.multiwords)

    def segment(self, passages: Sequence[Passage]) -> tuple[Batch, list[int]]:
        """Sentences with `# newpar` and `# text` but no ids, and how many each passage has."""
        if not passages:
            return Batch.of_forms([], []), []
        tokenized = self._tokenize([passage.text for passage in passages])
        for passage, words in zip(passages, tokenized, strict=True):
            words.gaps[-1] = PARAGRAPH_END if passage.space_after else NO_SPACE
        lengths = [
            sentence_lengths(odds, split=not passage.is_line)
            for passage, odds in zip(passages, self._end_odds(tokenized), strict=True)
        ]
        return _batch(passages, tokenized, lengths), list(map(len, lengths))

    def last_end(self, text: str, forced: bool) -> int:
        """See `passages.LastEnd`."""
        [words] = self._tokenize([text])
        if not words.forms:
            return 0
        [odds] = self._end_odds([words])
        if forced:
            # An early cut would have the rest read again and again.
            odds[: bisect_right(words.ends, len(text) // 2)] = odds[-1] = -np.inf
        likely = np.flatnonzero(odds > 0)
        if len(likely):
            return words.ends[int(likely[-1])]
        return words.ends[int(odds.argmax())] if forced and odds.max() > -np.inf else 0

    def _tokenize(self, texts: Sequence[str]) -> list[_Words]:
        characters = read_characters(texts, self._lexicon.whole_chunks)
        if not any(characters.counts):
            return [_Words([], [], [], [], []) for _ in texts]
        labels = np.full(len(characters.starts), NO_BOUNDARY)
        features = self._lexicon.gram_ids(characters.grams)
        scores = score_sequences(self._token_network, features, characters.chunk_lengths)
        labels[characters.doubtful] = scores.argmax(axis=1)
        labels[~characters.ends_cluster] = NO_BOUNDARY
        labels[characters.before_space] = TOKEN_END
        lasts = np.flatnonzero(labels == TOKEN_END)
        starts = characters.starts[np.concatenate([[0], lasts[:-1] + 1])].tolist()
        ends = characters.ends[lasts].tolist()
        gaps = np.where(characters.before_space[lasts], SPACE, NO_SPACE).tolist()
        inner = np.flatnonzero(labels == WORD_END)
        cuts = defaultdict(list)
        for token, end in zip(lasts.searchsorted(inner), characters.ends[inner], strict=True):
            cuts[int(token)].append(int(end) - starts[token])

        tokenized = []
        bounds = lasts.searchsorted([0, *accumulate(characters.counts)]).tolist()
        for text, (first, stop) in zip(texts, pairwise(bounds), strict=True):
            words = _Words([], starts[first:stop], ends[first:stop], gaps[first:stop], [])
            words.forms = [text[a:b] for a, b in zip(words.starts, words.ends, strict=True)]
            to_split = [
                (index - first, cuts.get(index, []))
                for index, listed in enumerate(map(self._listed.__getitem__, words.forms), first)
                if listed or index in cuts
            ]
            self._split_multiwords(words, to_split)
            tokenized.append(words)
        return tokenized

    def _split_multiwords(self, words: _Words, tokens: list[tuple[int, list[int]]]) -> None:
        added = 0
        for token, cuts in tokens:
            index = token + added
            parts = expand(words.forms[index], self._multiwords, cuts)
            if len(parts) > 1:
                here, offset = slice(index, index + 1), words.starts[index]
                words.multiwords.append((index, index + len(parts) - 1, offset, words.ends[index]))
                words.forms[here] = [form for form, _, _ in parts]
                words.starts[here] = [offset + start for _, start, _ in parts]
                words.ends[here] = [offset + end for _, _, end in parts]
                words.gaps[index:index] = [SAME_TOKEN] * (len(parts) - 1)
                added += len(parts) - 1

    def _end_odds(self, tokenized: Sequence[_Words]) -> list[NDArray[np.float32]]:
        """For each word, the log-odds that a sentence ends after it."""
        forms = [form for words in tokenized for form in words.forms]
        gaps = [gap for words in tokenized for gap in words.gaps]
        counts = [len(words.forms) for words in tokenized]
        features = sentence_features(self._featurizer, forms, gaps)
        scores = score_sequences(self._sentence_network, features, counts)
        odds = scores[:, 1] - scores[:, 0]
        odds[np.equal(gaps, SAME_TOKEN)] = -np.inf
        return [odds[start:end] for start, end in pairwise([0, *accumulate(counts)])]


def score_sequences(
    network: BoundaryNetwork, features: NDArray[np.int32], counts: Sequence[int]
) -> NDArray[np.float32]:
    """A row of scores for each row of features, where sequences follow one another."""
    if not counts:
        return np.zeros((0, 1), dtype=np.float32)
    if len(counts) == 1:
        return network(features[:, None], np.array(counts, dtype=np.int32))[:, 0]
    firsts = np.array([0, *accumulate(counts)])
    rows, scores = [], []
    for batch in batches_by_length(counts, BATCH_POSITIONS):
        layout = Layout.of([counts[index] for index in batch])
        rows.append(firsts[batch][layout.sequences] + layout.positions)
        padded = network(layout.pad(features[rows[-1]]), layout.lengths)
        scores.append(padded[layout.positions, layout.sequences])
    result = np.empty((len(features), scores[0].shape[1]), dtype=np.float32)
    result[np.concatenate(rows)] = np.concatenate(scores)
    return result


def _batch(passages: Sequence[Passage], tokenized: list[_Words], lengths: list[list[int]]) -> Batch:
    forms = list(chain.from_iterable(words.forms for words in tokenized))
    batch = Batch.of_forms(forms, list(chain.from_iterable(lengths)))
    batch.misc, batch.starts, batch.ends, batch.comments = [], [], [], []
    for passage, words, own_lengths in zip(passages, tokenized, lengths, strict=True):
        text, offset, before = blank_separators(passage.text), passage.offset, len(batch.misc)
        batch.misc += map(_MISC_OF_GAP.__getitem__, words.gaps)
        batch.starts += map(offset.__add__, words.starts)
        batch.ends += map(offset.__add__, words.ends)
        for first, stop in pairwise([0, *accumulate(own_lengths)]):
            typed = text[words.starts[first] : words.ends[stop - 1]]
            opening = ["# newpar"] * (passage.opens_paragraph and not first)
            batch.comments.append([*opening, f"# text = {' '.join(typed.split())}"])
        for first, last, start, end in words.multiwords:
            ids, misc = (batch.ids[before + first], batch.ids[before + last]), batch.misc
            token = Token(*ids, text[start:end], misc[before + last], offset + start, offset + end)
            sentence = bisect_right(batch.bounds, before + first) - 1
            batch.multiwords[sentence] = [*batch.multiwords[sentence], token]
            misc[before + last] = UNSET
    return batch
