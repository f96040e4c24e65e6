"""Text to measure with."""

import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from beam_hedge._corpora.records import Labelled

SENTENCES_IN_A_DOCUMENT = 12


def ended_sentences(records: Iterable[Labelled]) -> list[str]:
    return [text for record in records if (text := record.text.strip()).endswith((".", "?", "!"))]


def in_dozens(sentences: Sequence[str]) -> list[Sequence[str]]:
    return [sentences[at : at + SENTENCES_IN_A_DOCUMENT] for at in range(0, len(sentences), SENTENCES_IN_A_DOCUMENT)]


def write_corpus(path: Path, texts: Iterable[str], megabytes: float) -> float:
    """Repeat the texts as JSON Lines. Returns the megabytes of text."""
    size = 0
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(itertools.cycle(texts) if isinstance(texts, list) else texts):
            if size >= megabytes * 1e6:
                break
            print(json.dumps({"id": number, "text": text}, ensure_ascii=False), file=file)
            size += len(text.encode())
    return size / 1e6
