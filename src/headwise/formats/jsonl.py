"""JSON Lines: sentences out, and records with a text in."""

import json
from collections.abc import Iterable, Iterator

from headwise.batch import Batch
from headwise.errors import InputError, OnError, input_error
from headwise.formats.files import lines_or_errors
from headwise.formats.record import records_of

RECORD_CHARACTERS = 1 << 24
# JSON allows these unescaped, but str.splitlines and JavaScript end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def format_jsonl(batch: Batch, *, confidence: bool = False) -> str:
    lines = (
        json.dumps(record, ensure_ascii=False)
        for record in records_of(batch, confidence=confidence)
    )
    return "".join(
        f"{line if line.isascii() else line.translate(_LINE_BREAKS)}\n" for line in lines
    )


def read_records(
    pieces: Iterable[str], source: str, text_field: str, id_field: str | None, on_error: OnError
) -> Iterator[tuple[str, str]]:
    """The id and text of each record. Without `id_field`, the id is the line number."""
    for number, line in lines_or_errors(pieces, source, RECORD_CHARACTERS):
        if isinstance(line, InputError):
            on_error(line)
        elif line.strip():
            try:
                record = _id_and_text(line, number, text_field, id_field)
            except InputError as problem:
                on_error(input_error(source, number, str(problem)))
            else:
                yield record


def _id_and_text(line: str, number: int, text_field: str, id_field: str | None) -> tuple[str, str]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError("not JSON; write each record whole on one line") from error
    if not isinstance(record, dict) or not isinstance(record.get(text_field), str):
        raise InputError(f"no string in {text_field!r}; see --text-field")
    if id_field is not None and record.get(id_field) is None:
        raise InputError(f"no id in {id_field!r}; see --id-field")
    name = str(number if id_field is None else record[id_field])
    try:
        (name + record[text_field]).encode()
    except UnicodeEncodeError as error:
        raise InputError("half of a surrogate pair is no text; remove it") from error
    return name, record[text_field]
