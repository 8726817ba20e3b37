"""A batch of sentences through the network, the decoder, the labeller and the tagger."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from headwise.decoding import decode, needs_repair
from headwise.document import UNSET, Sentence, place
from headwise.errors import InputError
from headwise.inference.network import Floats, Network
from headwise.inference.request import PLAIN, Request
from headwise.inference.tagger import Tagger
from headwise.model.batching import Layout, batches_by_length
from headwise.model.features import ROOT, Featurizer
from headwise.model.vocabulary import Vocabulary

LONGEST_GIVEN_SENTENCE = 2000
# Large enough to share each weight among many words, small enough to stay in the cache.
BATCH_WORDS = 640


def check_input(sentence: Sentence, input_column: str | None) -> None:
    if not 0 < len(sentence.words) <= LONGEST_GIVEN_SENTENCE:
        raise InputError(
            f"{place(sentence)}: {len(sentence.words):,} words, but a sentence may have from 1 to "
            f"{LONGEST_GIVEN_SENTENCE:,}" + "; split it" * bool(sentence.words)
        )
    if input_column and all(getattr(word, input_column) == UNSET for word in sentence.words):
        raise InputError(
            f"{place(sentence)}: no {input_column.upper()} tags, which this model reads; "
            "tag the words first, or use a model of the fast recipe"
        )


def batches_of(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    lengths = [len(sentence.words) + 1 for sentence in sentences]
    return [[sentences[i] for i in batch] for batch in batches_by_length(lengths, BATCH_WORDS)]


class Annotator:
    def __init__(self, network: Network, vocabulary: Vocabulary, decoder: str) -> None:
        self.network, self.vocabulary, self.decoder = network, vocabulary, decoder
        self.featurizer = Featurizer(vocabulary)
        self._tagger = Tagger(vocabulary)

    def annotate(self, batch: Sequence[Sentence], request: Request = PLAIN) -> None:
        """Fill in the words of the batch, in place."""
        words = [word for sentence in batch for word in sentence.words]
        layout = Layout.of([len(sentence.words) for sentence in batch], root=True)
        features = layout.pad(self.featurizer.of_words(words))
        features[0] = ROOT
        encoding = self.network.encode(features, layout.lengths)
        heads, confidences = self._choose_heads(encoding.arcs, layout, batch, request)
        labels, chances = self._choose_labels(encoding.states, heads, layout)
        for word, head, label, confidence, chance in zip(
            words, heads.tolist(), labels, confidences.tolist(), chances.tolist(), strict=True
        ):
            if not request.keep_arcs or word.deprel == UNSET:
                word.deprel = label
            word.head, word.confidence, word.label_confidence = head, confidence, chance
        self._tagger.tag(words, encoding, layout.cells(), request.keep_tags)

    def _choose_heads(
        self, arcs: Floats, layout: Layout, batch: Sequence[Sentence], request: Request
    ) -> tuple[NDArray[np.int64], Floats]:
        """Each word's head and its probability."""
        scores = arcs[layout.sequences, layout.positions]
        every_word = np.arange(len(scores))
        scores[np.arange(scores.shape[1]) >= layout.lengths[layout.sequences, None]] = -np.inf
        scores[every_word, layout.positions] = -np.inf
        if request.keep_arcs:
            for row, word in zip(scores, (w for s in batch for w in s.words), strict=True):
                if word.head is not None:
                    row[np.arange(len(row)) != word.head] = -np.inf
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        heads = scores.argmax(axis=1)
        greedy = heads.tolist()
        spans = pairwise([0, *accumulate((layout.lengths - 1).tolist())])
        for sentence, (start, end) in zip(batch, spans, strict=True):
            if needs_repair(greedy[start:end], self.decoder):
                rows = scores[start:end, : end - start + 1]
                heads[start:end] = decode(np.vstack([rows[:1], rows]), self.decoder)
            sentence.confidence = float(
                np.exp(scores[np.arange(start, end), heads[start:end]].sum())
            )
            if request.probabilities:
                matrix = np.exp(scores[start:end, : end - start + 1])
                sentence.head_probabilities = np.vstack([np.zeros_like(matrix[:1]), matrix])
        return heads, np.exp(scores[every_word, heads])

    def _choose_labels(
        self, states: Floats, heads: NDArray[np.int64], layout: Layout
    ) -> tuple[list[str], Floats]:
        offsets = heads - layout.positions
        scores = self.network.label(states, layout.cells(), layout.cells(heads), offsets)
        names, split = self.vocabulary.labels, self.vocabulary.root_labels
        of_root, of_word = scores[:, :split].argmax(axis=1), scores[:, split:].argmax(axis=1)
        best = np.where(heads, split + of_word, of_root)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances = weights[np.arange(len(best)), best] / weights.sum(axis=1)
        return [names[index] for index in best.tolist()], chances
