"""Readers and writers, and the choice of a format by a file's name."""

from collections.abc import Iterable, Iterator, Sequence

from headwise.document import Origin, Sentence, Word
from headwise.errors import check_choice
from headwise.formats.conll import read_conll
from headwise.formats.files import StrPath, read_lines, source_name, uncompressed_name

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
    lines, source = read_lines(path, encoding), source_name(path)
    return _read_tokens(lines, source) if format == "tokens" else read_conll(lines, source, format)


def sentence_of(forms: Sequence[str], origin: Origin) -> Sentence:
    words = [Word(id, form) for id, form in enumerate(forms, 1)]
    return Sentence(words, [f"# text = {' '.join(forms)}"], _origin=origin)


def _read_tokens(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Sentence]:
    for number, line in lines:
        if forms := line.split():
            yield sentence_of(forms, Origin(source, number, "tokens"))
