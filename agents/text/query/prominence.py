"""Finds where a matching document names a query's subject, and how much it is about it."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from agents.core.watches import ABOUT, TITLE, Mention, Node
from agents.text.query.actors import name_id, short_id
from agents.text.query.fields import LABELS, DocumentFields

LEAD = (0.3, 0.24, 0.18)  # what a first mention adds in each of the opening sentences
ENOUGH_SHARE, ENOUGH_SENTENCES = 0.25, 10  # either makes a document about the subject


class Subject(NamedTuple):
    """One thing that a query asks for: any of some leaves, and the mentions of the actor whom they name."""

    leaves: list[Node]
    actor: list[Mention]


def prominence(tree: Node, text: DocumentFields) -> tuple[float, list[Mention]]:
    """With the mentions in order."""
    score, subject = prominence_and_subject(tree, text)
    return score, apart(chain(subject.actor, *map(text.mentions, subject.leaves)))


def prominence_and_subject(tree: Node, text: DocumentFields) -> tuple[float, Subject]:
    """From 0.01 to 1. A query such as source:NAME has an empty subject, and scores 1."""
    subjects = _subjects(tree, text)
    return round(_mean_score(subjects, text), 2), _joined(subjects)


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In order, with those that overlap joined."""
    kept: list[Mention] = []
    for mention in sorted(mentions):
        if kept and kept[-1].sentence == mention.sentence and mention.start < kept[-1].end:
            kept[-1] = Mention(mention.sentence, kept[-1].start, max(kept[-1].end, mention.end))
        else:
            kept.append(mention)
    return kept


def _subjects(node: Node, text: DocumentFields) -> list[Subject]:
    """Each thing that a true part of a query asks for."""
    if node.kind in ("not", *LABELS):
        return []
    if not node.parts:
        return [Subject([node], _of_actor([node], text))]
    if node.kind == "or":
        choices = [_subjects(part, text) for part in node.parts if text.has(part)]
        if all(len(choice) == 1 for choice in choices):
            return [_joined([subject for [subject] in choices])]
        return max(choices, key=lambda choice: _mean_score(choice, text))
    # In `Acme AND (lawsuit OR fine)`, the subject is Acme, and the rest only narrows the search.
    parts = [part for part in node.parts if _is_name(part)] or node.parts
    if actor := _of_actor(parts, text):  # a name that was typed without quotes
        return [Subject([], actor)]
    return [subject for part in parts for subject in _subjects(part, text)]


def _joined(subjects: list[Subject]) -> Subject:
    return Subject(
        [leaf for each in subjects for leaf in each.leaves], [m for each in subjects for m in each.actor]
    )


def _is_name(node: Node) -> bool:
    if node.parts:
        return node.kind != "not" and (all if node.kind == "or" else any)(map(_is_name, node.parts))
    return node.kind == "entity" or (node.kind not in LABELS and not node.words[0].islower())


def _of_actor(leaves: list[Node], text: DocumentFields) -> list[Mention]:
    """If the words are an actor's name, its other mentions count too: a surname, or "the senator"."""
    if any(leaf.parts or leaf.kind in ("entity", *LABELS) for leaf in leaves):
        return []
    words = (word for leaf in leaves for word in (leaf.words[:1] if leaf.kind == "word" else leaf.words))
    id = name_id(" ".join(words))
    return [*text.actors.get(id, ()), *text.actors.get(short_id(id), ())]


def _mean_score(subjects: list[Subject], text: DocumentFields) -> float:
    return fmean([_score(subject, text) for subject in subjects]) if subjects else 1.0


def _score(subject: Subject, text: DocumentFields) -> float:
    sentences = {mention.sentence for mention in subject.actor}.union(
        *map(text.sentences_with, subject.leaves)
    )
    titled = text.document.title is not None
    body, length = sentences - {TITLE}, len(text.indexes) - titled
    first = bisect_left(text.indexes, min(body)) - titled if body else len(LEAD)
    share = max(len(body) / (length + 1) / ENOUGH_SHARE, len(body) / ENOUGH_SENTENCES)
    score = ABOUT * ((TITLE in sentences) + share) + (LEAD[first] if first < len(LEAD) else 0)
    return min(1.0, max(0.01, score))
