"""JSON Lines: sentences out, and records with a text in."""

import json
from collections.abc import Iterator
from typing import Any

from headwise.document import UNSET, Sentence
from headwise.errors import InputError, OnError, input_error
from headwise.formats.confidence import rounded, sentence_figures
from headwise.formats.files import StrPath, lines_or_errors, source_name

RECORD_CHARACTERS = 1 << 24
# JSON allows these unescaped, but str.splitlines and JavaScript end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def format_jsonl(sentence: Sentence) -> str:
    record: dict[str, Any] = {
        "sent_id": sentence.sent_id,
        "text": sentence.text,
        "words": [
            {
                "id": word.id,
                "form": word.form,
                "lemma": word.lemma if word.form == UNSET else _or_null(word.lemma),
                "upos": _or_null(word.upos),
                "xpos": _or_null(word.xpos),
                "feats": _or_null(word.feats),
                "head": word.head,
                "deprel": _or_null(word.deprel),
                "deps": _or_null(word.deps),
                "misc": _or_null(word.misc),
                "start": word.start,
                "end": word.end,
            }
            for word in sentence.words
        ],
        "multiword_tokens": [
            {
                "first": token.first,
                "last": token.last,
                "form": token.form,
                "misc": _or_null(token.misc),
                "start": token.start,
                "end": token.end,
            }
            for token in sentence._multiwords
        ],
        "comments": sentence.comments,
    }
    if sentence._shows_confidence or sentence.rank:
        record |= sentence_figures(sentence)
    if sentence._shows_confidence:
        for entry, word in zip(record["words"], sentence.words, strict=True):
            entry["confidence"] = rounded(word.confidence)
            entry["label_confidence"] = rounded(word.label_confidence)
    if sentence.head_probabilities is not None:
        record["head_probabilities"] = sentence.head_probabilities.astype(float).round(6).tolist()
    line = json.dumps(record, ensure_ascii=False)
    return (line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n"


def _or_null(value: str) -> str | None:
    return None if value == UNSET else value


def read_records(
    path: StrPath, encoding: str | None, text_field: str, id_field: str | None, on_error: OnError
) -> Iterator[tuple[str, str]]:
    """The id and text of each record. Without `id_field`, the id is the line number."""
    for number, line in lines_or_errors(path, encoding, RECORD_CHARACTERS):
        if isinstance(line, InputError):
            on_error(line)
        elif line.strip():
            try:
                record = _id_and_text(line, number, text_field, id_field)
            except InputError as problem:
                on_error(input_error(source_name(path), number, str(problem)))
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
