"""Link the cues of a parsed sentence to events."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beam_hedge._links.reach import Reach, reach
from beam_hedge._links.rules import Rules
from beam_hedge._links.scorer import Scorer, pair_features
from beam_hedge._syntax.tree import Cue, Tree

SCORER_RULE = "scorer"
_MOST_PAIRS = 2500
_PREDICATIVE = frozenset({"acomp", "attr"})
_CONTENT_TAGS = ("VB", "NN", "JJ")


class Verdict(NamedTuple):
    """`links` pairs the index of a cue with a rule. The event is uncertain where it has any."""

    score: float
    links: list[tuple[int, str]]


class Pair(NamedTuple):
    event: int
    cue: int
    way: Reach | None
    features: list[str]

    @property
    def is_plain(self) -> bool:
        """The scorer learned from narrow biomedical labels, so it may not overrule what grammar settles."""
        return self.way is not None and self.way.firm


def _ways(rules: Rules, tree: Tree, cues: Sequence[Cue], events: Sequence[tuple[int, int]]) -> Iterator[Pair]:
    heads = [tree.head_of_span(*span) for span in events]
    for cue_index, cue in enumerate(cues):
        reached = reach(rules, tree, cue)
        for index, (first, last) in enumerate(events):
            way = reached.get(heads[index])
            if way is None and first <= cue.first <= last:  # The event's span holds the cue, as in "may bind".
                way = next((reached[token] for token in range(first, last + 1) if token in reached), None)
            yield Pair(index, cue_index, way, [])


def pairs(rules: Rules, tree: Tree, cues: Sequence[Cue], events: Sequence[tuple[int, int]]) -> Iterator[Pair]:
    """Each cue with each event, given as its first and last token."""
    heads = [tree.head_of_span(*span) for span in events]
    distinct = set(heads)
    for pair in _ways(rules, tree, cues, events):
        yield pair._replace(features=pair_features(tree, cues[pair.cue], heads[pair.event], pair.way, distinct))


def pair_score(scorer: Scorer, pair: Pair) -> float:
    """0.5 or more where the pair is linked."""
    score = scorer.score(pair.features)
    return max(score, 0.5) if pair.is_plain else score


@dataclasses.dataclass
class Linker:
    rules: Rules
    scorer: Scorer | None

    def judge(self, tree: Tree, cues: Sequence[Cue], events: Sequence[tuple[int, int]]) -> list[Verdict]:
        """A verdict on each of the user's events. Without a scorer, a link has its cue's score."""
        scorer = self.scorer if len(cues) * len(events) <= _MOST_PAIRS else None  # More is a table, not prose.
        scores = [0.0] * len(events)
        links: list[list[tuple[int, str]]] = [[] for _ in events]
        for pair in (pairs if scorer else _ways)(self.rules, tree, cues, events):
            score = pair_score(scorer, pair) if scorer else cues[pair.cue].score * pair.is_plain
            scores[pair.event] = max(scores[pair.event], score)
            if score >= 0.5 if scorer else pair.is_plain:
                links[pair.event].append((pair.cue, pair.way.rule if pair.way else SCORER_RULE))
        return list(map(Verdict, scores, links))

    def predicates(self, tree: Tree, cues: Sequence[Cue]) -> list[tuple[int, Verdict]]:
        """The tokens that firm rules reach, in order. In "may be old" that is "old", not "be"."""
        in_cues = {token for cue in cues for token in range(cue.first, cue.last + 1)}
        links: dict[int, list[tuple[int, str]]] = {}
        for index, cue in enumerate(cues):
            reached = reach(self.rules, tree, cue, only_firm=True)
            for token, way in reached.items():
                content = tree.tags[token].startswith(_CONTENT_TAGS) and tree.relations[token] not in ("aux", "auxpass")
                if content and token not in in_cues and tree.child(token, _PREDICATIVE) not in reached:
                    links.setdefault(token, []).append((index, way.rule))
        return [(token, Verdict(max(cues[i].score for i, _ in links[token]), links[token])) for token in sorted(links)]
