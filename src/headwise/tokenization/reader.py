"""Passages to words, each with the odds that a sentence ends after it."""

from collections.abc import Sequence

import numpy as np

from headwise.model.vocabulary import Vocabulary
from headwise.tokenization.cues import CueReader
from headwise.tokenization.lines import gaps_with_lines
from headwise.tokenization.passages import Passage
from headwise.tokenization.scoring import Scorer, score_sequences
from headwise.tokenization.tokenizer import Tokenizer
from headwise.tokenization.tokens import NO_SPACE, Tokens

# What the sentence network says of a token.
GOES_ON, ENDS_SENTENCE, KEEPS_STOP = range(3)


class Reader:
    def __init__(self, tokens: Scorer, sentences: Scorer, vocabulary: Vocabulary) -> None:
        self._tokenizer, self._network = Tokenizer(tokens, vocabulary), sentences
        self._cues = CueReader(vocabulary.cues, vocabulary.word_uses)

    def read(self, passages: Sequence[Passage], last_gaps: Sequence[int]) -> Tokens:
        texts = [passage.text for passage in passages]
        tokens = self._tokenizer.tokenize(texts)
        tokens.gaps[tokens.bounds[1:] - 1] = last_gaps
        gaps = gaps_with_lines(tokens, texts, [not passage.opens_paragraph for passage in passages])
        features = self._cues.features(tokens.forms, gaps)
        scores = score_sequences(self._network, features, tokens.counts())
        tokens.odds = scores[:, ENDS_SENTENCE] - np.logaddexp(
            scores[:, GOES_ON], scores[:, KEEPS_STOP]
        )
        keeps = (scores[:, KEEPS_STOP] > scores[:, GOES_ON]) & (gaps == NO_SPACE)
        keeps[tokens.bounds[1:] - 1] = False
        forms = tokens.forms
        if stems := [
            at
            for at in np.flatnonzero(keeps).tolist()
            if forms[at + 1] == "." and forms[at][-1].isalnum()
        ]:
            tokens.join_to_next(np.array(stems))
        tokens.split_multiwords()
        return tokens
