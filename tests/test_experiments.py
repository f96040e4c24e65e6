import json
import lzma

from lxml import etree

from tests.helpers import labelled_sentences, write

LABELS = {
    "epistemic": "modal_possible_",
    "doxastic": "doxastic",
    "investigation": "investigation",
    "condition": "condition",
}


def corpus_xml(kinds, seed, typed=False):
    root = etree.Element("Annotation")
    for number, kind in enumerate(kinds * 5):
        document = etree.SubElement(root, "Document", type=kind)
        etree.SubElement(document, "DocID").text = f"{seed}-{number}"
        for record in labelled_sentences(12, seed=100 * seed + number):
            text = record["text"]
            for cue in reversed(record["cues"]):
                label = f' type="speculation_{LABELS[cue["type"]]}"' if typed else ""
                text = (
                    f"{text[: cue['start']]}<ccue{label}>{text[cue['start'] : cue['end']]}</ccue>{text[cue['end'] :]}"
                )
            document.append(etree.fromstring(f"<sentence>{text}</sentence>"))
    return etree.tostring(root)


def test_the_quick_grid_runs_and_resumes(cli, tmp_path):
    article, data = ["Biological_full_article"], tmp_path / "data"
    files = {
        "szeged/bio_bmc": article, "szeged/bio_fly": article, "szeged/bio_hbc": [*article, "Biological_abstract"],
        "szeged/wiki": ["Wikipedia"], "szeged/factbank": ["unknown"],
        "bioscope/abstracts": ["Biological_abstract"], "bioscope/full_papers": article, "conll2010/bio_eval": article,
        **{f"conll2010/wiki_{name}": ["Wikipedia"] for name in ("train_cues", "train_sentences", "eval")},
    }  # fmt: skip
    for seed, (name, kinds) in enumerate(files.items()):
        write(data / f"{name}.xml", corpus_xml(kinds, seed, typed=name.startswith("szeged")))
    write(
        data / "treebanks/conll2000_test.txt.xz", lzma.compress(b"The DT B-NP\ndog NN I-NP\nbarked VBD B-VP\n. . O\n\n")
    )
    flags = ("experiments", "--data", data, "--output", tmp_path / "out", "--quick")
    cli(*flags)
    results = [json.loads(line) for line in (tmp_path / "out/results.jsonl").read_text().splitlines()]
    adapted = [row["result"] for row in results if row["kind"] == "pair" and row["setting"] == "da_all"]
    assert len(adapted) == 4
    assert all(counts["cue/right"] > 0.8 * counts["cue/gold"] for counts in adapted)
    tables = (tmp_path / "out/tables.md").read_text()
    assert all(f"(Table {number})" in tables for number in range(2, 9))
    assert (tmp_path / "out/learning_curves.png").read_bytes().startswith(b"\x89PNG")
    cached = {path: path.stat().st_mtime_ns for path in (tmp_path / "out/cache").rglob("*")}
    cli(*flags)
    assert cached == {path: path.stat().st_mtime_ns for path in (tmp_path / "out/cache").rglob("*")}
