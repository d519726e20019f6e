"""Links that are not attitudes: being named in one list, or as part of a group or a staff."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from agents.polarization.english import STAFF
from agents.polarization.records import LISTED, Tie
from agents.polarization.syntax import Tree
from agents.text.mentions import Mention, Named

# A party or a leader says more about a person's side than a parliament or an employer does.
BELONGING = {"group": 0.8, "person": 0.8, "place": 0.6, "organization": 0.4, "religion": 0.4}
MAX_LISTED = 10
MAX_GAP = 14  # tokens between two names in a list
_BREAKS = ("VERB", "AUX", "SCONJ", "ADP", "PRON")
_ACTORS = ("person", "organization", "group", "")
_MODIFIERS = ("compound", "amod", "nmod", "poss")


def ties(tree: Tree, mentions: list[Mention], entities: list[Named]) -> Iterator[Tie]:
    """The ties among the mentions of one sentence."""
    people = [m for m in mentions if entities[m.entity].type == "person" and not m.pronoun]
    lists: dict[int, list[Mention]] = {}
    for mention in mentions:
        kind = entities[mention.entity].type
        if kind in _ACTORS and (first := _first_in_list(tree, mention.head, kind)) is not None:
            lists.setdefault(first, []).append(mention)
        for person in people if kind in BELONGING else ():
            if person is not mention and _belongs(tree, person.head, mention.head, kind):
                yield Tie(person.entity, mention.entity, BELONGING[kind], mention.sentence, member=True)
    for listed in _runs(tree, people) if len(people) > 1 else ():
        for a, b in combinations(listed[:MAX_LISTED], 2):
            yield Tie(a.entity, b.entity, LISTED, a.sentence)
    for first, listed in lists.items():
        if len(listed) > 1 and not _set_against_each_other(tree, first):
            for a, b in combinations(listed[:MAX_LISTED], 2):
                # Parties are listed to say "both sides".
                both_groups = entities[a.entity].type == entities[b.entity].type == "group"
                path = None if both_groups else tree.path(a.head, b.head)
                if path and any(tree.deps[i] == "conj" for i in (*path.up, *path.down)):
                    yield Tie(a.entity, b.entity, LISTED, a.sentence)


def _runs(tree: Tree, people: list[Mention]) -> Iterator[list[Mention]]:
    """Lists of people by their words alone, since titles and asides often mislead the parser."""
    run = people[:1]
    for before, person in pairwise(people):
        gap = range(before.end, person.start)
        words = tree.lemmas[before.end : person.start]
        listed = 0 < len(gap) <= MAX_GAP and words[0] in (",", "(", "and", "of")
        if not listed or any(tree.pos[i] in _BREAKS and tree.lemmas[i] != "of" for i in gap):
            run = []
        run.append(person)
        if len(run) > 1 and "and" in words:
            new_clause = tree.deps[person.head] == "nsubj" and tree.deps[run[0].head] in ("dobj", "pobj")
            if not new_clause and not _set_against_each_other(tree, run[0].head):
                yield run
            run = [person]


def _first_in_list(tree: Tree, token: int, kind: str) -> int | None:
    chain = tree.chain(token)
    if kind == "group" and tree.deps[token] == "amod" and tree.pos[tree.heads[token]] == "NOUN":
        chain = chain[1:]  # "Ruiz and her Green allies"
    for i in chain:
        if tree.deps[i] not in ("conj", "appos"):
            return i
    return None


def _set_against_each_other(tree: Tree, first: int) -> bool:
    """As in "a debate between Ruiz and Okafor" and "Ruiz and Okafor clashed"."""
    head = tree.heads[first]
    cue = tree.cues.get(head)
    return tree.lemmas[head] in ("between", "pit") or (cue is not None and cue.kind == "conflict")


def _belongs(tree: Tree, person: int, body: int, kind: str) -> bool:
    """As in "Green senator Ana Ruiz", "Ruiz, a Green", "Ruiz, head of the union" and "Ruiz's aide Okafor"."""
    deps, heads = tree.deps, tree.heads
    if kind == "place":  # only a country's officials stand for it: "Greek minister Ana Ruiz"
        return deps[body] == "amod" and person in tree.chain(body)[1:3]
    role = body
    if deps[role] == "pobj" and tree.lemmas[heads[role]] in ("of", "to", "for"):
        role = heads[heads[role]]
        if role == person:
            return kind == "organization"
    serves = kind != "person" or (body + 1 < person and tree.lemmas[body + 1] in STAFF)
    for token in tree.chain(role)[:4]:
        cue = tree.cues.get(token)
        if cue and cue.polarity < 0:  # "Green critic Ana Ruiz"
            return False
        serves = serves or tree.lemmas[token] in STAFF
        if token == person or (deps[person] == "appos" and heads[person] == token):
            return serves
        if deps[token] == "appos":
            return serves and heads[token] == person
        if deps[token] not in _MODIFIERS:
            break
    return False
