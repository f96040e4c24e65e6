"""BioC XML. Passages keep the file's offsets where they can, so the annotations keep theirs."""

from collections.abc import Iterator

from beam_hedge._readers.fields import misplaced
from beam_hedge._readers.reading import Reading
from beam_hedge._readers.records import BadRecord, Record, UserEvent
from beam_hedge._readers.streams import Stream
from beam_hedge._readers.xml_records import Element, read_xml

_WIDEST_GAP = 1000


def _infons(element: Element) -> dict[str, str]:
    return {infon.get("key", ""): infon.text or "" for infon in element.iterfind("{*}infon")}


def _number(text: str | None, what: str) -> int:
    if not (text or "").strip().isdecimal() or len(text or "") > 100:
        raise BadRecord("bad_xml", f"{what} must be a whole number, not {text!r}")
    return int(text or 0)


def _event(annotation: Element, passages: list[tuple[int, int, str]]) -> UserEvent:
    """`passages` holds each one's offset in the file, its offset in our text, and its text."""
    spans = [
        (_number(each.get("offset"), "an annotation's offset"), _number(each.get("length"), "an annotation's length"))
        for each in annotation.iterfind("{*}location")
    ]
    start, end = min(spans)[0], max(map(sum, spans))
    declared, placed, text = max((each for each in passages if each[0] <= start), default=(0, 0, ""))
    start, end = start - declared, end - declared
    quoted = annotation.findtext("{*}text")
    if quoted and text[start:end] != quoted and (data := text.encode())[start:end] == quoted.encode():
        start, end = len(data[:start].decode()), len(data[:end].decode())  # Some tools count bytes.
    return UserEvent(placed + start, placed + end, annotation.get("id"), _infons(annotation).get("type"))


def _convert(reading: Reading, numbers: Iterator[int], document: Element) -> Iterator[Record]:
    parts, sections, passages, length = [], [], [], 0
    fields: dict[str, str | None] = {}
    for passage in document.iterfind("{*}passage"):
        infons = _infons(passage)
        fields = fields or dict(infons)
        for part in (passage, *passage.iterfind("{*}sentence")):
            if text := part.findtext("{*}text"):
                declared = _number(part.findtext("{*}offset") or str(length), "a passage's offset")
                gap = declared - length if 0 <= declared - length <= _WIDEST_GAP else int(length > 0)
                parts += ["\n" * gap, text]
                sections.append((length + gap, infons.get("section_type") or infons.get("type")))
                passages.append((declared, length + gap, text))
                length += gap + len(text)
    located = [each for each in document.iter("{*}annotation") if each.find("{*}location") is not None]
    events = [_event(annotation, passages) for annotation in located]
    quotes = [each.findtext("{*}text") if len(each.findall("{*}location")) == 1 else None for each in located]
    if fault := misplaced(list(zip(events, quotes, strict=True)), "".join(parts)):
        raise fault
    fields |= {**_infons(document), "id": document.findtext("{*}id")}
    yield reading.document(next(numbers), fields, "".join(parts), sections, events or None)


def read_bioc(stream: Stream, reading: Reading) -> Iterator[Record]:
    return read_xml(stream, reading, ("document",), _convert)
