"""Apply linking rules to a parsed sentence."""

from typing import NamedTuple

from beam_hedge._links.rules import DOWN, UP, Rule, Rules, Step, Test
from beam_hedge._syntax.tree import Cue, Tree

_NEXT_TOKENS = 6


class Reach(NamedTuple):
    """How a cue got to a token. It is `firm` where every rule on the way is."""

    anchor: str
    spread: str
    depth: int
    firm: bool

    @property
    def rule(self) -> str:
        return f"{self.anchor}+{self.spread}" if self.spread else self.anchor


def _passes(tests: tuple[Test, ...], tree: Tree, token: int, kind: str) -> bool:
    for test in tests:  # noqa: SIM110  A generator would double the linker's time.
        if not test(tree, token, kind):
            return False
    return True


def _take(step: Step, tree: Tree, token: int, kind: str) -> list[int]:
    direction, labels, tests = step
    if direction == DOWN:
        found = [child for child in tree.children[token] if labels is None or tree.relations[child] in labels]
    elif direction == UP:
        head = tree.heads[token]
        found = [head] if head != token and (labels is None or tree.relations[token] in labels) else []
    else:
        following = range(token + 1, min(len(tree), token + 1 + _NEXT_TOKENS))
        return [other for other in following if _passes(tests, tree, other, kind)][:1]
    return [other for other in found if _passes(tests, tree, other, kind)] if tests else found


def _follow(rule: Rule, tree: Tree, start: int, kind: str, below: set[str]) -> list[int]:
    """`below` holds the relations of the start's children, which rule most rules out at once."""
    direction, labels, _ = rule.path[0]
    if labels is not None and (labels.isdisjoint(below) if direction == DOWN else tree.relations[start] not in labels):
        return []
    if not _passes(rule.when, tree, start, kind):
        return []
    tokens = [start]
    for step in rule.path:
        tokens = [found for token in tokens for found in _take(step, tree, token, kind)]
    return tokens


def _anchors(rules: Rules, tree: Tree, cue: Cue) -> list[tuple[int, Rule]]:
    """Any word of the cue may lead out of it, as "possibility" does in "raises the possibility"."""
    found: list[tuple[int, Rule]] = []
    words = range(cue.first, cue.last + 1)
    for last_resort in (False, True):
        for start in words:
            below = {tree.relations[child] for child in tree.children[start]}
            for rule in rules.anchors:
                if rule.last_resort == last_resort:
                    found += [(to, rule) for to in _follow(rule, tree, start, cue.type, below) if to not in words]
        if any(rule.firm for _, rule in found):
            break
    return found


def reach(rules: Rules, tree: Tree, cue: Cue, only_firm: bool = False) -> dict[int, Reach]:
    """The tokens that the cue reaches. A firm way to a token beats any other; then the shortest does."""
    reached: dict[int, Reach] = {}
    waiting = [(token, Reach(rule.name, "", 0, rule.firm), rule.spreads) for token, rule in _anchors(rules, tree, cue)]
    spreads = [rule for rule in rules.spreads if rule.firm] if only_firm else rules.spreads
    for token, way, goes_on in waiting:
        if (only_firm and not way.firm) or (token in reached and reached[token].firm >= way.firm):
            continue
        reached[token] = way
        below = {tree.relations[child] for child in tree.children[token]}
        for rule in spreads if goes_on else ():
            for to in _follow(rule, tree, token, cue.type, below):
                if not cue.first <= to <= cue.last:
                    waiting.append(
                        (to, Reach(way.anchor, rule.name, way.depth + 1, way.firm and rule.firm), rule.spreads)
                    )
    return reached
