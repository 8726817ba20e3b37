"""Readers and writers, and the choice of a format by a file's name."""

import io
from collections.abc import Iterable, Iterator, Sequence

from headwise.batch import Batch
from headwise.document import Document, Sentence
from headwise.errors import OnError, check_choice, refuse
from headwise.formats.conll_reader import read_conll
from headwise.formats.files import (
    StrPath,
    lines_or_errors,
    read_pieces,
    source_name,
    uncompressed_name,
)
from headwise.formats.misreading import warning_of_changed_forms
from headwise.formats.tokens import read_tokens

WORD_FORMATS = ("tokens", "conllu", "conllx")
EXTENSIONS = {".conllu": "conllu", ".conll": "conllx", ".conllx": "conllx", ".jsonl": "jsonl"}


def format_of(path: StrPath, default: str, among: Sequence[str]) -> str:
    format = EXTENSIONS.get(uncompressed_name(path).suffix.lower(), default)
    return format if format in among else default


def read(
    path: StrPath, *, format: str | None = None, encoding: str | None = None
) -> Iterator[Sentence]:
    """Stream the sentences of a CoNLL-U, CoNLL-X or `tokens` file, compressed or not."""
    format = format or format_of(path, "conllu", WORD_FORMATS)
    check_choice("format", format, WORD_FORMATS)
    batches = read_sentences(read_pieces(path, encoding), source_name(path), format, refuse)
    return map(Batch.sentence, batches)


def loads(text: str, format: str = "conllu") -> Document:
    """The sentences in a string of `conllu`, `conllx` or `tokens`."""
    check_choice("format", format, WORD_FORMATS)
    if not isinstance(text, str):
        raise TypeError(f"loads takes a string, not {type(text).__name__}; read takes a file")
    batches = read_sentences(io.StringIO(text, newline=""), "<string>", format, refuse)
    return Document(list(map(Batch.sentence, batches)))


def read_sentences(
    pieces: Iterable[str], source: str, format: str, on_error: OnError
) -> Iterator[Batch]:
    """A Batch for each sentence."""
    lines = lines_or_errors(pieces, source)
    if format == "tokens":
        return read_tokens(lines, source, on_error)
    return warning_of_changed_forms(read_conll(lines, source, format, on_error), source)
