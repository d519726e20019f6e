"""Establishes from their words that two sentences speak of the same thing, so that they could contradict."""

import re

from agents.core.identity import DAY
from agents.novelty import records as is_
from agents.novelty.changes import amounts_in
from agents.novelty.claims import Claim, amount_key, denial_key
from agents.novelty.memory_store import Remembered
from agents.text.dates import DAYS
from agents.text.figures import TOLLS
from agents.text.likeness import overlap
from agents.text.words import WORD

DENIAL_WINDOW, WINDOW = 4 * DAY, DAY // 2  # sentences further apart tell of different occasions
DENIED_OVERLAP = 0.5  # the share of the shorter sentence's stems that the other must have
DENIED_STEMS = 3  # so many of the stems that one sentence denies must be in the other
SAME_WORDS, SAME_LENGTH = 0.7, 0.5  # without a negation: the shares of the later's stems and the earlier's
_DIGITS = re.compile(r"\d+")
_DENIED = denial_key("")


def could_contradict(claim: Claim, time: int, earlier: Remembered) -> bool:
    # Headlines, captions and link lists differ in ways that the model takes for contradictions.
    if not is_.is_statement(earlier.traits) or claim.form.boilerplate:
        return False
    ours, theirs = _words(claim.stems), _words(earlier.keys)
    their_denied = [key.removeprefix(_DENIED) for key in earlier.keys if key.startswith(_DENIED)][:-1]
    apart = abs(time - earlier.time)
    if bool(claim.denied) != bool(their_denied):
        denied, stated = (claim.denied, theirs) if claim.denied else (their_denied, ours)
        needed = min(DENIED_STEMS, max(2, len(denied)))
        same = denied[0] in stated and len(stated.intersection(denied)) >= needed
        return same and apart <= DENIAL_WINDOW and overlap(ours, theirs) >= DENIED_OVERLAP
    return (
        apart <= WINDOW
        and not (claim.shape.traits | earlier.traits) & is_.REFERS_BACK
        and len(ours & theirs) >= max(SAME_WORDS * len(ours), SAME_LENGTH * len(theirs))
        and set(claim.names).issubset(earlier.keys)
        and _when(claim) <= {*_DIGITS.findall(earlier.text), *WORD.findall(earlier.text.lower())}
        and _differ(claim, earlier, ours, theirs)
        and not _is_update(claim, earlier, time)
    )


def _words(keys: list[str]) -> set[str]:
    """The stems among the keys, less the numbers."""
    return {key for key in keys if key.islower() and not key[0].isdigit()}


def _when(claim: Claim) -> set[str]:
    """The weekdays of a sentence, and the numbers that count nothing, which are mostly dates and times."""
    text = claim.sentence.text
    counts = (_DIGITS.findall(text[figure.start : figure.end]) for figure in claim.shape.figures)
    return set(_DIGITS.findall(text)).difference(*counts) | set(DAYS).intersection(claim.sentence.terms)


def _differ(claim: Claim, earlier: Remembered, ours: set[str], theirs: set[str]) -> bool:
    """Whether a figure differs, or each has a word that the other lacks. Otherwise one only says more."""
    if figures := [figure for figure in claim.shape.figures if amount_key(figure) not in earlier.keys]:
        return all(amounts_in(earlier.keys, figure) for figure in figures)  # inches are not centimetres
    return bool(ours - theirs and theirs - ours)


def _is_update(claim: Claim, earlier: Remembered, time: int) -> bool:
    """Whether a figure grew with time. The report with the smaller figure may be the one that came late.

    Many feeds give only the day, so a higher toll with the same time is an update too.
    """
    return any(
        (figure.value - value) * (time - earlier.time) > 0 or (time == earlier.time and figure.unit in TOLLS)
        for figure in claim.shape.figures
        if amount_key(figure) not in earlier.keys
        for value in amounts_in(earlier.keys, figure)
    )
