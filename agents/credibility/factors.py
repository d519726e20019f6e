"""An article's figures, from those of its sentences."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from agents.core.documents import OPINION_FROM
from agents.credibility.records import CLASS_BITS, CredibilityFeatures, Style

Factor = Literal[
    "opinion",
    "bias",
    "separation",
    "positivity",
    "negativity",
    "objectivity",
    "tagged",
    "bias_share",
    "bias_words",
    "so_pmi",
]
FACTORS: tuple[Factor, ...] = get_args(Factor)
SUMS: tuple[Factor, ...] = ("bias_words", "so_pmi")  # these grow with length; the rest run from 0 to 1
CAVEAT = "These figures describe writing style, not truth."
TAGGED_ABOVE = 0.33
SEPARATION_SENTENCES = 3


class Judged(NamedTuple):
    opinion: float
    bias: float
    style: Style


def judged(reading: CredibilityFeatures, boilerplate: Collection[int]) -> list[Judged]:
    """The sentences that count: those with words, less page furniture."""
    skipped = set(boilerplate)
    rows = enumerate(zip(reading.opinions, reading.biases, reading.styles, strict=True))
    return [
        Judged(o, b, style)
        for i, (o, b, style) in rows
        if o is not None and b is not None and i not in skipped
    ]


def factors_of(sentences: list[Judged], so_pmi: float | None = None) -> dict[Factor, float | None]:
    if not sentences:
        return dict.fromkeys(FACTORS)
    styles = [sentence.style for sentence in sentences]
    listed = sum(mark.listed for style in styles for mark in style.marks)
    return {
        "opinion": _mean(sentence.opinion for sentence in sentences),
        "bias": _mean(sentence.bias for sentence in sentences),
        "separation": separation(sentences),
        "positivity": _mean(style.positivity for style in styles),
        "negativity": _mean(style.negativity for style in styles),
        "objectivity": _mean(style.objectivity for style in styles),
        "tagged": _mean(tag(style) is not None for style in styles),
        "bias_share": round(min(listed / sum(style.words for style in styles), 1.0), 4),
        "bias_words": float(listed),
        "so_pmi": so_pmi,
    }


def tag(style: Style) -> Literal["positive", "negative"] | None:
    """The stronger of a sentence's two relativistic scores, if it is over 0.33."""
    positivity, negativity = style.positivity or 0, style.negativity or 0
    if max(positivity, negativity) <= TAGGED_ABOVE:
        return None
    return "positive" if positivity >= negativity else "negative"


def separation(sentences: list[Judged]) -> float | None:
    """1 where facts and opinions keep to passages of their own, and 0 where they mix at every step.

    A step to the next sentence mixes them if it turns from one to the other (half so if a new
    paragraph marks the turn), or if it reaches a statement of fact that is worded with bias.
    """
    if len(sentences) < SEPARATION_SENTENCES:
        return None
    mixed = 0.0
    for before, sentence in pairwise(sentences):
        if sentence.opinion < OPINION_FROM <= sentence.bias:
            mixed += 1
        elif (before.opinion >= OPINION_FROM) != (sentence.opinion >= OPINION_FROM):
            mixed += 1 if before.style.paragraph == sentence.style.paragraph else 0.5
    return round(1 - mixed / (len(sentences) - 1), 4)


def class_counts(styles: Iterable[Style]) -> dict[str, int]:
    """Bias words by class. One word may be in several."""
    found = Counter([mark.classes for style in styles for mark in style.marks]).items()
    return {name: sum(count for classes, count in found if classes & bit) for name, bit in CLASS_BITS.items()}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 4) if known else None
