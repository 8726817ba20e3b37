"""Sentence ends in dialogue, of which treebanks have too little for the network to learn."""

import re
from bisect import bisect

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
    for match in _ELIDED_WORD.finditer(tokens.text):
        if match[1].isupper():
            first, stop = tokens.starts.searchsorted(match.span())
            opens_text = tokens.bounds[tokens.bounds.searchsorted(first)] == first
            if opens_text or tokens.forms[first - 1] in _END_MARKS:
                tokens.odds[first:stop] = NO_END
                if not opens_text:
                    tokens.odds[first - 1] = -NO_END


def _not_before_lower_case(tokens: Tokens) -> None:
    """Where speech opens a paragraph with a capital, `— Viens ! dit-il.` is one sentence."""
    for match in _EXCLAMATION.finditer(tokens.text):
        if match[1].islower():
            text = bisect(tokens.offsets, match.start())
            start, stop = tokens.offsets[text - 1], tokens.offsets[text]
            speech = _SPEECH.match(tokens.text, start, stop)
            if speech and speech[1].isupper() and match.start(1) < stop:
                tokens.odds[tokens.ends.searchsorted(match.end())] = NO_END
