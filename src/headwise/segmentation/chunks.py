"""Rules that tokenize a chunk, the characters between two spaces, without the network."""

import re
from collections.abc import Container, Iterator
from functools import cache
from itertools import accumulate

import regex

from headwise.model.spelling import graphemes
from headwise.model.vocabulary import TokenizerVocabulary
from headwise.segmentation.characters import JOINS

ENDING = 2
# A part of a chunk, and whether it is sure to be one token.
Piece = tuple[str, bool]

# Letters without case are left out: Chinese and Japanese put no space around an address.
_W = r"\p{Lu}\p{Ll}\p{M}\d_"
_IN_URL = rf"[{_W}!#$%&'*+,./:;=?@~|^-]"
_URL_REST = rf"(?:{_IN_URL}|\({_IN_URL}*+\))+(?<![.,:;!?'*])"
_NAME = rf"[{_W}]++(?:[.+-][{_W}]++)*+"
_FOLDERS = rf"(?:[/\\]++(?:\.\.|\.?{_NAME}|\*(?:\.{_NAME})?))++[/\\]?"
_EVIDENT = rf"""
    (?<![{_W}]) (?:
        (?: [A-Za-z]{{2,12}}:// | (?i:www)\. | mailto: | doi: ) {_URL_REST}
      | (?<![{_W}][.+'%-]) (?:
            [{_W}]++ (?:[.+'%-][{_W}]++)*+ \.*+ @ {_NAME}
          | {_NAME} (?<=[{_W}]{{2}}\.[a-z]{{2,6}}|^10\.\d{{4,5}}) (?::\d++)? / (?:{_URL_REST})?
        )
      | (?<![^(\[{{<"'`“‘=]) (?:
            (?: ~ | \.\.? | [A-Za-z]: | \$[A-Z_]++ | %\w++% ) {_FOLDERS}
          | (?=[/\\]++\.?\p{{L}}) {_FOLDERS}
          | (?: \*?\.(?=\p{{L}}) {_NAME} | {_NAME} (?=[/\\]) ) {_FOLDERS}
            (?<=\.[a-z][a-z\d]{{0,4}} | [/\\] | [\\_][{_W}]{{1,40}})
          | \*?\. (?P<extension>[a-z]{{2}}[{_W}]*+|[A-Z]{{3}}\b) (?:[.-][{_W}]++)*+
          | {_NAME} (?<=[{_W}]{{2}}\.(?P<extension>[a-z][a-z\d]{{0,3}}))
        )
      | (?<![#@&]) (?: @{_NAME} (?<=\.[a-z]{{2,6}}) | [#@] \d*+[\p{{L}}_] \w{{1,60}}+ )
    )
    | (?<![\p{{L}}\[])\[ | \[(?=\d) | (?<![:;=-])\]
    | [—―]++ | – | (?<=\p{{L}})--++(?=[\p{{L}}\d]) | (?<=\d)--++(?=\p{{L}})
    | (?<![\p{{L}}\p{{Sc}}]) \p{{Sc}} (?=\.?\d) | (?<=\d) \p{{Sc}} (?![\p{{L}}\p{{Sc}}])
    | (?=\p{{Extended_Pictographic}}) \X
    | (?<=\p{{P}}) (?: [⁰¹²³⁴-⁹]++ (?:[,˒⁻–-][⁰¹²³⁴-⁹]++)*+ | [†‡]++ )
    | (?<=\p{{Ll}}{{3}}[)"”]?[.,]["”]?) \d{{1,3}}+ (?:[,–-]\d{{1,3}}+)*+ $
"""

# Nothing above matches in words or a number with ordinary marks around, and this is far quicker.
_ORDINARY = re.compile(
    r"""[("'“‘„«]*+(?:(?:[A-Za-z0-9À-ÖØ-öø-ɏЀ-ҁ]++[-'’]?)++|[\d,.]++%?)[)"'”’“».,;:!?]*+"""
)
# Every match needs one of these, which most Chinese and Japanese lacks.
_NEEDED = regex.compile(r"[.,:@#/\\\[\]—―–⁰¹²³⁴-⁹†‡\p{Sc}\p{Extended_Pictographic}-]")


@cache
def _evident_pattern() -> regex.Pattern[str]:
    """Compiling it takes longer than parsing a page, and most short texts do without it."""
    return regex.compile(_EVIDENT, regex.VERBOSE)


def evident_tokens(chunk: str, common_words: Container[str]) -> Iterator[tuple[int, int]]:
    """Find addresses, paths, hashtags, dashes, currency signs, emoji and footnote marks.

    A common word after a full stop is no file's extension: its writer left out a space.
    """
    if _ORDINARY.fullmatch(chunk) or not _NEEDED.search(chunk):
        return
    for match in _evident_pattern().finditer(chunk):
        if match["extension"] not in common_words:
            yield match.span()


class ChunkRules:
    """The rules that training derived from the treebank."""

    def __init__(self, vocabulary: TokenizerVocabulary) -> None:
        self._endings, self._marks = frozenset(vocabulary.whole_endings), vocabulary.loose_marks
        self._whole, self._common = (
            frozenset(vocabulary.whole_chunks),
            frozenset(vocabulary.common_words),
        )
        self._split = frozenset(vocabulary.split_words)

    def is_word(self, text: str) -> bool:
        lower = text.lower()
        if lower[-ENDING:] in self._endings and text.isalpha():
            return lower not in self._split
        return lower in self._whole

    def pieces(self, chunk: str) -> list[Piece]:
        pieces: list[Piece] = []
        done = 0
        for start, end in evident_tokens(chunk, self._common):
            pieces += [*self._split_marks(chunk[done:start]), (chunk[start:end], True)]
            done = end
        pieces += self._split_marks(chunk[done:])
        if len(pieces) > 1 and not chunk.isascii() and JOINS.search(chunk):
            bounds = set(accumulate(map(len, graphemes(chunk))))
            if not bounds.issuperset(accumulate(len(piece) for piece, _ in pieces)):
                return [(chunk, False)]
        return pieces

    def _split_marks(self, text: str) -> list[Piece]:
        """Split the punctuation off a word. One or two letters may belong to a smiley."""
        core = text.strip(self._marks)
        before, _, after = text.partition(core or " ")
        sure = self.is_word(core) and core[-1:].isalnum()
        if (sure and not before) or (len(core) > 2 and (sure or core.isalpha())):
            parts = [(before, len(before) == 1), (core, sure), (after, len(after) == 1)]
            return [part for part in parts if part[0]]
        return [(text, len(text) == 1)] if text else []
