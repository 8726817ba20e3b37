"""Readers and writers, and the choice of a format by a file's name."""

from collections.abc import Iterator, Sequence

from headwise.document import Sentence
from headwise.errors import OnError, check_choice, refuse
from headwise.formats.conll_reader import read_conll
from headwise.formats.files import StrPath, lines_or_errors, source_name, uncompressed_name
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
    return read_sentences(path, format, encoding, refuse)


def read_sentences(
    path: StrPath, format: str, encoding: str | None, on_error: OnError
) -> Iterator[Sentence]:
    lines, source = lines_or_errors(path, encoding), source_name(path)
    if format == "tokens":
        return read_tokens(lines, source, on_error)
    return warning_of_changed_forms(read_conll(lines, source, format, on_error), source)
