"""Files of any input format through an engine, for `parse` and `corpus`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, tee
from pathlib import Path
from typing import TypeVar

from headwise.document import Sentence
from headwise.formats import WORD_FORMATS, format_of, read
from headwise.formats.files import STANDARD_STREAM, StrPath, read_pieces, source_name
from headwise.formats.jsonl import read_records
from headwise.inference.engine import WINDOW_WORDS, Engine
from headwise.inference.streams import windows, with_pauses
from headwise.render.layout import printable
from headwise.tokenization.segmenter import number_sentences

INPUT_FORMATS = ("text", "lines", *WORD_FORMATS, "jsonl")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Reading:
    """How to read the input. Without a format, each file's name decides."""

    format: str | None = None
    encoding: str | None = None
    keep_tags: bool = False
    text_field: str = "text"
    id_field: str | None = None


def parse_files(
    engine: Engine, paths: Sequence[StrPath], reading: Reading
) -> Iterator[list[Sentence]]:
    """Annotated windows of sentences. Each is worth writing out before asking for the next."""
    ids = count(1)
    for path in paths:
        format = reading.format or format_of(path, "text", INPUT_FORMATS)
        if format == "jsonl":
            yield from _parse_records(engine, path, reading)
            continue
        if format in WORD_FORMATS:
            sentences = read(path, format=format, encoding=reading.encoding)
            stream = engine.windows_of_words(_as_it_comes(sentences, path))
        else:
            pieces = _as_it_comes(read_pieces(path, reading.encoding), path)
            stream = engine.windows_of_text(pieces, lines=format == "lines")
        unnamed = len(paths) > 1
        for window in engine.annotate(stream, reading.keep_tags):
            if window and format not in ("conllu", "conllx"):
                number_sentences(window, ids)
                if unnamed:
                    _open_document(window[0], source_name(path))
                    unnamed = False
            yield window


def _as_it_comes(items: Iterable[Item], path: StrPath) -> Iterable[Item | None]:
    """Only pipes and terminals have pauses: the output for a file must not depend on timing."""
    live = path == STANDARD_STREAM or Path(path).is_fifo()
    return with_pauses(items) if live else items


def _parse_records(engine: Engine, path: StrPath, reading: Reading) -> Iterator[list[Sentence]]:
    names, texts = tee(read_records(path, reading.encoding, reading.text_field, reading.id_field))

    def sentences() -> Iterator[Sentence]:
        documents = engine.parse_texts(text for _, text in texts)
        for document, (name, _) in zip(documents, names, strict=True):
            # A sent_id has no spaces.
            prefix = "_".join(printable(name).split())
            for number, sentence in enumerate(document.sentences, 1):
                sentence.comments[-2] = f"# sent_id = {prefix}-{number}"
                if number == 1:
                    _open_document(sentence, name)
                yield sentence

    return windows(sentences(), lambda sentence: len(sentence.words), WINDOW_WORDS)


def _open_document(sentence: Sentence, name: str) -> None:
    sentence.comments.insert(0, f"# newdoc id = {printable(name)}".rstrip())
