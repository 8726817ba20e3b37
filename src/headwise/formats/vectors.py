"""Word vectors in the text formats of GloVe, word2vec and fastText."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from headwise.errors import InputError, input_error
from headwise.formats.files import StrPath, read_lines, source_name

Row = tuple[int, list[str]]
# The number of vectors, and their size.
_HEADER = re.compile(r"\d{1,18} \d{1,18}")


def read_vectors(path: StrPath) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Keys and their vectors. The last fields of a line are the numbers; the rest is the key."""
    source = source_name(path)
    rows = (
        (number, [field for field in line.replace("\t", " ").split(" ") if field])
        for number, line in read_lines(path)
        if line.strip()
    )
    opening = list(islice(rows, 100))
    promised = None
    if opening and _HEADER.fullmatch(" ".join(opening[0][1])):
        promised, size = map(int, opening.pop(0)[1])
    else:
        size = _vector_size(opening)
    if not opening or not size:
        raise InputError(f"{source}: no word vectors; each line is a word and then its numbers")
    count = 0
    for number, fields in chain(opening, rows):
        found = _trailing_numbers(fields, size)
        if len(found) < size:
            raise input_error(source, number, f"{len(found)} numbers where {size} are expected")
        vector = np.array(found)
        if not (np.abs(vector) <= np.finfo(np.float32).max).all():
            raise input_error(source, number, "a number is not finite")
        count += 1
        yield " ".join(fields[:-size]), vector.astype(np.float32)
    if promised is not None and count < promised:
        raise input_error(source, 1, f"{promised} vectors are promised but {count} follow")


def _vector_size(rows: list[Row]) -> int:
    """The commonest count, since a key such as `route 66` ends in a number too."""
    sizes = [len(_trailing_numbers(fields, len(fields))) for _, fields in rows]
    return max(sizes, key=sizes.count, default=0)


def _trailing_numbers(fields: list[str], most: int) -> list[float]:
    numbers = []
    for field in reversed(fields[1:][-most:]):
        try:
            numbers.append(float(field))
        except ValueError:
            break
    return numbers[::-1]
