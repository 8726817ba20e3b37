"""Numbers with spaces between their thousands, which some treebanks keep as one token."""

import re

import numpy as np

from headwise.segmentation.tokens import SPACE, Indices, Tokens

SPACED_NUMBER = re.compile(r"[1-9](?<![\w.,:/].)\d{0,2}(?: \d{3}(?!\d))+")


def number_parts(tokens: Tokens, gaps: Indices) -> Indices:
    """The tokens that a further group of three digits follows, on the same line."""
    spaces = [
        space
        for number in SPACED_NUMBER.finditer(tokens.text)
        for space in range(number.end() - 4, number.start(), -4)
    ]
    parts: Indices = tokens.ends.searchsorted(spaces)
    return np.extract((gaps[parts] == SPACE) & ~np.isin(parts + 1, tokens.bounds), parts)
