"""Files of any input format through an engine, for `parse` and `corpus`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from headwise.document import Sentence
from headwise.errors import UsageError
from headwise.formats import WORD_FORMATS, format_of, read
from headwise.formats.files import StrPath, is_regular_file, read_pieces, source_name
from headwise.formats.jsonl import read_records
from headwise.inference.engine import Engine
from headwise.inference.ranking import ranked
from headwise.inference.request import PLAIN, Request
from headwise.inference.streams import with_pauses
from headwise.render.layout import printable
from headwise.tokenization.segmenter import number_sentences

INPUT_FORMATS = ("text", "lines", *WORD_FORMATS, "jsonl")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Reading:
    """How to read the input and what to make of it. Without a format, each file's name decides."""

    format: str | None = None
    encoding: str | None = None
    text_field: str = "text"
    id_field: str | None = None
    request: Request = PLAIN
    confidence: bool = False

    def check(self, output_format: str, decoder: str) -> None:
        self.request.check_decoder(decoder)
        if self.confidence and output_format not in ("conllu", "jsonl"):
            raise UsageError(f"{output_format} has no room for --confidence; use conllu or jsonl")


def parse_files(
    engine: Engine, paths: Sequence[StrPath], reading: Reading
) -> Iterator[list[Sentence]]:
    """Annotated windows of sentences. Each is worth writing out before asking for the next."""
    numbers = count(1)
    for window in _parse_files(engine, paths, reading):
        for sentence in window:
            sentence._shows_confidence = reading.confidence
        if reading.request.k_best:
            yield from map(ranked, window, numbers)
        else:
            yield window


def _parse_files(
    engine: Engine, paths: Sequence[StrPath], reading: Reading
) -> Iterator[list[Sentence]]:
    ids, request = count(1), reading.request
    for path in paths:
        format = reading.format or format_of(path, "text", INPUT_FORMATS)
        if request.keep_arcs and format not in ("conllu", "conllx"):
            raise UsageError(
                f"{source_name(path)} is read as {format}, which has no arcs to keep; "
                "use --from conllu, or leave out --keep-arcs"
            )
        if format in WORD_FORMATS:
            sentences = read(path, format=format, encoding=reading.encoding)
            stream = engine.parse_words(_as_it_comes(sentences, path), request)
        elif format == "jsonl":
            records = read_records(path, reading.encoding, reading.text_field, reading.id_field)
            stream = map(_named, engine.parse_texts(_as_it_comes(records, path), request))
        else:
            pieces = _as_it_comes(read_pieces(path, reading.encoding), path)
            stream = engine.parse_text(pieces, request, lines=format == "lines")
        if format in ("text", "lines", "tokens"):
            stream = _numbered(stream, ids, source_name(path) if len(paths) > 1 else None)
        yield from stream


def _as_it_comes(items: Iterable[Item], path: StrPath) -> Iterable[Item | None]:
    """Only pipes and terminals have pauses: the output for a file must not depend on timing."""
    return items if is_regular_file(path) else with_pauses(items)


def _numbered(
    stream: Iterable[list[Sentence]], ids: Iterator[int], document: str | None
) -> Iterator[list[Sentence]]:
    for window in stream:
        number_sentences(window, ids)
        if window and document:
            _open_document(window[0], document)
            document = None
        yield window


def _named(documents: list[tuple[str, list[Sentence]]]) -> list[Sentence]:
    for name, sentences in documents:
        prefix = "_".join(printable(name).split())  # A sent_id has no spaces.
        number_sentences(sentences, count(1), f"{prefix}-")
        if sentences:
            _open_document(sentences[0], name)
    return [sentence for _, sentences in documents for sentence in sentences]


def _open_document(sentence: Sentence, name: str) -> None:
    sentence.comments.insert(0, f"# newdoc id = {printable(name)}".rstrip())
