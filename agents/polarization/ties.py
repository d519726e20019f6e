"""Signs of alliance that are not attitudes: being named in one list, or as one of a group."""

from collections.abc import Iterator
from itertools import combinations

from agents.polarization.mentions import Mention
from agents.polarization.records import Named, Tie
from agents.polarization.syntax import Tree

LISTED, MEMBER = 0.4, 0.8
MAX_LISTED = 8
_BODIES = ("group", "organization", "religion")
_MODIFIERS = ("compound", "amod", "nmod")


def ties(tree: Tree, mentions: list[Mention], entities: list[Named]) -> Iterator[Tie]:
    """Among the mentions of one sentence."""
    named = [mention for mention in mentions if not mention.pronoun]
    lists: dict[tuple[int, str], list[Mention]] = {}
    for mention in named:
        kind = entities[mention.entity].type
        if kind in ("person", "organization", ""):
            lists.setdefault((_first_in_list(tree, mention.head), kind), []).append(mention)
        if kind in _BODIES or kind == "place":
            for person in named:
                if entities[person.entity].type == "person" and _belongs(tree, person, mention, kind):
                    yield Tie(person.entity, mention.entity, MEMBER, mention.sentence)
    for (first, _), listed in lists.items():
        if len(listed) > 1 and not _set_against_each_other(tree, first):
            for a, b in combinations(listed[:MAX_LISTED], 2):
                if "conj" in (tree.deps[a.head], tree.deps[b.head]):
                    yield Tie(a.entity, b.entity, LISTED, a.sentence)


def _first_in_list(tree: Tree, token: int) -> int:
    return next((i for i in tree.chain(token) if tree.deps[i] not in ("conj", "appos")), token)


def _set_against_each_other(tree: Tree, first: int) -> bool:
    """As in "a debate between Ruiz and Okafor" and "Ruiz and Okafor clashed"."""
    head = tree.heads[first]
    cue = tree.cues.get(head)
    return tree.lemmas[head] in ("between", "pit") or (cue is not None and cue.kind == "conflict")


def _belongs(tree: Tree, person: Mention, body: Mention, kind: str) -> bool:
    """As in "Green senator Ana Ruiz", "Ruiz, a Green" and "Ruiz, the head of the union"."""
    if kind == "place":  # only a country's officials stand for it: "Greek minister Ana Ruiz"
        return tree.deps[body.head] == "amod" and person.head in tree.chain(body.head)[1:3]
    role = body.head
    if tree.deps[role] == "pobj" and tree.lemmas[tree.heads[role]] == "of":
        role = tree.heads[tree.heads[role]]
        if role == person.head:
            return kind == "organization"
    for token in tree.chain(role)[:4]:
        if token != body.head and token in tree.cues:  # "Green critic Ana Ruiz"
            return False
        if token == person.head:
            return True
        if tree.deps[token] == "appos":
            return tree.heads[token] == person.head
        if tree.deps[person.head] == "appos" and tree.heads[person.head] == token:
            return True
        if tree.deps[token] not in (*_MODIFIERS, "poss"):
            break
    return False
