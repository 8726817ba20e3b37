"""All the text that the boundary networks learn from, drawn anew for each epoch."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from random import Random

import numpy as np

from headwise.document import Sentence
from headwise.segmentation.characters import blank_separators
from headwise.segmentation.tokenizer import Tokenizer
from headwise.training.corpus.dataset import Dataset
from headwise.training.corpus.treebank import count_words, is_spaced, marks_spaces, raw_text
from headwise.training.segmenter.augmentation.layouts import laid_out
from headwise.training.segmenter.augmentation.marks import (
    cut_alike,
    hyphened_pronouns,
    marked_words,
)
from headwise.training.segmenter.augmentation.variation import Variation
from headwise.training.segmenter.dictionary import Dictionary
from headwise.training.segmenter.gold import (
    LabelledText,
    RunningText,
    labelled_text,
    sentences_of,
)
from headwise.training.segmenter.items import QUOTES, Items, final_mark
from headwise.training.segmenter.raw_labels import RawTextLabeller
from headwise.training.segmenter.teacher import TeacherTokens
from headwise.training.segmenter.usage import Usage

# After this share of the epochs, the first treebank is left alone, so that its conventions win.
SHARED_EPOCHS = 0.7
# Shares of paragraphs. The treebank has careless writers of its own, if they matter.
VARIED_GOLD, CARELESS_RAW, SHUFFLED_RAW = 0.3, 0.35, 0.25
# A paragraph's end is a sure sentence end, so many run on into the next. Fewer without a mark.
JOINED, JOINED_UNMARKED = 0.5, 0.25


class Corpus:
    def __init__(
        self,
        treebanks: Sequence[Sequence[Sentence]],
        raw: Sequence[str] = (),
        dataset: Dataset | None = None,
        variants: Mapping[str, str] | None = None,
        listed: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        """The conventions of the first treebank win.

        `dataset` may have a teacher's tokens, and `listed` has a lexicon's forms by UPOS.
        """
        self.variants, self.listed = dict(variants or {}), listed or {}
        self._table = str.maketrans(self.variants)
        self.treebanks = [list(map(self._respelled, own)) for own in treebanks]
        self.raw, self._dataset = [text.translate(self._table) for text in raw], dataset
        self._first, *others = self.treebanks
        self.sentences = self._first + cut_alike(self._first, chain(*others))
        self.gold = RunningText(self.sentences)
        self.leading = (
            RunningText(self._first) if others and marks_spaces(self._first) else self.gold
        )

    def _respelled(self, sentence: Sentence) -> Sentence:
        if not self.variants:
            return sentence
        words = [replace(word, form=word.form.translate(self._table)) for word in sentence.words]
        return replace(sentence, words=words)

    def gold_at(self, passed: float) -> RunningText:
        """Return the gold text for the epoch that ends at this share of a stage."""
        return self.gold if passed <= SHARED_EPOCHS else self.leading

    @cached_property
    def teacher(self) -> TeacherTokens | None:
        if not (self._dataset and len(self._dataset.tokenized)):
            return None
        return TeacherTokens(self._dataset, self._table)

    @cached_property
    def dictionary(self) -> Dictionary | None:
        """The teacher's words, if they have no spaces between them."""
        return Dictionary(self.teacher) if self.is_unspaced and self.teacher else None

    @cached_property
    def made_up_tokens(self) -> list[LabelledText]:
        if self.is_unspaced or not self.raw:
            return []
        examples = marked_words(RunningText(self._first).as_given())
        return list(map(labelled_text, examples + hyphened_pronouns(self.sentences)))

    @cached_property
    def is_unspaced(self) -> bool:
        """Whether there are few spaces between its words, as in Chinese."""
        return not is_spaced(self.sentences)

    @cached_property
    def word_length(self) -> float:
        """In characters, with its share of the spaces."""
        return len(raw_text(self.sentences)) / count_words(self.sentences)

    @cached_property
    def usage(self) -> Usage:
        return Usage(chain(self.raw, blank_separators(raw_text(self.sentences)).split("  ")))

    def varied_gold(
        self,
        word_uses: Mapping[str, str],
        random: np.random.Generator,
        share: float = VARIED_GOLD,
        passed: float = 0,
    ) -> list[Items]:
        quick = _quick(random)
        variation = Variation(word_uses, quick)
        return [
            laid_out(variation.of_paragraph(sentences, 0), quick)
            if quick.random() < share
            else list(chain.from_iterable(sentences))
            for sentences in map(sentences_of, self.gold_at(passed).varied(random))
        ]

    def varied_raw(
        self,
        words: float,
        tokenizer: Tokenizer,
        word_uses: Mapping[str, str],
        random: np.random.Generator,
    ) -> list[Items]:
        """Label and augment about so many words of the raw text, or all of it."""
        share = words * self.word_length / (sum(map(len, self.raw)) or 1)
        # Runs of paragraphs, so that those that are joined are of one kind.
        runs = np.flatnonzero(random.random(math.ceil(len(self.raw) / 8)) < share).tolist()
        texts = [text for run in runs for text in self.raw[8 * run : 8 * run + 8]]
        if not texts:
            return []
        quick = _quick(random)
        variation = Variation(word_uses, quick)
        groups = _regrouped(RawTextLabeller(self.usage, tokenizer).paragraphs(texts), quick)
        quoted = _quotations(groups, variation, quick)
        return [
            laid_out(variation.of_paragraph(sentences, CARELESS_RAW), quick)
            for sentences in groups + quoted
        ]


def _regrouped(paragraphs: Iterable[list[Items]], random: Random) -> list[list[Items]]:
    groups: list[list[Items]] = []
    for sentences in paragraphs:
        marked = groups and final_mark(groups[-1][-1]) is not None
        if groups and random.random() < (JOINED if marked else JOINED_UNMARKED):
            groups[-1] += sentences
        else:
            groups.append(sentences)
    for group in groups:
        # Any sentence may follow any other, also where the labeller would have been in doubt.
        if final_mark(group[-1]) is not None and random.random() < SHUFFLED_RAW:
            random.shuffle(group)
    return groups


def _quotations(
    groups: list[list[Items]], variation: Variation, random: Random
) -> list[list[Items]]:
    """Few sentences go on after a quotation, so each of those is shown twice more."""
    names = [
        item[0]
        for sentence, *_ in groups
        for before, item in pairwise(sentence)
        if item[0][0].isupper() and before[0].islower()
    ]
    return [
        [variation.attributed(sentence, random.choice(names or ["X"])), *sentences[at + 1 : at + 2]]
        for sentences in groups
        for at, sentence in enumerate(sentences)
        if any(a[:2] == (",", "") and b[0] in QUOTES for a, b in pairwise(sentence))
        for _ in range(2)
    ]


def _quick(random: np.random.Generator) -> Random:
    """Python's generator draws single numbers ten times as fast as NumPy's."""
    return Random(int(random.integers(2**62)))
