"""What `/parse` does with a request."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, count

from headwise.document import Sentence
from headwise.errors import InputError
from headwise.formats.jsonl import format_jsonl
from headwise.inference.engine import Engine
from headwise.inference.parser import Parser
from headwise.inference.request import PLAIN, Request
from headwise.server.schemas import ParseRequest
from headwise.tokenization.segmenter import number_sentences


def parse(engine: Engine, asked: ParseRequest) -> Iterable[Sentence]:
    if asked.words is None and asked.text is not None:
        return parse_text(engine, asked.text, lines=asked.lines)
    if asked.words is None or asked.text is not None:
        raise InputError('give either text or words, as in {"text": "Kids love candy."}')
    check_text("".join(chain.from_iterable(asked.words)))
    return Parser(engine).parse_tokens(asked.words).sentences


def parse_text(
    engine: Engine, text: str, request: Request = PLAIN, *, lines: bool
) -> Iterator[Sentence]:
    check_text(text)
    ids = count(1)
    for window in engine.parse_text([text], request, lines=lines):
        number_sentences(window, ids)
        yield from window


def check_text(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("half of a surrogate pair is no text") from error


def as_json(model: str, sentences: Iterable[Sentence]) -> bytes:
    """Sentence by sentence, since a large answer would take many times the memory as objects."""
    records = b",".join(map(_record, sentences))
    return b'{"model":%b,"sentences":[%b]}' % (json.dumps(model).encode(), records)


def _record(sentence: Sentence) -> bytes:
    sentence._shows_confidence = True
    return format_jsonl(sentence).encode()
