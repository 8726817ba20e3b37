"""Sentences as a table with one row a word."""

from collections.abc import Sequence
from itertools import chain, repeat
from operator import sub
from typing import Any

from headwise.batch import Batch
from headwise.document import comment_value
from headwise.formats.confidence import rounded
from headwise.formats.delimited import format_columns
from headwise.formats.record import WORD_KEYS, unset_as_none

SENTENCE_COLUMNS = ("doc_id", "sent_id")
WORD_COLUMNS = tuple(WORD_KEYS[:-2])
CONFIDENCE_COLUMNS = (*WORD_KEYS[-2:], "tree_confidence")


def column_names(confidence: bool) -> tuple[str, ...]:
    return (*SENTENCE_COLUMNS, *WORD_COLUMNS, *CONFIDENCE_COLUMNS * confidence)


def sentence_ids(batch: Batch) -> tuple[list[str | None], list[str | None]]:
    """For each sentence, its document's and its own."""
    own = [comment_value(comments, "sent_id") for comments in batch.comments]
    return [origin.doc_id for origin in batch.origins], own


def format_delimited(batch: Batch, format: str, *, confidence: bool) -> str:
    columns = [*(_for_each_word(batch, ids) for ids in sentence_ids(batch))]
    columns += unset_as_none(batch)
    if confidence:
        trees = _for_each_word(batch, batch.tree_confidences)
        columns += (list(map(rounded, c)) for c in (*batch.word_columns()[-2:], trees))
    return format_columns(columns, format)


def _for_each_word(batch: Batch, values: Sequence[Any]) -> list[Any]:
    lengths = map(sub, batch.bounds[1:], batch.bounds)
    return list(chain.from_iterable(map(repeat, values, lengths)))
