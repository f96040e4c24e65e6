"""The docs' examples run, and say what happens."""

import re
import shlex
import shutil

import pytest

from beam_hedge._links.rules import load_rules
from pipelines.annotate import main
from tests.helpers import ROOT, rows, write
from tests.test_scholarly_formats import PUBMED


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    inputs = [ROOT / "beam_hedge/sample.jsonl", write(folder / "pubmed.xml", PUBMED)]
    main(["--input", *map(str, inputs), "--output", str(folder / "out"), "--keep_fields", "year"])
    return folder


@pytest.mark.parametrize("sql", blocks("docs/queries.md", "sql"), ids=range(5))
def test_recipes(cli, folder, sql):
    assert len(cli("query", folder / "out", sql).out.splitlines()) > 2


@pytest.mark.parametrize("page", ["docs/queries.md", "docs/python.md"])
def test_python_examples(folder, monkeypatch, capsys, page):
    monkeypatch.chdir(folder)
    for code in blocks(page, "python"):
        exec(code, {})
    assert ("doxastic" if "queries" in page else "missing_field") in capsys.readouterr().out


def test_the_tutorial(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    commands = "".join(blocks("docs/tutorial.md", "sh")).replace("\\\n", "").splitlines()
    printed = [cli(*shlex.split(command)[1:]).out for command in commands]
    assert "The fitter reckons the seal has failed" in printed[2]
    assert "[reckons:doxastic]" in printed[-1]
    assert all(row["uncertain"] for row in rows("out/notes") if "reckon" in row["text"])


def test_every_rule_is_documented():
    page, rules = (ROOT / "docs/links.md").read_text("utf-8"), load_rules()
    for rule in (*rules.anchors, *rules.spreads):
        assert f"| `{rule.name}` |" in page
        assert rule.example.replace("*", "**") in page


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[ms]*/README.md")):
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if anchor else []
            assert not anchor or anchor in map(anchor_of, headings), (page, anchor)
