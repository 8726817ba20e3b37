"""A batch of sentences through the network, the decoder, the labeller and the tagger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.decoding import decode, needs_repair, runners_up
from headwise.decoding.trees import are_trees
from headwise.document import UNSET, Sentence, Word, place
from headwise.errors import InputError
from headwise.inference.calibration import UNCALIBRATED, Calibration, Softmax
from headwise.inference.kept_arcs import KeptArcs
from headwise.inference.network import Encoding, Floats, Network
from headwise.inference.request import PLAIN, Request
from headwise.inference.tagger import Tagger
from headwise.model.batching import Layout, batches_by_length
from headwise.model.features import ROOT, Featurizer
from headwise.model.vocabulary import Vocabulary

Indices = NDArray[np.int64]
LONGEST_GIVEN_SENTENCE = 2000
# Large enough to share each weight among many words, small enough to stay in the cache.
BATCH_WORDS = 640
# Up to here, checking each tree on its own is faster than checking the batch at once.
FEW_WORDS = 64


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


class Choices(NamedTuple):
    """A batch's trees, with a row for each word. The highest score in a row is 0."""

    layout: Layout
    encoding: Encoding
    starts: Indices  # each sentence's first row
    decoders: list[str]  # the one that made each sentence's tree
    head_scores: Floats
    heads: Indices
    label_scores: Floats
    labels: Indices


class Annotator:
    def __init__(
        self,
        network: Network,
        vocabulary: Vocabulary,
        decoder: str,
        calibration: Calibration = UNCALIBRATED,
        *,
        may_cross: bool = False,
    ) -> None:
        """With `may_cross`, kept arcs that the decoder has no tree for pass to `edmonds`."""
        self.network, self.vocabulary, self.decoder = network, vocabulary, decoder
        self.featurizer, self.kept_arcs = Featurizer(vocabulary), KeptArcs(vocabulary)
        self._calibration, self._may_cross = calibration, may_cross
        self._tagger = Tagger(vocabulary)

    def annotate(self, batch: Sequence[Sentence], request: Request = PLAIN) -> None:
        """Fill in the batch, in place. With `keep_arcs`, the arcs that it has must be checked."""
        words = [word for sentence in batch for word in sentence.words]
        choices = self.choose(batch, request)
        self._tagger.tag(words, choices.encoding, choices.layout.cells(), request.keep_tags)
        of_heads = Softmax(choices.head_scores, self._calibration.head_temperature)
        of_trees = Softmax(choices.head_scores, self._calibration.sentence_temperature)
        # This comes first, since it needs to see which relations were given.
        if request.k_best:
            self._rank(batch, words, choices, of_heads, of_trees, request)
        chosen = np.arange(len(words)), choices.heads
        labelling = choices.label_scores, choices.labels
        self._attach(words, choices.heads, of_heads.log(*chosen), *labelling, request)
        scores = np.add.reduceat(of_trees.log(*chosen), choices.starts, dtype=np.float64)
        for sentence, confidence in zip(batch, np.exp(scores).tolist(), strict=True):
            sentence.confidence = confidence
        if request.probabilities:
            table = of_heads.whole()
            for sentence, start in zip(batch, choices.starts.tolist(), strict=True):
                sentence.head_probabilities = _matrix(table, start, sentence)

    def check_crossings(self, sentence: Sentence) -> None:
        """Raise now what `annotate` would raise for the sentence's whole batch."""
        if self.decoder == "eisner" and not self._may_cross:
            scores = np.zeros((len(sentence.words) + 1,) * 2, np.float32)
            self.kept_arcs.restrict(sentence, scores[1:])
            try:
                decode(scores, "eisner")
            except InputError:
                raise self.kept_arcs.crossing(sentence) from None

    def choose(self, batch: Sequence[Sentence], request: Request = PLAIN) -> Choices:
        """Run the network and the decoder, and leave the batch as it is."""
        words = [word for sentence in batch for word in sentence.words]
        layout = Layout.of([len(sentence.words) for sentence in batch], root=True)
        features = layout.pad(self.featurizer.of_words(words))
        features[0] = ROOT
        encoding = self.network.encode(features, layout.lengths)
        starts = np.flatnonzero(layout.positions == 1)
        scores = encoding.arcs[layout.sequences, layout.positions]
        scores[np.arange(scores.shape[1]) >= layout.lengths[layout.sequences, None]] = -np.inf
        scores[np.arange(len(scores)), layout.positions] = -np.inf
        if request.keep_arcs:
            for sentence, start in zip(batch, starts.tolist(), strict=True):
                self.kept_arcs.restrict(sentence, _rows(scores, start, sentence))
        decoders, heads = self._choose_heads(batch, scores, layout.positions, starts, request)
        labelling = self._choose_labels(encoding.states, heads, layout)
        return Choices(layout, encoding, starts, decoders, scores, heads, *labelling)

    def _choose_heads(
        self,
        batch: Sequence[Sentence],
        scores: Floats,
        ids: Indices,
        starts: Indices,
        request: Request,
    ) -> tuple[list[str], Indices]:
        heads, decoders = _shift_to_best(scores), [self.decoder] * len(batch)
        doubtful: Sequence[int] = range(len(batch))
        if self.decoder == "edmonds" and len(heads) > FEW_WORDS:
            doubtful = np.flatnonzero(~are_trees(heads, ids, starts)).tolist()
        for index in doubtful:
            sentence, start = batch[index], int(starts[index])
            span = slice(start, start + len(sentence.words))
            if needs_repair(heads[span].tolist(), self.decoder):
                matrix = _matrix(scores, start, sentence)
                try:
                    heads[span] = decode(matrix, self.decoder)
                except InputError:
                    if not request.keep_arcs:
                        raise
                    if not self._may_cross:
                        raise self.kept_arcs.crossing(sentence) from None
                    heads[span], decoders[index] = decode(matrix, "edmonds"), "edmonds"
        return decoders, heads

    def _choose_labels(
        self, states: Floats, heads: Indices, layout: Layout
    ) -> tuple[Floats, Indices]:
        offsets = heads - layout.positions
        scores = self.network.label(states, layout.cells(), layout.cells(heads), offsets)
        split, of_root = self.vocabulary.root_labels, heads == 0
        scores[of_root, split:] = scores[~of_root, :split] = -np.inf
        return scores, _shift_to_best(scores)

    def _attach(
        self,
        words: Sequence[Word],
        heads: Indices,
        log_chances: Floats,
        label_scores: Floats,
        labels: Indices,
        request: Request,
    ) -> None:
        names, keep = self.vocabulary.labels, request.keep_arcs
        label_chances = Softmax(label_scores, self._calibration.label_temperature).of_best()
        columns = (
            column.tolist() for column in (heads, np.exp(log_chances), labels, label_chances)
        )
        for word, head, chance, label, label_chance in zip(words, *columns, strict=True):
            word.head, word.confidence = head, chance
            if keep and word.deprel != UNSET:
                word.label_confidence = 1.0
            else:
                word.deprel, word.label_confidence = names[label], label_chance

    def _rank(
        self,
        batch: Sequence[Sentence],
        words: Sequence[Word],
        choices: Choices,
        of_heads: Softmax,
        of_trees: Softmax,
        request: Request,
    ) -> None:
        """Give each sentence its K best trees. An arc that several have is labelled once."""
        new_arcs: dict[tuple[int, int], Word] = {}
        for sentence, start, decoder in zip(batch, choices.starts, choices.decoders, strict=True):
            rows = np.arange(start, start + len(sentence.words))
            best, matrix = choices.heads[rows], _matrix(choices.head_scores, start, sentence)
            others = runners_up(matrix, best.tolist(), (request.k_best or 1) - 1, decoder)
            trees = np.array([best, *others])
            # Rounding must not make a later tree look better.
            scores = np.minimum.accumulate(of_trees.log(rows, trees).sum(axis=1, dtype=np.float64))
            found = []
            for heads, score in zip(trees, scores.tolist(), strict=True):
                arcs = list(zip(rows[heads != best], heads[heads != best], strict=True))
                new_arcs |= {arc: replace(words[arc[0]]) for arc in arcs if arc not in new_arcs}
                found.append((score, [new_arcs[arc] for arc in arcs]))
            sentence._trees = found
        if new_arcs:
            rows, heads = np.array(list(new_arcs)).T
            lengths, positions, sequences = choices.layout
            layout = Layout(lengths, positions[rows], sequences[rows])
            labelling = self._choose_labels(choices.encoding.states, heads, layout)
            self._attach(
                list(new_arcs.values()), heads, of_heads.log(rows, heads), *labelling, request
            )


def _shift_to_best(scores: Floats) -> Indices:
    """Each row's best column, whose score is taken off the row."""
    best: Indices = scores.argmax(axis=1)
    scores -= scores[np.arange(len(best)), best][:, None]
    return best


def _rows(scores: Floats, start: int, sentence: Sentence) -> Floats:
    """The part of a batch's head scores that belongs to a sentence."""
    return scores[start : start + len(sentence.words), : len(sentence.words) + 1]


def _matrix(scores: Floats, start: int, sentence: Sentence) -> Floats:
    """The same as a square, under a row of zeros for the root."""
    rows = _rows(scores, start, sentence)
    return np.concatenate([np.zeros_like(rows[:1]), rows])
