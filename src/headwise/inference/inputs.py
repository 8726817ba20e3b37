"""Files of any input format through an engine, for `parse` and `corpus`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from threading import Lock
from typing import TypeVar

from headwise.batch import Batch, Opening
from headwise.errors import InputError, UsageError, refuse
from headwise.formats import WORD_FORMATS, format_of, read_sentences
from headwise.formats.files import Meter, StrPath, is_regular_file, read_pieces, source_name
from headwise.formats.jsonl import read_records
from headwise.formats.misreading import refusing_conll
from headwise.inference.engine import Engine
from headwise.inference.flow import Part, checked, documents, flow, passages
from headwise.inference.numbering import Numbering
from headwise.inference.ranking import ranked
from headwise.inference.streams import with_pauses
from headwise.inference.wanted import Wanted

log = logging.getLogger(__name__)
INPUT_FORMATS = ("text", "lines", *WORD_FORMATS, "jsonl")
Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class InputSettings:
    """How files are read. Without a format, each file's name decides."""

    format: str | None = None
    encoding: str | None = None
    text_field: str = "text"
    id_field: str | None = None
    skip_errors: bool = False


class Skipped:
    """Names each bad sentence in a warning, and counts them."""

    def __init__(self) -> None:
        self.count, self._lock = 0, Lock()  # A pipe is read on a thread of its own.

    def __call__(self, error: InputError) -> None:
        with self._lock:
            self.count += 1
        log.warning("skipped %s", error)


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[StrPath]
    settings: InputSettings
    skipped: Skipped = field(default_factory=Skipped)
    meter: Meter = field(default_factory=Meter)

    def parse(self, engine: Engine, wanted: Wanted) -> Iterator[Batch]:
        """Each Batch is worth writing out before asking for the next."""
        numbering, numbers = Numbering(), count(1)
        for path in self.paths:
            format = self.settings.format or format_of(path, "text", INPUT_FORMATS)
            batches = flow(engine, self._parts(engine, wanted, path, format), wanted)
            if format == "jsonl":
                batches = map(Numbering(), batches)
            elif format not in ("conllu", "conllx"):
                numbering.open(Opening(source_name(path) if len(self.paths) > 1 else None))
                batches = map(numbering, batches)
            for batch in batches:
                if wanted.k_best:
                    yield from (ranked(batch, at, next(numbers)) for at in range(len(batch)))
                else:
                    yield batch

    def _parts(
        self, engine: Engine, wanted: Wanted, path: StrPath, format: str
    ) -> Iterator[Part | None]:
        settings, source = self.settings, source_name(path)
        if wanted.keep_arcs and format not in ("conllu", "conllx"):
            raise UsageError(
                f"{source} is read as {format}, which has no arcs to keep; "
                "use --from conllu, or leave out --keep-arcs"
            )
        on_error = self.skipped if settings.skip_errors else refuse
        pieces = read_pieces(path, settings.encoding, self.meter)
        if format in WORD_FORMATS:
            sentences = read_sentences(pieces, source, format, on_error)
            return checked(engine, _as_it_comes(sentences, path), wanted, on_error)
        if format == "jsonl":
            records = read_records(pieces, source, settings.text_field, settings.id_field, on_error)
            texts = ((Opening(id, f"{id.strip()}-"), text) for id, text in records)
            return documents(engine, _as_it_comes(texts, path))
        if not settings.format:
            remedy = "add --from conllu, or --from text if it is text"
            pieces = refusing_conll(pieces, source, remedy)
        return passages(engine, _as_it_comes(pieces, path), lines=format == "lines")


def _as_it_comes(items: Iterable[Item], path: StrPath) -> Iterable[Item | None]:
    """Only pipes and terminals have pauses: the output for a file must not depend on timing."""
    return items if is_regular_file(path) else with_pauses(items)
