"""Arrow tables and Parquet files. It needs the extra `table`."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.errors import InputError
from headwise.formats.fields import Fields, Record, find_columns
from headwise.formats.table import CONFIDENCE_COLUMNS, column_names, sentence_ids

ROW_GROUP_WORDS = 1 << 17
RECORDS_AT_ONCE = 256
_NUMBERS = dict.fromkeys(["id", "head", "start", "end"], pa.int64())
_NUMBERS |= dict.fromkeys(CONFIDENCE_COLUMNS, pa.float64())
_SEPARATOR = "\n"


def schema(confidence: bool) -> pa.Schema:
    return pa.schema((name, _NUMBERS.get(name, pa.string())) for name in column_names(confidence))


def arrow_table(batches: Iterable[Batch], confidence: bool) -> pa.Table:
    layout = schema(confidence)
    return pa.Table.from_batches((_rows(batch, layout) for batch in batches), layout)


def write_parquet(batches: Iterable[Batch], file: BinaryIO, confidence: bool) -> None:
    layout = schema(confidence)
    with pq.ParquetWriter(file, layout) as writer:
        group, words = [], 0
        for batch in batches:
            group.append(_rows(batch, layout))
            words += len(batch.forms)
            if words >= ROW_GROUP_WORDS:
                writer.write_table(pa.Table.from_batches(group))
                group, words = [], 0
        if words:
            writer.write_table(pa.Table.from_batches(group))


def _rows(batch: Batch, layout: pa.Schema) -> pa.RecordBatch:
    """From buffers, since `pyarrow.array` takes several times as long, and imports pandas."""
    lengths = np.diff(batch.bounds)
    forms, blank_forms = _strings(batch.forms)
    lemmas, blank_lemmas = _strings(batch.lemmas)
    columns = [
        *(_repeated(ids, lengths) for ids in sentence_ids(batch)),
        _numbers(batch.ids, "q"),
        _array(pa.string(), forms),
        _array(pa.string(), lemmas, blank_lemmas & ~blank_forms),
        *(_array(pa.string(), *_strings(c)) for c in (batch.upos, batch.xpos, batch.feats)),
        _numbers(batch.heads, "q"),
        *(_array(pa.string(), *_strings(c)) for c in (batch.deprels, batch.deps, batch.misc)),
        _numbers(batch.starts, "q"),
        _numbers(batch.ends, "q"),
    ]
    if len(layout) > len(columns):
        trees = np.array(batch.tree_confidences, object).repeat(lengths).tolist()
        columns += (_numbers(c, "d") for c in (batch.confidences, batch.label_confidences, trees))
    return pa.RecordBatch.from_arrays(columns, schema=layout)


def _strings(cells: Sequence[str]) -> tuple[list[NDArray[Any]], NDArray[np.bool_]]:
    """Arrow's offsets and bytes, and which cells are not set."""
    joined = _SEPARATOR.join(cells).encode() + _SEPARATOR.encode() * bool(cells)
    codes = np.frombuffer(joined, np.uint8)
    ends = np.flatnonzero(codes == ord(_SEPARATOR))
    if len(ends) == len(cells):
        ends, codes = (
            ends - np.arange(len(cells)),
            np.frombuffer(joined.translate(None, b"\n"), "B"),
        )
    else:
        encoded = list(map(str.encode, cells))
        ends, codes = np.cumsum(list(map(len, encoded))), np.frombuffer(b"".join(encoded), "B")
    offsets = np.concatenate([[0], ends], dtype=np.int32)
    unset = offsets[1:] - offsets[:-1] == 1
    unset[unset] = codes[offsets[:-1][unset]] == ord(UNSET)
    return [offsets, codes], unset


def _repeated(values: list[str | None], times: NDArray[np.int64]) -> pa.Array:
    encoded = [(value or "").encode() for value in values]
    sizes = np.fromiter(map(len, encoded), np.int32).repeat(times)
    offsets = np.concatenate([[0], sizes.cumsum()], dtype=np.int32)
    content = b"".join(map(bytes.__mul__, encoded, times.tolist()))
    return _array(pa.string(), [offsets, content], _nones(values).repeat(times))


def _numbers(values: Sequence[float | None], code: str) -> pa.Array:
    kind, nulls = pa.int64() if code == "q" else pa.float64(), None
    try:
        content = struct.pack(f"{len(values)}{code}", *values)
    except struct.error:
        nulls = _nones(values)
        content = struct.pack(f"{len(values)}{code}", *[value or 0 for value in values])
    return _array(kind, [content], nulls, len(values))


def _nones(values: Sequence[object]) -> NDArray[np.bool_]:
    return np.array([value is None for value in values], bool)


def _array(
    kind: pa.DataType, buffers: list[Any], nulls: NDArray[np.bool_] | None = None, length: int = 0
) -> pa.Array:
    valid = None if nulls is None else pa.py_buffer(np.packbits(~nulls, bitorder="little"))
    length = len(buffers[0]) - 1 if len(buffers) > 1 else length
    return pa.Array.from_buffers(kind, length, [valid, *map(pa.py_buffer, buffers)])


def read_parquet(file: BinaryIO, source: str, fields: Fields) -> Iterator[Record]:
    """A record for each row, numbered from 1. Only the two columns are read."""
    if not file.seekable():
        raise InputError(f"{source}: Parquet cannot be read from a pipe; name the file")
    try:
        table = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
        header = table.schema_arrow.names
        names = [header[at] for at in find_columns(header, fields, source) if at is not None]
        number = 0
        for rows in table.iter_batches(RECORDS_AT_ONCE, columns=names, use_threads=False):
            texts, ids = (rows.column(name).to_pylist() for name in (names[0], names[-1]))
            for text, id in zip(texts, ids, strict=True):
                number += 1
                yield Record(f"{source}, row {number}", number, text, id)
    except (pa.ArrowException, UnicodeError, OverflowError) as error:
        raise InputError(f"{source}: cannot be read as Parquet: {error}") from error
