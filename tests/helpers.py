"""Small things that many tests need."""

import json
import random
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parent.parent
ANNOTATE = [sys.executable, "-m", "pipelines.annotate"]
TABLES = ("sentences", "documents", "rejected")

_SUBJECTS = ["the drug", "the enzyme", "the council", "the storm", "this gene", "the bridge", "the new law"]
_VERBS = ["block", "raise", "delay", "change", "protect", "damage"]
_OBJECTS = ["growth", "the harvest", "prices", "the signal", "traffic", "cell division"]
_PATTERNS = [
    "{s} [may:epistemic] {v} {o} .",
    "{s} [probably:epistemic] {v}s {o} .",
    "we [believe:doxastic] that {s} {v}s {o} .",
    "we [examined:investigation] [whether:investigation] {s} {v}s {o} .",
    "[if:condition] {s} {v}s {o} , we leave .",
    "it is [not clear:epistemic] how {s} {v}s {o} .",
    "{s} {v}s {o} .",
    "{s} did not {v} {o} in May .",
    "the water is clear , and {s} {v}s {o} .",
    "doctors examined {o} .",
]


class Finished(NamedTuple):
    out: str
    err: str


def labelled(marked, **fields):
    """A record from text such as "it [may:epistemic] rain"."""
    text, cues = "", []
    for plain, cue, kind in re.findall(r"([^\[]*)(?:\[([^:]*):(\w+)\])?", marked):
        text += plain
        if cue:
            cues.append({"start": len(text), "end": len(text) + len(cue), "type": kind})
            text += cue
    return {"text": text, "cues": cues, **fields}


def labelled_sentences(count, seed=0, domains=("bio", "news"), patterns=_PATTERNS):
    draw = random.Random(seed).choice
    return [
        labelled(
            draw(patterns).format(s=draw(_SUBJECTS), v=draw(_VERBS), o=draw(_OBJECTS)),
            id=f"s{number}",
            domain=domains[number % len(domains)],
        )
        for number in range(count)
    ]


def documents(count, seed=0, prefix="d"):
    sentences = [record["text"].replace(" .", ".").capitalize() for record in labelled_sentences(200, seed)]
    generator = random.Random(seed)
    return [{"id": f"{prefix}{number}", "text": " ".join(generator.sample(sentences, 4))} for number in range(count)]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(path, content):
    """`content` is bytes, text, or records for JSON Lines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = jsonl(content) if isinstance(content, list) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(output, table="sentences", filesystem=None):
    found = pq.read_table(f"{output}/{table}", filesystem=filesystem).to_pylist()
    return sorted(found, key=lambda row: (row["source"], row["record"], row.get("sentence_index", 0)))


def all_rows(output, filesystem=None, without_source=False):
    tables = {table: rows(output, table, filesystem) for table in TABLES}
    for row in (row for table in tables.values() for row in table if without_source):
        row["source"] = row["source"].rpartition("/")[2]
    return tables


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
