"""Finds what word counts miss: a figure that has changed, and a denial of what was said."""

from typing import Literal

from agents.novelty import english
from agents.novelty.claims import Claim, denial_key, unit_key
from agents.novelty.memory import Memory, fullest
from agents.novelty.records import CLAUSE, Figure

Change = Literal["figure", "denial"]
SAME_MATTER = 0.6  # the share of its stems that a sentence has in common with the one that it revises
SETTLED = 2  # with more values than this about, sources disagree or count different things
_RECENT = 20  # sentences


def change_in(
    claim: Claim, new_figures: list[Figure], memory: Memory, planes: list[int], earlier: int
) -> Change | None:
    """`planes` is the `tally` of the claim's stems, and `earlier` the bit set of other articles' sentences."""
    known = memory.masks.get
    numerals = sum(stem[0].isdigit() for stem in claim.stems)
    enough = max(2.0, SAME_MATTER * (len(claim.stems) - numerals))
    for figure in new_figures:
        if not (counted := known(unit_key(figure), 0) & earlier) or figure.unit in english.DURATIONS:
            continue
        values, toll = _values(memory, figure, counted), figure.unit in english.TOLLS
        if toll and figure.value > max(values) and (claim.quotable or len(claim.stems) <= 4):
            return "figure"
        if (
            len(values) <= SETTLED
            and claim.shape.traits & CLAUSE
            and fullest(planes, counted)[0] >= (2 if toll else enough)
        ):
            return "figure"
    if claim.denied and not memory.knows(denial_key(claim.denied[0])):
        affirmed = earlier & ~known(denial_key(""), 0)
        for stem in claim.denied[:2]:
            affirmed &= known(stem, 0)
        if fullest(planes, affirmed)[0] >= enough:
            return "denial"
    return None


def _values(memory: Memory, figure: Figure, counted: int) -> set[float]:
    """What the last sentences to count the same thing made it."""
    suffix, values = unit_key(figure), set[float]()
    for _ in range(min(_RECENT, counted.bit_count())):
        last = counted.bit_length() - 1
        counted ^= 1 << last
        keys = memory.sentences[last].split()
        values.update(
            float(key.removesuffix(suffix)) for key in keys if key.endswith(suffix) and key != suffix
        )
    return values
