"""Which cells each experiment has."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from beam_hedge._experiments.cells import Cell

PUBLISHED: dict[str, Any] = json.loads(Path(__file__).with_name("published.json").read_text("utf-8"))
PAIRS = [tuple(pair.split(" from ")) for pair in PUBLISHED["binary"]]
WINDOW_PAIRS = [("bmc", "fly+hbc"), ("fly", "bmc+hbc")]
CURVE_PAIRS = [("news", "wiki"), ("papers", "wiki")]
CURVE_SIZES = (100, 300, 1000, 2000)
FIELD_SIZES = (100, 300, 1000)
SETTINGS = ("cross", "target", "da_all", "da_cue")
SETTING_NAMES = {setting: setting.upper().replace("_", "/") for setting in SETTINGS}
FIELD_SETTINGS = {
    "base": "the base alone",
    "target": "the labels alone",
    "da_all": "DA/ALL",
    "adapted": "--base, random sentences",
    "chosen": "--base, chosen sentences",
}
_FOR_SENTENCES = {"learner": "maxent", "favour_sentences": True, "l2": 2, "least_count": 2, "data": "wiki"}
CONLL_SYSTEMS: dict[str, dict[str, Any]] = {
    "dictionary": {"learner": "dictionary"},
    "MaxEnt": {"learner": "maxent", "features": "paper"},
    "CRF": {"features": "paper"},
    "CRF, default features": {"features": "fast"},
    "CRF, default features, adapted to full papers": {"features": "fast", "adapt_to": "full_papers", "data": "bio"},
    "MaxEnt, favouring sentences": {**_FOR_SENTENCES, "features": "paper"},
    "MaxEnt, default features, favouring sentences (`weasel`)": _FOR_SENTENCES,
}


def _folded(cell: Cell, folds: int) -> Iterator[Cell]:
    """CROSS is one fit, and TARGET is the same whatever the source."""
    cell = {**cell, "source": cell["target"]} if cell["setting"] == "target" else cell
    return ({**cell, "folds": folds, "fold": fold} for fold in range(1 if cell["setting"] == "cross" else folds))


def _pairs(folds: int, quick: bool) -> Iterator[Cell]:
    for target, source in WINDOW_PAIRS if quick else PAIRS:
        pair = {"kind": "pair", "target": target, "source": source, "all_tokens": False}
        for setting, binary in itertools.product(SETTINGS, (True, False)):
            yield from _folded({**pair, "features": "paper", "setting": setting, "binary": binary}, folds)
        adapted = {**pair, "setting": "da_cue", "binary": True}
        yield from _folded({**adapted, "features": "fast"}, folds)
        if (target, source) in WINDOW_PAIRS:
            yield from _folded({**adapted, "features": "paper", "all_tokens": True}, folds)


def _curves(folds: int, quick: bool) -> Iterator[Cell]:
    for (target, source), setting in itertools.product(CURVE_PAIRS, SETTINGS[:3]):
        for size in (0,) if setting == "cross" else CURVE_SIZES[: 1 if quick else None]:
            curve = {"kind": "curve", "target": target, "source": source, "features": "paper", "binary": False}
            yield from _folded({**curve, "setting": setting, "size": size}, folds)


def _conll(folds: int, quick: bool) -> Iterator[Cell]:
    for data, (system, settings) in itertools.product(("bio", "wiki"), CONLL_SYSTEMS.items()):
        if settings.get("data", data) == data:
            yield {"kind": "conll", "system": system, **settings, "data": data}


def _li(folds: int, quick: bool) -> Iterator[Cell]:
    for data, training in itertools.product(("bio", "wiki"), ("closed", "cross")):
        cell = {"kind": "li", "data": data, "training": training}
        for name in PUBLISHED["li"]:
            if name.startswith(f"{data}, {training}, naive Bayes "):
                system = name.split(", ", 2)[2]
                yield {
                    **cell,
                    "system": system,
                    "learner": "naive_bayes",
                    "smoothing": json.loads(system.split()[-1].replace("(", "[").replace(")", "]")),
                }
        for number in range(1, 3 if quick else 6):
            yield {**cell, "system": f"MLE round {number}", "learner": "hmm", "round": number}
        yield {**cell, "system": "MLE stopped on development data", "learner": "hmm", "hmm_training": "mle"}
        yield {**cell, "system": "EM", "learner": "hmm", "hmm_training": "em"}
        yield {**cell, "system": "EM, one round", "learner": "hmm", "hmm_training": "em", "em_rounds": 1}


def _new_field(folds: int, quick: bool) -> Iterator[Cell]:
    folds = min(folds, 5)
    for setting, fold in itertools.product(FIELD_SETTINGS, range(folds)):
        for size in (0,) if setting == "base" else FIELD_SIZES[: 1 if quick else None]:
            yield {"kind": "new_field", "setting": setting, "size": size, "folds": folds, "fold": fold}


EXPERIMENTS = {
    "statistics": lambda folds, quick: iter([{"kind": "statistics"}, {"kind": "chunking"}]),
    "conll": _conll,
    "li": _li,
    "pairs": _pairs,
    "curves": _curves,
    "new_field": _new_field,
}


def iterations(quick: bool) -> int:
    return 10 if quick else 100


def cells(experiments: tuple[str, ...], quick: bool) -> list[Cell]:
    listed = (cell for name in experiments for cell in EXPERIMENTS[name](2 if quick else 10, quick))
    return list(
        {json.dumps(cell, sort_keys=True): {**cell, "iterations": iterations(quick)} for cell in listed}.values()
    )
