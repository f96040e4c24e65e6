"""The taggers that a model folder needs, as independent jobs, and the folder made from their results."""

import dataclasses
import functools
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beam_hedge._arrays import Array
from beam_hedge._corpora.corpus import Corpus, build_corpus, document_folds
from beam_hedge._corpora.records import GENERAL, Labelled
from beam_hedge._cues import recipe as recipes
from beam_hedge._cues.adaptation import adapt
from beam_hedge._cues.domains import AUTO, Profiles
from beam_hedge._cues.linear import LinearTagger
from beam_hedge._cues.model import Model, pack
from beam_hedge._cues.recipe import Recipe, Tagger
from beam_hedge._cues.scoring import Tally, scores
from beam_hedge._errors import UsageError
from beam_hedge._text.tokens import tokenize

_FOLDS = 5
_MOST_DOMAINS = 20
_FINAL = -1


class Job(NamedTuple):
    """The tagger for a domain. With a fold, it is trained without that fold and only scored."""

    domain: str
    fold: int = _FINAL


@dataclasses.dataclass
class Training:
    """`excluded` documents are never learned from. `scored` ones are left out only of the taggers that are scored."""

    records: Sequence[Labelled]
    recipe: Recipe
    target: str | None = None
    excluded: frozenset[str] = frozenset()
    scored: frozenset[str] = frozenset()
    unlabelled: Sequence[str] = ()
    base: Model | None = None
    base_domain: str = GENERAL

    def __reduce__(self) -> tuple[Any, ...]:
        return Training, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @functools.cached_property
    def _everything(self) -> Corpus:
        return build_corpus(self.records)

    @functools.cached_property
    def corpus(self) -> Corpus:
        return self._everything.select(~self._everything.in_documents(self.excluded))

    @functools.cached_property
    def typed(self) -> bool:
        typed = recipes.is_typed(self.corpus, self.recipe)
        if self.base and self.base.typed and not typed:
            raise UsageError(f"The cues of {self.base.name} have types, so yours need them too.")
        return self.base.typed if self.base else typed

    @functools.cached_property
    def _folds(self) -> Array:
        """Each sentence's fold for scoring, or -1."""
        if self.scored:
            return self.corpus.in_documents(self.scored).astype(int) - 1
        folds = document_folds(self.corpus, _FOLDS)
        return folds if self.base else np.where(folds == _FOLDS // 2, 0, -1)

    @functools.cached_property
    def digest(self) -> str:
        given = (self.records, self.recipe, self.target, sorted(self.excluded), sorted(self.scored), self.unlabelled)
        return hashlib.sha256(repr((given, self.base and self.base.checksum, self.base_domain)).encode()).hexdigest()[
            :16
        ]

    @property
    def domains(self) -> list[str]:
        return sorted(set(self.corpus.domains.tolist()))

    def check(self) -> None:
        for ids in (self.excluded, self.scored):
            if ids and not self._everything.in_documents(ids).any():
                raise UsageError(f"None of the listed documents, such as {min(ids)!r}, is in the corpora.")
        if not (self.corpus.uncertain if self.recipe.learner == "naive_bayes" else self.corpus.labels).any():
            raise UsageError("The corpora mark no cue. Label some, or use --learner naive_bayes for sentence labels.")
        if self.target and self.target not in self.domains:
            raise UsageError(f"No record has the domain {self.target!r}. They have: {', '.join(self.domains)}.")
        if AUTO in self.domains or (len(self.domains) > _MOST_DOMAINS and len(self.trained_domains()) > 1):
            raise UsageError(f"A model can have {_MOST_DOMAINS} domains, none named {AUTO}. Merge or rename them.")
        if self.base:
            self.base.check_domain(self.base_domain)
            if self.base.manifest["learner"] != "crf" or self.base_domain == AUTO:
                raise UsageError("--base needs a CRF, and one of its own domains.")
        _ = self.typed

    def trained_domains(self) -> list[str]:
        adapts = self.recipe.is_linear and self.recipe.adaptation != "none" and len(self.domains) > 1 and not self.base
        if self.target and adapts:
            return [self.target]
        return [GENERAL, *(domain for domain in self.domains if adapts and domain != GENERAL)]

    def jobs(self) -> list[Job]:
        learnable = self.corpus.uncertain & self.corpus.cues_known
        folds = [fold for fold in np.unique(self._folds).tolist() if fold >= 0 and learnable[self._folds != fold].any()]
        held_out = [] if self.excluded and not self.scored and not self.base else folds
        return [Job(domain, fold) for fold in (_FINAL, *held_out) for domain in self.trained_domains()]

    def learned_from(self, job: Job) -> Corpus:
        return self.corpus if job.fold == _FINAL else self.corpus.select(self._folds != job.fold)

    def scored_on(self, job: Job) -> Corpus:
        if job.fold != _FINAL:
            return self.corpus.select(self._folds == job.fold)
        return self._everything.select(
            self._everything.in_documents(frozenset() if self.scored or self.base else self.excluded)
        )


def extract_features(job: Job, training: Training) -> tuple[Job, Any]:
    """Only the linear learners have features to speak of."""
    if not training.recipe.is_linear or training.base:
        return job, None
    return job, recipes.training_instances(training.learned_from(job), training.recipe, job.domain)


def fit(extracted: tuple[Job, Any], training: Training) -> tuple[Job, Tagger]:
    (job, features), recipe = extracted, training.recipe
    corpus = training.learned_from(job)
    if training.base:
        base = training.base.tagger(training.base_domain)
        assert isinstance(base, LinearTagger)
        return job, adapt(base, recipes.with_labels(corpus, training.typed))
    if features:
        bonus = recipes.best_cue_bonus(corpus, recipe, job.domain)
        return job, recipes.with_cue_bonus(recipes.fit_linear(*features, recipe), bonus)
    return job, recipes.fit(corpus, recipe, unlabelled=tokenize(training.unlabelled) if training.unlabelled else None)


def score_and_pack(fitted: tuple[Job, Tagger], training: Training) -> bytes:
    """A line of JSON with the counts for each domain that was scored, then the tagger's arrays."""
    (job, tagger), tallies = fitted, {}
    test = training.scored_on(job)
    for domain in set(test.domains.tolist()):
        if job.domain in (GENERAL, domain):
            tallies[domain] = recipes.check(tagger, test.select(test.domains == domain), training.typed)
    return json.dumps(tallies).encode() + b"\n" + (pack(tagger.arrays()) if job.fold == _FINAL else b"")


def _held_out_scores(training: Training, tallies: Mapping[Job, dict[str, Tally]]) -> dict[str, Any]:
    rows: dict[str, Tally] = {}
    for job, by_domain in tallies.items():
        for domain, counts in sorted(by_domain.items()):
            names = (
                ["after"] if training.base else [GENERAL] if job.domain == GENERAL else [domain, "each domain's own"]
            )
            for name in names:
                rows.setdefault(name, Counter()).update(counts)
        if training.base and job.fold != _FINAL:
            before = recipes.check(training.base.tagger(training.base_domain), training.scored_on(job), training.typed)
            rows.setdefault("before", Counter()).update(before)
    order = sorted(rows, key=lambda name: (name not in ("before", GENERAL), name == "each domain's own", name))
    return {name: scores(rows[name]) for name in order}


def _scoring_method(training: Training) -> str:
    if training.scored or (training.excluded and not training.base):
        return "on the listed documents, by taggers that never saw them"
    return f"{_FOLDS}-fold cross-validation by document" if training.base else "on a fifth of the documents, held out"


def assemble(training: Training, results: Mapping[Job, bytes], corpus_names: Sequence[str]) -> Model:
    tallies = {job: json.loads(result.partition(b"\n")[0]) for job, result in results.items()}
    taggers = {job.domain: result.partition(b"\n")[2] for job, result in results.items() if job.fold == _FINAL}
    main, corpus, base = taggers[training.trained_domains()[0]], training.corpus, training.base
    profiles = base.profiles.updated(Profiles.of(corpus)) if base else Profiles.of(corpus)
    inherited = {domain: base.files[name] for domain, name in base.manifest["domains"].items()} if base else {}
    served = dict.fromkeys(
        [GENERAL, training.base_domain, *([training.target] if training.target else training.domains)], main
    )
    recipe = training.recipe
    description = {
        "learner": recipe.learner,
        "features": base.manifest["features"] if base else recipe.features,
        "typed": training.typed,
        "recipe": {"base": base.label, "base_domain": training.base_domain} if base else dataclasses.asdict(recipe),
        "training_data": {
            "corpora": list(corpus_names),
            "sentences": dict(sorted(Counter(corpus.domains.tolist()).items())),
            "cues": sum(len(corpus.records[record].cues) for record in np.unique(corpus.record_of)),
        },
        "scoring": _scoring_method(training),
        "scores": _held_out_scores(training, tallies),
    }
    return Model.of(description, inherited | served | taggers, pack(dataclasses.asdict(profiles)))
