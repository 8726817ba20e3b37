"""What a search reads: the files in folders, and whether each has trees or needs parsing."""

import logging
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from headwise.errors import InputError
from headwise.formats import CONLL_FORMATS, format_of
from headwise.formats.files import STANDARD_STREAM, is_regular_file, read_pieces
from headwise.formats.jsonl import starts_annotated
from headwise.formats.misreading import OPENING_LINES, looks_like_conll
from headwise.formats.names import input_format
from headwise.inference.inputs import Inputs

log = logging.getLogger(__name__)


class Source(NamedTuple):
    path: str
    format: str
    has_trees: bool
    # The text of a pipe that has been looked into, and cannot be opened again.
    pieces: Iterator[str] | None = None


def files_in(paths: Iterable[str], format: str | None) -> list[str]:
    """With each folder replaced by its files, but for the hidden ones."""
    files = []
    for path in paths:
        is_folder = path != STANDARD_STREAM and Path(path).is_dir()
        files += _below(path, format) if is_folder else [path]
    return files


def _below(folder: str, format: str | None) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}")

    found = []
    for top, subfolders, names in os.walk(folder, onerror=refuse):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        found += [str(Path(top, name)) for name in sorted(names) if name[0] != "."]
    trees = [path for path in found if format_of(path, "", CONLL_FORMATS)]
    # A treebank's README and licence are no part of it.
    if trees and format in (None, *CONLL_FORMATS):
        chosen, kind = trees, "not CoNLL"
    else:
        chosen, kind = [path for path in found if _needs_parsing(path)], "of other formats"
    if not chosen:
        raise InputError(f"{folder}: no files to search")
    if len(chosen) < len(found):
        log.warning(
            "%s: left out the files that are %s (%d)", folder, kind, len(found) - len(chosen)
        )
    return chosen


def _needs_parsing(path: str) -> bool:
    try:
        return input_format(path) not in CONLL_FORMATS
    except InputError:
        return False


def source_of(path: str, inputs: Inputs) -> Source:
    """Where neither `--from` nor a name tells CoNLL-U from text, its first lines do."""
    format, settings = inputs.format_of(path), inputs.settings
    is_pipe = path == STANDARD_STREAM or not is_regular_file(path)
    pieces = read_pieces(path, settings.encoding)
    if format == "jsonl" and is_pipe and not settings.id_field and settings.text_field == "text":
        return Source(path, format, *starts_annotated(pieces))
    if format != "text" or settings.format:
        return Source(path, format, inputs.has_trees(path))
    opening = []
    for piece in islice(pieces, OPENING_LINES):
        opening.append(piece)
        if looks_like_conll(piece):
            format = "conllu"
        if format == "conllu" or not (piece.isspace() or piece[0] in "#1"):
            break
    return Source(path, format, format == "conllu", chain(opening, pieces) if is_pipe else None)
