"""Tokenize passages, and give each word the log-odds that a sentence ends after it."""

from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np

from headwise.model.vocabulary import Vocabulary
from headwise.segmentation.characters import codes_of
from headwise.segmentation.dialogue import place_ends_in_dialogue
from headwise.segmentation.lines import gaps_with_lines
from headwise.segmentation.numbers import number_parts
from headwise.segmentation.passages import Passage
from headwise.segmentation.quotes import place_ends_by_quotes
from headwise.segmentation.scoring import Scorer, score_sequences
from headwise.segmentation.sentence_features import SentenceFeaturizer
from headwise.segmentation.tokenizer import Tokenizer
from headwise.segmentation.tokens import NO_END, NO_SPACE, SPACE, Indices, Tokens, joined

# The classes of the sentence network.
GOES_ON, ENDS_SENTENCE, KEEPS_STOP = range(3)
LONGEST_STEM = 12
# The network reads so many tokens on either side of one that is in doubt.
REACH = 2
# No sentence ends at a comma, or at one of the others where no space follows it.
_COMMAS, _PREFIXES = codes_of(",，、"), codes_of("-/$£€(（「『《・·")


class Reader:
    def __init__(self, tokens: Scorer, sentences: Scorer, vocabulary: Vocabulary) -> None:
        self._tokenizer, self._network = Tokenizer(tokens, vocabulary), sentences
        self._featurizer = SentenceFeaturizer(vocabulary.sentences)
        self._variants = str.maketrans(vocabulary.tokenizer.variants)
        self._joins_numbers = vocabulary.tokenizer.spaced_numbers
        self._reads_dialogue = vocabulary.sentences.reads_dialogue

    def read(self, passages: Sequence[Passage], last_gaps: Sequence[int]) -> Tokens:
        texts = typed = [passage.text for passage in passages]
        if self._variants:
            texts = [text.translate(self._variants) for text in typed]
        tokens = self._tokenizer.tokenize(texts)
        tokens.gaps[tokens.bounds[1:] - 1] = last_gaps
        gaps = gaps_with_lines(tokens, texts, [not passage.opens_paragraph for passage in passages])
        read, counts = tokens_to_read(tokens, gaps, self._featurizer.starters)
        features = self._featurizer.features([tokens.forms[at] for at in read.tolist()], gaps[read])
        goes_on, ends, keeps_stop = score_sequences(self._network, features, counts).T
        tokens.odds[:] = NO_END
        tokens.odds[read] = ends - np.logaddexp(goes_on, keeps_stop)
        place_ends_by_quotes(tokens)
        keeps = np.zeros(len(gaps), bool)
        keeps[read] = (keeps_stop > goes_on) & (gaps[read] == NO_SPACE)
        keeps[tokens.bounds[1:] - 1] = False
        forms = tokens.forms
        to_join = [
            at
            for at in np.flatnonzero(keeps).tolist()
            if forms[at + 1] == "." and forms[at][-1].isalnum() and len(forms[at]) <= LONGEST_STEM
        ]
        if self._joins_numbers:
            to_join += number_parts(tokens, gaps).tolist()
        if to_join:
            tokens.join_to_next(np.sort(to_join))
        if self._reads_dialogue:
            place_ends_in_dialogue(tokens)
        if texts != typed:
            tokens.respell(joined(typed))
        tokens.split_multiwords()
        return tokens


def tokens_to_read(
    tokens: Tokens, gaps: Indices, starters: Set[str] | None
) -> tuple[Indices, list[int]]:
    """Return the indices of the tokens near a possible sentence end, and how many each text has.

    A writer who starts with a capital and ends with a mark ends sentences only at punctuation, at
    a line break or before one of the `starters`. Any other writer's text is read whole.
    """
    forms, firsts = tokens.forms, codes_of(tokens.text)[tokens.starts]
    if starters is None:
        is_lower = np.fromiter(map(str.islower, forms), bool, len(forms))
        doubt = ~(is_lower | (firsts == ord(",")))
    else:
        doubt = ~(np.char.isalnum(firsts.view("<U1")) | np.isin(firsts, _COMMAS))
        doubt &= ~np.isin(firsts, _PREFIXES) | (gaps != NO_SPACE)
        doubt[:-1] |= np.fromiter(map(starters.__contains__, forms), bool, len(forms))[1:]
    doubt |= gaps > SPACE
    for first, stop in pairwise(tokens.bounds.tolist()):
        if forms[first].islower() or forms[stop - 1].isalnum():
            doubt[first:stop] = True
    doubt[tokens.bounds[:-1]] = doubt[tokens.bounds[1:] - 1] = True
    for _ in range(REACH):
        doubt[1:] |= doubt[:-1].copy()
        doubt[:-1] |= doubt[1:].copy()
    read = np.flatnonzero(doubt)
    return read, np.diff(read.searchsorted(tokens.bounds)).tolist()
