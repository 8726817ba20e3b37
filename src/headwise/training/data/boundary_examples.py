"""A treebank as running text, with the gold ends of its tokens and sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.document import Sentence
from headwise.model.features import Featurizer
from headwise.tokenization.characters import NO_BOUNDARY, TOKEN_END, WORD_END, read_characters
from headwise.tokenization.lexicon import Lexicon
from headwise.tokenization.multiwords import cuts_for
from headwise.tokenization.sentences import (
    NO_SPACE,
    PARAGRAPH_END,
    SAME_TOKEN,
    SPACE,
    sentence_features,
)
from headwise.training.data.examples import Casing
from headwise.training.data.tensors import IGNORED
from headwise.training.data.treebank import paragraphs_of

MOST_SENTENCES = 12
# Users' text often has no blank lines, so some paragraphs run on into the next.
JOINED_PARAGRAPHS = 0.15
FINAL_MARKS = ".!?。！？"


class GoldToken(NamedTuple):
    form: str
    words: list[str]
    space_after: bool
    ends_sentence: bool


Paragraph = list[GoldToken]


class Sequences(NamedTuple):
    """Sequences one after another, with a row of features and a label for each item."""

    features: NDArray[np.int32]
    labels: NDArray[np.int64]
    counts: list[int]


class RunningText:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._paragraphs = [list(map(_gold_tokens, group)) for group in paragraphs_of(sentences)]

    def as_given(self) -> list[Paragraph]:
        return [[token for tokens in group for token in tokens] for group in self._paragraphs]

    def varied(self, random: np.random.Generator, careless: float = 0) -> list[Paragraph]:
        """Paragraphs joined and cut anew, which also serves treebanks that mark none.

        A share `careless` of the sentences lose their final marks.
        """
        paragraphs: list[Paragraph] = []
        for group in self._paragraphs:
            room = MOST_SENTENCES if paragraphs and random.random() < JOINED_PARAGRAPHS else 0
            if len(group) > MOST_SENTENCES and random.random() < 0.5:
                group = [group[index] for index in random.permutation(len(group))]
            for sentence in group:
                if careless and random.random() < careless:
                    sentence = _without_final_marks(sentence, random)
                *tokens, last = sentence
                if not room:
                    paragraphs.append([])
                    room = int(random.integers(MOST_SENTENCES)) + 1
                    room = max(room, len(group)) if len(group) <= MOST_SENTENCES else room
                # Even where the language needs no space between sentences, a line may end there.
                spaced = last.space_after or random.random() < 0.5
                paragraphs[-1] += [*tokens, last._replace(space_after=spaced)]
                room -= 1
        return paragraphs


def _gold_tokens(sentence: Sentence) -> list[GoldToken]:
    return [
        GoldToken(
            token.form,
            [word.form for word in sentence.words[token.first - 1 : token.last]],
            token.space_after,
            token.last == len(sentence.words),
        )
        for token in sentence.tokens
    ]


def _without_final_marks(tokens: list[GoldToken], random: np.random.Generator) -> list[GoldToken]:
    """Only the syntax then shows the end. Such writers often leave out the capital too."""
    if len(tokens) < 2 or tokens[-1].form.strip(FINAL_MARKS):
        return tokens
    kept = [*tokens[:-2], tokens[-2]._replace(space_after=True, ends_sentence=True)]
    return recased(kept, str.lower if random.random() < 0.3 else None)


def recased(paragraph: Paragraph, casing: Casing | None) -> Paragraph:
    if casing is None:
        return paragraph
    return [
        token._replace(form=casing(token.form), words=list(map(casing, token.words)))
        for token in paragraph
    ]


def token_sequences(paragraphs: Sequence[Paragraph], lexicon: Lexicon) -> Sequences:
    texts, labels_by_offset = [], []
    for paragraph in paragraphs:
        texts.append("".join(token.form + " " * token.space_after for token in paragraph))
        by_offset, start = [NO_BOUNDARY] * (len(texts[-1]) + 1), 0
        for form, words, space_after, _ in paragraph:
            if len(words) > 1:
                for cut in cuts_for(form, words) or []:
                    by_offset[start + cut] = WORD_END
            by_offset[start + len(form)] = TOKEN_END
            start += len(form) + space_after
        labels_by_offset.append(np.array(by_offset))
    characters = read_characters(texts, lexicon.whole_chunks)
    ends = np.split(characters.ends, np.cumsum(characters.counts)[:-1])
    labels = np.concatenate([table[at] for table, at in zip(labels_by_offset, ends, strict=True)])
    labels[characters.before_space | ~characters.ends_cluster] = IGNORED
    features = lexicon.gram_ids(characters.grams)
    return Sequences(features, labels[characters.doubtful], characters.chunk_lengths)


def sentence_sequences(paragraphs: Sequence[Paragraph], featurizer: Featurizer) -> Sequences:
    forms, gaps, labels, counts = [], [], [], []
    for paragraph in paragraphs:
        counts.append(sum(len(token.words) for token in paragraph))
        for _, words, space_after, ends_sentence in paragraph:
            forms += words
            gaps += [SAME_TOKEN] * (len(words) - 1) + [SPACE if space_after else NO_SPACE]
            labels += [IGNORED] * (len(words) - 1) + [int(ends_sentence)]
        gaps[-1], labels[-1] = PARAGRAPH_END, IGNORED
    return Sequences(sentence_features(featurizer, forms, gaps), np.array(labels), counts)
