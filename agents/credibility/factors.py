"""An article's style factors, from its sentences' scores: Tekir, Sezerer and Toprak (2017), part 4."""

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


class ScoredSentence(NamedTuple):
    opinion: float
    bias: float
    style: Style


def scored_sentences(features: CredibilityFeatures, boilerplate: Collection[int]) -> list[ScoredSentence]:
    """The sentences that count towards an article: those that have words and are not boilerplate."""
    skipped = set(boilerplate)
    rows = enumerate(zip(features.opinions, features.biases, features.styles, strict=True))
    return [
        ScoredSentence(o, b, style)
        for i, (o, b, style) in rows
        if o is not None and b is not None and i not in skipped
    ]


def factors_of(sentences: list[ScoredSentence], so_pmi: float | None = None) -> dict[Factor, float | None]:
    if not sentences:
        return dict.fromkeys(FACTORS)
    styles = [sentence.style for sentence in sentences]
    listed = sum(span.listed for style in styles for span in style.bias_spans)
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


def separation(sentences: list[ScoredSentence]) -> float | None:
    """1 if facts and opinions are in separate passages, and 0 if they mix at every sentence.

    A change between fact and opinion costs 1, or a half at a new paragraph. A statement of fact with
    biased wording also costs 1. The result is 1 less the mean cost.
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
    """Count the bias words of each class. One word may be in several classes."""
    found = Counter([span.classes for style in styles for span in style.bias_spans]).items()
    return {name: sum(count for classes, count in found if classes & bit) for name, bit in CLASS_BITS.items()}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 4) if known else None
