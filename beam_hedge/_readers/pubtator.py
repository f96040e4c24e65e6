"""PubTator: a title line, an abstract line, then a line for each annotation."""

import re
from collections.abc import Iterator

from beam_hedge._readers.options import MAX_RECORD_SIZE
from beam_hedge._readers.reading import Reading, too_large
from beam_hedge._readers.records import BadRecord, Record, UserEvent
from beam_hedge._readers.streams import Stream, check_decoded, text_lines

PASSAGE = re.compile(r"([^|\s]{1,100})\|([ta])\|")
_SECTIONS = {"t": "title", "a": "abstract"}


def _blocks(lines: Iterator[str]) -> Iterator[list[str]]:
    """Each title starts a document, so blank lines may be missing or doubled."""
    block: list[str] = []
    size = 0
    for line in lines:
        match = PASSAGE.match(line)
        if match and block and (match[2] == "t" or not block[0].startswith(f"{match[1]}|")):
            yield block
            block, size = [], 0
        if line.strip() and size <= MAX_RECORD_SIZE:
            block.append(line.rstrip("\r\n"))
            size += len(block[-1])
    if block:
        yield block


def _document(reading: Reading, record: int, lines: list[str]) -> Record:
    fields, sections, events, text = dict[str, str](), list[tuple[int, str]](), [], ""
    if sum(map(len, lines)) > MAX_RECORD_SIZE:
        raise too_large("the record")
    for line in lines:
        check_decoded(line, reading.encoding)
        cells = line.split("\t")
        if match := PASSAGE.match(line):
            text += "\n" if sections else ""  # One character, as the annotations' offsets assume.
            sections.append((len(text), _SECTIONS[match[2]]))
            fields |= {"id": match[1], _SECTIONS[match[2]]: line[match.end() :]}
            text += line[match.end() :]
        elif len(cells) >= 4 and cells[1].isdecimal() and cells[2].isdecimal():
            kind, concept = (*cells, "", "")[4:6]
            events.append(UserEvent(int(cells[1]), int(cells[2]), concept.strip() or None, kind.strip() or None))
        elif len(cells) < 4 or not sections:
            raise BadRecord(
                "bad_row", f"not a PubTator line (ID|t|TITLE, ID|a|ABSTRACT, or cells with tabs): {line[:60]!r}"
            )
    return reading.document(record, fields, text, sections, events or None)


def read_pubtator(stream: Stream, reading: Reading) -> Iterator[Record]:
    for record, lines in enumerate(_blocks(text_lines(stream, reading.encoding))):
        try:
            yield _document(reading, record, lines)
        except BadRecord as error:
            match = PASSAGE.match(lines[0])
            yield reading.reject(record, error, match[1].encode(errors="replace").decode() if match else None)
