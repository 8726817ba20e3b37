"""Text as the token network sees it: plainly spelled characters, with hashed n-grams."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.model.spelling import character_classes, graphemes, plain

# What the network says of the boundary after a character.
NO_BOUNDARY, TOKEN_END, WORD_END = range(3)
BUCKETS = 1 << 15
# The offsets that each feature covers, among the characters or among their classes.
CHARACTER_GRAMS = ((0,), (1,), (-1, 0), (0, 1), (1, 2), (-2, -1, 0, 1))
CLASS_GRAMS = ((0, 1), (-1, 0, 1, 2))
REACH = 2
# Whitespace, control characters, the zero-width space and the byte-order mark are in no token.
SEPARATORS = r"\s\x00-\x1f\x7f-\x9f\u200b\ufeff"
_ODD_SEPARATOR = re.compile(rf"(?! )[{SEPARATORS}]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+(?:.[^\x00-\x7f]+)*.?", re.DOTALL)
_LONGEST_SPELLING = 3
_SPACE, _EDGE = ord(" "), ord("\n")


class Characters(NamedTuple):
    """The visible characters of some texts, one text after another.

    A cluster whose plain spelling has several characters, such as `…`, has an entry for each.
    """

    counts: list[int]
    # The cluster's span in its own text.
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    ends_cluster: NDArray[np.bool_]
    before_space: NDArray[np.bool_]
    # The network reads only the chunks that are in doubt: their characters, lengths and features.
    doubtful: NDArray[np.int64]
    chunk_lengths: list[int]
    features: NDArray[np.int32]


def read_characters(texts: Sequence[str], whole_chunks: Container[str]) -> Characters:
    margin = "\n" * REACH
    joined = margin + "".join(blank_separators(text) + margin for text in texts)
    spelled, starts, ends = _plain_spelling(joined)
    lowered = _lower(spelled)
    codes = _codes(lowered)
    # A run of spaces counts as one, and as none at the edge of a text.
    solid = np.flatnonzero(codes != _SPACE)
    visible = codes[solid] != _EDGE
    spaced = np.append(np.diff(solid) > 1, False) & visible & np.roll(visible, -1)
    kept = codes != _SPACE
    kept[solid[spaced] + 1] = True
    codes, classes = codes[kept], _codes(character_classes(spelled))[kept]
    shown = np.flatnonzero(codes > _SPACE)
    before_space = codes[shown + 1] <= _SPACE

    lengths = np.diff(np.flatnonzero(before_space), prepend=-1)
    in_doubt = ~np.fromiter(map(whole_chunks.__contains__, lowered.split()), bool) & (lengths > 1)
    doubtful = np.flatnonzero(np.repeat(in_doubt, lengths))

    starts, ends = starts[solid[visible]], ends[solid[visible]]
    text_starts = np.cumsum([REACH, *(len(text) + REACH for text in texts)])
    counts = np.diff(np.searchsorted(starts, text_starts))
    shift = np.repeat(text_starts[:-1], counts)
    return Characters(
        counts=counts.tolist(),
        starts=starts - shift,
        ends=ends - shift,
        ends_cluster=np.diff(starts, append=-1) != 0,
        before_space=before_space,
        doubtful=doubtful,
        chunk_lengths=lengths[in_doubt].tolist(),
        features=_hashed_grams(codes, classes, shown[doubtful]),
    )


def chunks_of(text: str) -> list[str]:
    """The runs of characters between spaces, spelled as `read_characters` looks them up."""
    return _lower(_plain_spelling(blank_separators(text))[0]).split()


def _lower(text: str) -> str:
    """Without the two mappings that change a text's length or depend on the context."""
    return text.replace("İ", "I").lower().replace("ς", "σ")


def blank_separators(text: str) -> str:
    return text if text.isprintable() else _ODD_SEPARATOR.sub(" ", text)


def _plain_spelling(text: str) -> tuple[str, NDArray[np.int64], NDArray[np.int64]]:
    """The spelling, and for each of its characters the span of the cluster that it stands for."""
    widths = np.ones(len(text), dtype=np.int64)
    repeats = widths.copy()
    pieces, done = [], 0
    for match in _NOT_ASCII.finditer(text):
        # An accent belongs to the letter before it, but never to a space.
        start = max(done, match.start() - 1)
        pieces.append(text[done:start])
        done = start
        for cluster in graphemes(text[start : match.end()].replace(" ", "\n")):
            spelling = text[done] if cluster == "\n" else _spell_cluster(cluster)
            pieces.append(spelling)
            if len(cluster) > 1 or len(spelling) > 1:
                repeats[done : done + len(cluster)] = 0
                widths[done], repeats[done] = len(cluster), len(spelling)
            done += len(cluster)
    starts = np.repeat(np.arange(len(text)), repeats)
    return "".join(pieces) + text[done:], starts, starts + widths[starts]


def _spell_cluster(cluster: str) -> str:
    return plain(cluster).replace(" ", "")[:_LONGEST_SPELLING]


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def _hashed_grams(
    codes: NDArray[np.uint32], classes: NDArray[np.uint32], positions: NDArray[np.int64]
) -> NDArray[np.int32]:
    """[position, feature]: buckets from 1, since 0 stands for no feature."""
    around = positions + np.arange(-REACH, REACH + 1)[:, None]
    hashes: list[NDArray[np.uint32]] = []
    for values, grams in [(codes[around], CHARACTER_GRAMS), (classes[around], CLASS_GRAMS)]:
        for gram in grams:
            state = np.full(len(positions), (len(hashes) + 1) << 24, dtype=np.uint32)
            for offset in gram:
                state ^= values[REACH + offset]
                state *= np.uint32(0x9E3779B1)
                state ^= state >> 15
            hashes.append(state)
    return (np.stack(hashes, axis=1) % (BUCKETS - 1) + 1).astype(np.int32)
