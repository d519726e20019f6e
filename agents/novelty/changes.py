"""Finds what word counts miss: a changed figure, a denial of what was said, and a turning point."""

from collections.abc import Iterable
from functools import reduce
from math import sqrt
from operator import and_
from typing import Literal

from agents.novelty import english
from agents.novelty.claims import MAX_WORDS, Claim, denial_key, turn_key, unit_key
from agents.novelty.memory import Memory, best_match
from agents.novelty.records import UNASSERTED
from agents.text.figures import DURATIONS, TOLLS, Figure

Change = Literal["figure", "denial", "turn"]
SAME_MATTER = 0.55  # the cosine of a sentence with the one that it revises
SETTLED = 2  # with more values than this about, sources disagree or count different things
_UNASSERTED = denial_key("")
_SLACK = 4  # other stems that may stand among those of one statement
_RECENT = 20  # sentences


def change_in(
    claim: Claim, new_figures: list[Figure], memory: Memory, planes: list[int], earlier: int, nearest: int
) -> Change | None:
    """`planes` is the `count_matches` of the claim's stems, and `earlier` the bit set of other articles."""
    if new_figures and any(_revises(claim, figure, memory, planes, earlier) for figure in new_figures):
        return "figure"
    unasserted = memory.masks.get(_UNASSERTED, 0)
    if claim.denied:
        affirmed = _holding(claim.denied, memory) & earlier & ~unasserted
        if affirmed and not _holding(map(denial_key, claim.denied[:2]), memory):
            stated = memory.sentences[best_match(planes, affirmed)[1]].split()
            return "denial" if contradicts(claim.denied, claim.stems, stated) else None
    elif nearest >= 0 and (unasserted & earlier) >> nearest & 1 and not claim.shape.traits & UNASSERTED:
        # The reverse: it states what has so far only been denied.
        keys = memory.sentences[nearest].split()
        denied = [key.removeprefix(_UNASSERTED) for key in keys if key.startswith(_UNASSERTED)][:-1]
        stems = [key for key in keys if key == key.lower()]
        if contradicts(denied, stems, claim.stems) and not _holding(denied, memory) & ~unasserted:
            return "denial"
    shape = claim.shape
    return "turn" if shape.main_turn and earlier and not memory.knows(turn_key(shape.turns[0])) else None


def contradicts(denied: list[str], denial: list[str], stated: list[str]) -> bool:
    """Whether a sentence with the stems `denial`, of which it negates `denied`, contradicts `stated`."""
    if len(denied) < 2 or not set(denied) <= set(stated):
        return False
    places = [stated.index(stem) for stem in denied]
    together = max(places) - min(places) < len(denied) + _SLACK
    shared = len(set(denial) & set(stated)) / len(denial)
    return together and shared >= (0.4 if len(denied) > 2 else 0.66)


def same_matter(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Whether two sentences' stems, numbers apart, are much the same."""
    first, second = ({s for s in stems if s.isalpha()} for stems in (ours, theirs))
    return len(first & second) >= max(2.0, SAME_MATTER * sqrt(len(first) * len(second)))


def _revises(claim: Claim, figure: Figure, memory: Memory, planes: list[int], earlier: int) -> bool:
    counted = memory.masks.get(unit_key(figure), 0) & earlier
    if not counted or figure.unit in DURATIONS or claim.shape.words > MAX_WORDS:
        return False
    values = _values(memory, figure, counted)
    if figure.unit in TOLLS and (figure.value > max(values) or not english.REVISIONS.isdisjoint(claim.stems)):
        return True
    nearest = best_match(planes, counted)[1]
    # A count that only grows, or one that sources had agreed on.
    telling = figure.value > max(values) or len(values) <= SETTLED
    return telling and nearest >= 0 and same_matter(claim.stems, memory.sentences[nearest].split())


def _holding(keys: Iterable[str], memory: Memory) -> int:
    """The bit set of the sentences that have all the keys."""
    return reduce(and_, (memory.masks.get(key, 0) for key in keys))


def _values(memory: Memory, figure: Figure, counted: int) -> set[float]:
    """What the last sentences to count the same thing made it."""
    values = set[float]()
    for _ in range(min(_RECENT, counted.bit_count())):
        last = counted.bit_length() - 1
        counted ^= 1 << last
        values.update(amounts_in(memory.sentences[last].split(), figure))
    return values


def amounts_in(keys: list[str], figure: Figure) -> list[float]:
    """The values that a sentence with these keys gives for what `figure` counts."""
    suffix = unit_key(figure)
    return [float(key.removesuffix(suffix)) for key in keys if key.endswith(suffix) and key != suffix]
