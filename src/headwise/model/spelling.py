"""The plain spelling of a form, which is all that the networks see of its typography."""

import re
import unicodedata
from itertools import takewhile
from operator import eq

import regex

from headwise.model.cache import FormCache

# Soft hyphen, direction marks and word joiner: invisible, and no reason to end a word.
INVISIBLE_MARKS = "\u00ad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′ʼ´", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–−", "-"),
        **dict.fromkeys("—―", "--"),
        **dict.fromkeys(INVISIBLE_MARKS + "\ufe0e\ufe0f", ""),
    }
)
_RAISED = regex.compile(r"\p{Decomposition_Type=Super}")
_STRESS = regex.compile(r"(?<=\p{Cyrillic})[\u0300\u0301]")
_END = 500
_DIGIT = re.compile(r"\d")
_REPEATS = re.compile(r"(.)\1\1+", re.DOTALL)
# At each flag, \X alone would count all the flags before it.
_CLUSTER = r"(?:\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X)"
_GRAPHEME = regex.compile(rf"\n|[{INVISIBLE_MARKS}]*(?!\n){_CLUSTER}[{INVISIBLE_MARKS}]*")
# Normalising sorts a run of marks in quadratic time. Unicode's stream-safe text has at most 30.
MOST_MARKS = 30
_MANY_MARKS = regex.compile(rf"([\p{{M}}\uff9e\uff9f]{{{MOST_MARKS}}})[\p{{M}}\uff9e\uff9f]++")


def plain(form: str) -> str:
    """Straight quotes, ASCII dashes, composed accents, and no ligatures or wide forms."""
    if form.isascii() or _has_plain_letters(form):
        return form
    if len(form) > 2 * _END:
        # One character may become 18, and the networks see only the ends of such a token.
        return plain(form[:_END]) + form[_END:-_END] + plain(form[-_END:])
    text = form.translate(_PLAIN)
    if len(text) > MOST_MARKS:
        text = _MANY_MARKS.sub(r"\1", text)
    return unicodedata.normalize("NFKC", text) or form


def has_raised(form: str) -> bool:
    """The plain spelling of `nº` is `no`, but it is another word."""
    return not (form.isascii() or _has_plain_letters(form)) and bool(_RAISED.search(form))


def _has_plain_letters(form: str) -> bool:
    """A quick test, which most words outside English pass."""
    return form.isalpha() and "ʼ" not in form and unicodedata.is_normalized("NFKC", form)


def without_stress(form: str) -> str:
    """Remove the accents that mark stress in Cyrillic. Letters such as `ѓ` stay."""
    if "\u0301" not in form and "\u0300" not in form:
        return form
    return _STRESS.sub("", plain(form))


def graphemes(text: str) -> list[str]:
    """Grapheme clusters, each with the invisible marks next to it."""
    return list(text) if text.isascii() else _GRAPHEME.findall(text)


def common_prefix_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def word_key(form: str) -> str:
    """What the word embedding is looked up by."""
    lower = plain(form).lower()
    return lower if lower.isalpha() else _DIGIT.sub("0", lower)


class _CharacterClasses(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        classes = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d"}
        by_group = {"L": "o", "M": "o", "N": "d", "P": "p", "S": "s"}
        kind = classes.get(category) or by_group.get(category[0], "s")
        self[code] = character if character.isascii() and not character.isalnum() else kind
        return self[code]


_CLASSES = _CharacterClasses()


def character_classes(text: str) -> str:
    """One letter a character: X, x, d(igit), o(ther letter), p or s. ASCII marks stay."""
    return text.translate(_CLASSES)


def _shorten(classes: str) -> str:
    return "=" + _REPEATS.sub(r"\1\1", classes)[:6]


_SHAPES = FormCache(_shorten)
SPELLING_FEATURES = 8


def spelling_features(form: str, key: str) -> tuple[str, ...]:
    """The shape, which alone shows the case, and three prefixes and four suffixes of the key."""
    return (
        _SHAPES[plain(form)[:40].translate(_CLASSES)],
        "1<" + key[:1],
        "2<" + key[:2],
        "3<" + key[:3],
        "1>" + key[-1:],
        "2>" + key[-2:],
        "3>" + key[-3:],
        "4>" + key[-4:],
    )
