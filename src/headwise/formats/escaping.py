"""Users' text, made safe to show."""

import regex

# Controls, direction overrides, line separators, and what XML forbids.
_UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled as a Python escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
