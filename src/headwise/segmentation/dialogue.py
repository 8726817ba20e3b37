"""Sentence ends in dialogue, of which treebanks have too little for the network to learn."""

import re
from collections.abc import Iterator
from itertools import pairwise

from headwise.segmentation.tokens import NO_END, Tokens

_ELIDED_WORD = re.compile(r"['’](?<![^ ].)[a-z](?= (\w))")
_EXCLAMATION = re.compile(r"[!?](?= +(\w))")
_END_MARKS = (".", "!", "?")
_SPEECH = re.compile(r" *+[-–—«»„“\"]{1,2} ?[¡¿]?(\w)")


def place_ends_in_dialogue(tokens: Tokens) -> None:
    _before_elided_words(tokens)
    _not_before_lower_case(tokens)


def _before_elided_words(tokens: Tokens) -> None:
    """In the Dutch `'t Is`, the second word has the capital of the sentence."""
    for match, start in _matches(_ELIDED_WORD, tokens):
        if match[1].isupper():
            first, stop = tokens.starts.searchsorted(match.span())
            opens_text = first == tokens.starts.searchsorted(start)
            if opens_text or tokens.forms[first - 1] in _END_MARKS:
                tokens.odds[first:stop] = NO_END
                if not opens_text:
                    tokens.odds[first - 1] = -NO_END


def _not_before_lower_case(tokens: Tokens) -> None:
    """Where speech opens a paragraph with a capital, `— Viens ! dit-il.` is one sentence."""
    for match, start in _matches(_EXCLAMATION, tokens):
        speech = match[1].islower() and _SPEECH.match(tokens.text, start)
        if speech and speech[1].isupper():
            tokens.odds[tokens.ends.searchsorted(match.end())] = NO_END


def _matches(pattern: re.Pattern[str], tokens: Tokens) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each match with the start of its text. None looks into the next text."""
    for start, stop in pairwise(tokens.offsets):
        for match in pattern.finditer(tokens.text, start, stop):
            yield match, start
