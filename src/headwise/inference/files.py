"""Files of any input format through an engine, for `parse` and `corpus`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from threading import Lock
from typing import TypeVar

from headwise.document import Sentence
from headwise.errors import InputError, OnError, UsageError, refuse
from headwise.formats import WORD_FORMATS, format_of, read_sentences
from headwise.formats.files import StrPath, is_regular_file, read_pieces, source_name
from headwise.formats.jsonl import read_records
from headwise.formats.misreading import refusing_conll
from headwise.inference.engine import Engine
from headwise.inference.ranking import ranked
from headwise.inference.request import PLAIN, Request
from headwise.inference.streams import with_pauses
from headwise.render.layout import printable
from headwise.tokenization.segmenter import number_sentences

log = logging.getLogger(__name__)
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
    skip_errors: bool = False

    def check(self, output_format: str, decoder: str) -> None:
        self.request.check_decoder(decoder)
        if self.confidence and output_format not in ("conllu", "jsonl"):
            raise UsageError(f"{output_format} has no room for --confidence; use conllu or jsonl")


class Skipped:
    """Names each bad sentence in a warning, and counts them."""

    def __init__(self) -> None:
        self.count, self._lock = 0, Lock()  # A pipe is read on a thread of its own.

    def __call__(self, error: InputError) -> None:
        with self._lock:
            self.count += 1
        log.warning("skipped %s", error)


def parse_files(
    engine: Engine, paths: Sequence[StrPath], reading: Reading, skipped: Skipped
) -> Iterator[list[Sentence]]:
    """Annotated windows of sentences. Each is worth writing out before asking for the next."""
    numbers = count(1)
    for window in _parse_files(engine, paths, reading, skipped if reading.skip_errors else refuse):
        for sentence in window:
            sentence._shows_confidence = reading.confidence
        if reading.request.k_best:
            yield from map(ranked, window, numbers)
        else:
            yield window


def _parse_files(
    engine: Engine, paths: Sequence[StrPath], reading: Reading, on_error: OnError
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
            sentences = read_sentences(path, format, reading.encoding, on_error)
            stream = engine.parse_words(_as_it_comes(sentences, path), request, on_error)
        elif format == "jsonl":
            fields = reading.text_field, reading.id_field
            records = read_records(path, reading.encoding, *fields, on_error)
            stream = _named(engine.parse_in_parts(_as_it_comes(records, path), request))
        else:
            pieces = read_pieces(path, reading.encoding)
            if not reading.format:
                remedy = "add --from conllu, or --from text if it is text"
                pieces = refusing_conll(pieces, source_name(path), remedy)
            stream = engine.parse_text(_as_it_comes(pieces, path), request, lines=format == "lines")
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


def _named(
    stream: Iterable[list[tuple[str, list[Sentence] | None]]],
) -> Iterator[list[Sentence]]:
    ids, opened = count(1), False
    for window in stream:
        for name, sentences in window:
            if sentences is None:
                ids, opened = count(1), False
            elif sentences:
                prefix = "_".join(printable(name).split())  # A sent_id has no spaces.
                number_sentences(sentences, ids, f"{prefix}-")
                if not opened:
                    _open_document(sentences[0], name)
                opened = True
        yield [sentence for _, sentences in window for sentence in sentences or ()]


def _open_document(sentence: Sentence, name: str) -> None:
    sentence.comments.insert(0, f"# newdoc id = {printable(name)}".rstrip())
