"""The stretch of a sentence that a cue hedges, by the conventions of BioScope (Vincze et al. 2008).

A scope holds its cue, and runs to the end of the phrase or clause that the cue governs. It takes in the subject
where that is the logical object or was raised: "[X is thought to bind]", "[X seems to bind]".
"""

from beam_hedge._syntax.tree import Cue, Tree

_AUXILIARY = frozenset({"aux", "auxpass", "aux:pass", "cop"})
_PASSIVE = frozenset({"auxpass", "aux:pass"})
_SUBJECT = frozenset({"nsubj", "nsubjpass", "nsubj:pass", "csubj", "csubjpass", "csubj:pass", "expl"})
_PREDICATIVE = frozenset({"acomp", "attr", "oprd"})
_OWN_AUXILIARY = frozenset({"aux"})
_COMPLEMENT = frozenset({"ccomp", "dobj", "obj"})
_MODIFIER = frozenset({"amod", "compound", "nmod"})
_CONJUNCTION = frozenset({"cc", "preconj", "cc:preconj"})
_RAISING = ("seem", "appear", "likely", "unlikely", "remain")
_NEW_CLAUSE = frozenset({"although", "though", "whereas", "while", "because", "since", "but", "yet", "as"})
_CLOSERS = {")": "(", "]": "["}
_LOOSE_ENDS = frozenset({".", ",", ";", ":", "?", "!", "(", "[", "-", "and", "but", "or"})
_POINTERS = ("fig", "table", "see", "data", "ref", "review", "suppl", "additional", "unpublished", "not", "dataset")


def _clause_start(tree: Tree, verb: int) -> int:
    """Where the subject starts. A verb that shares another's subject borrows it."""
    while (subject := tree.child(verb, _SUBJECT)) is None:
        if tree.relations[verb] not in ("xcomp", *_PREDICATIVE):
            return verb - 1 if verb and tree.words[verb - 1] in ("which", "that") else verb
        verb = tree.heads[verb]
    return tree.left_edge(subject)


def _has_dummy_subject(tree: Tree, token: int) -> bool:
    start = _clause_start(tree, token)
    return tree.words[start] == "it" and "that" in tree.words[token : token + 4]


def _alternatives(tree: Tree, cue: int) -> tuple[int, int]:
    first = tree.heads[cue]
    last = next((child for child in tree.children[first] if child > cue and tree.relations[child] == "conj"), first)
    while tree.relations[first] == "conj":
        first = tree.heads[first]
    before = [child for child in tree.children[first] if child < first]
    own = [child for child in before if tree.relations[child] in ("det", "poss", "nummod", "preconj", *_MODIFIER)]
    start = cue if tree.words[cue] == "either" else min([first, *(tree.left_edge(child) for child in own)])
    return start, tree.right_edge(last)


def _start_and_head(tree: Tree, cue: Cue) -> tuple[int, int]:
    """The scope's first token, and the token whose phrase ends it."""
    token = tree.head_of_span(cue.first, cue.last)
    relation, head, tag = tree.relations[token], tree.heads[token], tree.tags[token]
    raising = tree.words[token].startswith(_RAISING)
    if relation in _AUXILIARY or (relation == "advmod" and tree.tags[head].startswith("VB")):
        passive = tree.child(head, _PASSIVE) is not None
        return _clause_start(tree, head) if passive else cue.first, head
    if relation in ("mark", "advmod") or relation in _MODIFIER:
        while relation != "mark" and tree.relations[head] in _MODIFIER and tree.heads[head] > head:
            head = tree.heads[head]
        return min(cue.first, head) if relation != "mark" else cue.first, head
    if relation in _PREDICATIVE and tag.startswith(("JJ", "RB", "VBN")):
        return cue.first if _has_dummy_subject(tree, token) else _clause_start(tree, token), head
    raised = raising and tree.child(token, _COMPLEMENT) is None
    if (raised or tree.child(token, _PASSIVE) is not None) and not _has_dummy_subject(tree, token):
        return _clause_start(tree, token), token
    return cue.first, token


def _end_of_phrase(tree: Tree, head: int, after: int) -> int:
    """The phrase's last token, short of any clause with a claim of its own that follows `after`."""
    for child in tree.children[head]:
        if child > after and tree.relations[child] == "conj":
            start = tree.left_edge(child)
            own_subject = tree.child(child, _SUBJECT) is not None
            own_verb = tree.child(child, _OWN_AUXILIARY) is not None or (head == after and tree.tags[child][:2] == "VB")
            if (own_subject or own_verb) and "or" not in tree.words[start - 1 : start]:
                return start - 1
    return tree.right_edge(head)


def _cut_at_breaks(tree: Tree, after: int, last: int, first: int) -> int:
    """Stop at a semicolon, at ", whereas", and where a bracket that opened before the scope closes."""
    depth = sum((word in "([") - (word in ")]") for word in tree.words[first : after + 1] if len(word) == 1)
    for token in range(after + 1, last + 1):
        word = tree.words[token]
        depth += (word in ("(", "[")) - (word in _CLOSERS)
        following = tree.words[token + 1] if token < last else ""
        if depth < 0 or (depth == 0 and (word == ";" or (word == "," and following in _NEW_CLAUSE))):
            return token - 1
    return last


def _start_after_semicolon(tree: Tree, first: int, before: int) -> int:
    """A parser may take the clause before a semicolon for part of the subject."""
    depth = 0
    for token in range(before - 1, first - 1, -1):
        depth += (tree.words[token] in _CLOSERS) - (tree.words[token] in ("(", "["))
        if depth == 0 and tree.words[token] == ";":
            return token + 1
    return first


def _without_citations(tree: Tree, after: int, last: int) -> int:
    words = tree.words
    while last > after:
        if words[last] in _LOOSE_ENDS:
            last -= 1
            continue
        opener = _CLOSERS.get(words[last])
        start = next((token for token in range(last - 1, after, -1) if words[token] == opener), None)
        if start is None:
            break
        inside = words[start + 1 : last]
        dated = any(word[:4].isdigit() and word[:2] in ("19", "20") for word in inside)
        if not (dated or not any(map(str.isalpha, inside)) or (inside and inside[0].startswith(_POINTERS))):
            break
        last = start - 1
    return last


def scope(tree: Tree, cue: Cue) -> tuple[int, int]:
    """The scope's first and last token."""
    if tree.relations[cue.first] in _CONJUNCTION and tree.words[cue.last] in ("or", "either"):
        first, last = _alternatives(tree, cue.first)
    else:
        first, head = _start_and_head(tree, cue)
        last = _end_of_phrase(tree, head, cue.last)
        if last <= cue.last and first >= cue.first:  # A cue that governs nothing is a sign of a wrong parse.
            last = len(tree) - 1
    first, last = _start_after_semicolon(tree, min(first, cue.first), cue.first), max(last, cue.last)
    return first, _without_citations(tree, cue.last, _cut_at_breaks(tree, cue.last, last, first))
