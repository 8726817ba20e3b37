"""What `/parse` does with a request."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain

from headwise.batch import Batch
from headwise.errors import InputError
from headwise.formats.jsonl import format_jsonl
from headwise.formats.tokens import sentences_of_words
from headwise.inference.engine import Engine
from headwise.inference.flow import checked, flow, passages
from headwise.inference.numbering import Numbering
from headwise.inference.wanted import PLAIN, Wanted
from headwise.server.schemas import ParseRequest


def parse(engine: Engine, asked: ParseRequest) -> Iterable[Batch]:
    if asked.words is None and asked.text is not None:
        return parse_text(engine, asked.text, lines=asked.lines)
    if asked.words is None or asked.text is not None:
        raise InputError('give either text or words, as in {"text": "Kids love candy."}')
    check_text("".join(chain.from_iterable(asked.words)))
    given = checked(engine, sentences_of_words(asked.words), PLAIN)
    return map(Numbering(), flow(engine, given, PLAIN))


def parse_text(
    engine: Engine, text: str, wanted: Wanted | None = PLAIN, *, lines: bool
) -> Iterator[Batch]:
    check_text(text)
    return map(Numbering(), flow(engine, passages(engine, [text], lines=lines), wanted))


def check_text(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("half of a surrogate pair is no text") from error


def as_json(model: str, batches: Iterable[Batch]) -> bytes:
    """Batch by batch, since a large answer would take many times the memory as objects."""
    lines = (format_jsonl(batch, confidence=True).encode().splitlines() for batch in batches)
    records = b",".join(chain.from_iterable(lines))
    return b'{"model":%b,"sentences":[%b]}' % (json.dumps(model).encode(), records)
