"""Reading texts from CSV and TSV, as spreadsheets and scripts save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count, islice
from operator import attrgetter
from typing import NamedTuple

from headwise.errors import InputError, OnError, input_error
from headwise.formats.delimited import DELIMITERS
from headwise.formats.fields import RECORD_CHARACTERS, Fields, Record, columns_named, find_columns
from headwise.formats.files import Line, lines_or_errors

# The header is among these, below any titles.
OPENING_LINES = 50
_SEPARATORS = ",;\t|"
_QUOTING = 'put a cell with a {} in "quotes", and double the quotes inside it'


class _Header(NamedTuple):
    cells: list[str]
    delimiter: str
    line: int
    # Whether a space follows each delimiter, as people type it.
    spaced: bool

    @classmethod
    def of(cls, line: str, delimiter: str, number: int) -> "_Header":
        cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True), [])
        return cls(cells, delimiter, number, f"{delimiter} " in line)

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def may_follow(self, rows: list["_Header"]) -> bool:
        """Titles are narrower than the table, or set off from it. A cell may say "text" too."""
        above = [row for row in rows if row.line < self.line]
        alike = (row for row in above if self.filled == 1 or row.delimiter == self.delimiter)
        widest = max((row.filled for row in alike), default=0)
        return widest < max(self.filled, 2) or (
            widest == self.filled and above[-1].line + 1 < self.line
        )


def read_delimited(
    pieces: Iterable[str], source: str, format: str, fields: Fields, on_error: OnError
) -> Iterator[Record]:
    """A record for each row that is not empty, numbered from 1."""
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARACTERS))
    lines = lines_or_errors(pieces, source, RECORD_CHARACTERS, ends=True)
    if not (header := _find_header(lines, DELIMITERS[format], fields)):
        return
    text, id = find_columns(header.cells, fields, f"{source}, line {header.line}")
    numbers, width = count(1), len(header.cells)
    for line, cells in _rows(lines, header, source):
        if isinstance(cells, InputError):
            next(numbers)
            on_error(cells)
        # Files that were joined repeat the header.
        elif "".join(cells).strip() and (width == 1 or cells != header.cells):
            number = next(numbers)
            if len(cells) <= max(text, id or 0) or "".join(cells[width:]).strip():
                remedy = _QUOTING.format(f"{header.delimiter!r} or a line break")
                problem = f"{len(cells)} cells where the header has {width}; {remedy}"
                on_error(input_error(source, line, problem))
            else:
                name = None if id is None else cells[id].strip() or None
                yield Record(f"{source}, line {line}", number, cells[text], name)


def _find_header(lines: Iterator[Line], usual: str, fields: Fields) -> _Header | None:
    """The first row that names the fields, under any delimiter; or else the likeliest one."""
    above: list[_Header] = []
    for number, line in islice(lines, OPENING_LINES):
        if isinstance(line, InputError):
            raise line
        readings = [_Header.of(line, each, number) for each in dict.fromkeys(usual + _SEPARATORS)]
        for header in readings:
            names = (name for name in fields if name is not None)
            if all(columns_named(name, header.cells) for name in names) and header.may_follow(
                above
            ):
                return header
        above += readings if line.strip(f"{_SEPARATORS} \r\n") else []
    with_text = (header for header in above if columns_named(fields.text, header.cells))
    first = (header for header in above if header.line == above[0].line)
    likely = next((header for header in with_text if header.may_follow(above)), None)
    return likely or max(first, key=attrgetter("filled"), default=None)


def _rows(
    lines: Iterator[Line], header: _Header, source: str
) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each with its first line. After a bad row, reading goes on at its second line."""
    delimiter, width = header.delimiter, len(header.cells)
    again: deque[Line] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while numbered := again.popleft() if again else next(lines, None):
            number, line = numbered
            if isinstance(line, InputError):
                raise _TooLong(number, line)
            taken.append((number, line))
            yield line

    while True:
        taken.clear()
        try:
            cells = next(
                csv.reader(
                    feed(), delimiter=delimiter, skipinitialspace=header.spaced, strict=True
                ),
                None,
            )
            if cells is None:
                return
        except csv.Error:
            cells = None
        except _TooLong as long:
            yield long.args
            again.extendleft(reversed(taken[1:]))
            continue
        (number, line), *more = taken
        plain = line.rstrip("\r\n").split(delimiter)
        if delimiter == "\t" and len(plain) == width:
            # Scripts write TSV without quoting, so a quote may just be the start of a text.
            joins_rows = more and width > 1 and all(t.count("\t") == width - 1 for _, t in more)
            if cells is None or joins_rows:
                again.extendleft(reversed(more))
                cells = plain
        if cells is None:
            again.extendleft(reversed(more))
            problem = f"a quote is not closed, or text follows it; {_QUOTING.format('quote')}"
            yield number, input_error(source, number, problem)
        elif width == 1 and len(cells) > 1 and not line.startswith('"'):
            # One column shows no delimiter, and this may not be the file's.
            yield number, [delimiter.join(plain)]
        else:
            yield number, cells


class _TooLong(Exception):
    """A line's number and its error."""
