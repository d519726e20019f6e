"""Whether two subjects are one, such as "the quake in Varn" and "2024 Varn earthquake"."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from agents.depth.terms import terms_of
from agents.text.words import word_set

MIN_ENDING = 5  # letters that a word must have to match the end of a compound
_JOINED = re.compile(r"(?<=[a-z])(?=[A-Z\d])|_|['’]s\b")  # as in #OrlenLight
_WORD = re.compile(r"\w+")
_LINKING = word_set("the a an of in at on off near over and")


class Name(NamedTuple):
    words: dict[str, str]  # each word by its term, less numbers
    numbers: frozenset[str]


@lru_cache(4_096)
def name_of(subject: str, lang: str) -> Name:
    words = [word for word in _WORD.findall(_JOINED.sub(" ", subject).casefold()) if word not in _LINKING]
    terms = {term: word for word in words if not word.isdigit() for term in terms_of([word], lang)}
    return Name(terms, frozenset(filter(str.isdigit, words)))


def likeness(subject: Name, reference: Name, lead: Collection[str]) -> float:
    """0 if they name different things, and up to 1. `lead` has the terms of the reference's first lines."""
    if not subject.words or (subject.numbers and reference.numbers and subject.numbers != reference.numbers):
        return 0.0
    ours, theirs = _matched(subject.words, reference.words), _matched(reference.words, subject.words)
    extra, missing = subject.words.keys() - ours, reference.words.keys() - theirs
    if not theirs or (len(subject.words) < 2 and missing):
        return 0.0  # one word, such as "earthquake", fits too many things
    # The last word says what kind of thing it is. The rest may differ only by words of the lead.
    same_kind = next(reversed(reference.words)) in theirs
    return len(theirs) / (len(reference.words) + len(extra)) if same_kind and extra <= set(lead) else 0.0


def _matched(words: Mapping[str, str], others: Mapping[str, str]) -> set[str]:
    def compound(a: str, b: str) -> bool:
        return min(len(a), len(b)) >= MIN_ENDING and (a.endswith(b) or b.endswith(a))

    return {t for t, word in words.items() if t in others or any(compound(word, o) for o in others.values())}
