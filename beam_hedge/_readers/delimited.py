"""CSV and TSV, as spreadsheets and people write them."""

import collections
import csv
import itertools
from collections.abc import Iterator

from beam_hedge._readers.fields import list_fields, plain_name
from beam_hedge._readers.options import MAX_RECORD_SIZE
from beam_hedge._readers.reading import Reading, too_large
from beam_hedge._readers.records import BadRecord, Record
from beam_hedge._readers.streams import Stream, check_decoded, text_lines

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LONGEST_HEADER = 100_000


def _find_header(lines: list[str], wanted: tuple[str, ...], usual: str) -> tuple[int, str, list[str]]:
    """The line that names the text field, its separator, and its cells. A title or blank rows may stand above."""
    rows = [
        (
            number,
            separator,
            [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])],
        )
        for number, line in enumerate(line[:_LONGEST_HEADER] for line in lines)
        for separator in dict.fromkeys(usual + _SEPARATORS)
    ]
    tables = [row for row in rows if sum(map(bool, row[2])) > 1]
    names = set(map(plain_name, wanted))
    for row in (*tables, *rows):
        if not names.isdisjoint(map(plain_name, row[2])):
            return row
    cells = [cell for cell in next((row[2] for row in (*tables[:1], *rows) if any(row[2])), []) if cell]
    named = " or ".join(map(repr, wanted))
    fix = f"set --text_field to one of: {list_fields(dict.fromkeys(cells))}"
    raise BadRecord("missing_field", f"no header row has a column {named}; {fix}")


def _rows(lines: Iterator[str], separator: str, width: int, padded: bool) -> Iterator[list[str] | BadRecord]:
    """A stray quote costs its own line only: the lines that it swallowed are read again."""
    again: collections.deque[str] = collections.deque()
    taken: list[str] = []

    def take() -> str | None:
        line = again.popleft() if again else next(lines, None)
        taken.extend([line] if line else [])
        return line

    while True:
        try:
            for row in csv.reader(iter(take, None), delimiter=separator, strict=True, skipinitialspace=padded):
                yield too_large("the row") if sum(map(len, taken)) > MAX_RECORD_SIZE else row
                taken.clear()
            return
        except csv.Error as error:
            cells = taken[0].rstrip("\r\n").split(separator)
            if len(taken[0]) > MAX_RECORD_SIZE:
                yield too_large("the row")
            elif separator == "\t" and len(cells) == width:  # Many tools write TSV with no quoting at all.
                yield cells
            else:
                yield BadRecord("bad_row", f"a quote is not closed or not doubled ({error}): {taken[0][:60]!r}")
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _fields(row: list[str] | BadRecord, header: list[str], separator: str, encoding: str) -> dict[str, str]:
    if isinstance(row, BadRecord):
        raise row
    for cell in row:
        check_decoded(cell, encoding)
    if any(cell.strip() for cell in row[len(header) :]):
        fix = f"put quotes around a text that holds {separator!r}"
        raise BadRecord("bad_row", f"the row has {len(row)} cells and the header {len(header)}; {fix}")
    return {name: cell for name, cell in zip(header, row, strict=False) if name}


def read_delimited(stream: Stream, reading: Reading, usual: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))
    options = reading.options
    lines = text_lines(stream, reading.encoding)
    top = list(itertools.islice(lines, _LINES_ABOVE_HEADER))
    if not any(line.strip() for line in top):
        return
    number, separator, header = _find_header(top, options.text_field, usual)
    while not header[-1]:
        header.pop()
    for name in (*options.text_field, options.id_field):
        if header.count(name) > 1:
            raise BadRecord("bad_field", f"the header has two columns named {name!r}; rename one")
    padded = f"{separator} " in top[number]
    rows = _rows(itertools.chain(top[number + 1 :], lines), separator, len(header), padded)
    filled = (row for row in rows if isinstance(row, BadRecord) or ("".join(row).strip(" \t\x1a") and row != header))
    for record, row in enumerate(filled):
        try:
            yield reading.from_fields(record, _fields(row, header, separator, reading.encoding))
        except BadRecord as error:
            yield reading.reject(record, error)
