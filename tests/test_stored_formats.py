"""Folders as each released format wrote them. They must open for good, so they are never made again."""

import shutil
from pathlib import Path

import pytest

from beam_hedge import Annotator
from tests.helpers import rows, write

VERSIONS = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.mark.parametrize("stored", VERSIONS, ids=[path.name for path in VERSIONS])
def test_a_stored_model_and_output_open_and_go_on(cli, annotate, tmp_path, stored):
    output = shutil.copytree(stored / "output", tmp_path / "out")
    before = rows(output)
    again = Annotator(stored / "model", links=False).annotate_many(row["text"] for row in before)
    assert [result.sentences[0].score for result in again] == pytest.approx([row["score"] for row in before], abs=1e-5)
    assert "| may " in cli("query", output, "SELECT text FROM cues").out
    cli("report", output)
    annotate(write(tmp_path / "new.txt", "It may rain."), "--model", stored / "model")
    assert rows(output)[1:] == before
