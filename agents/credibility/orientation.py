"""SO-PMI (Turney, 2002), with counts from the stream in place of a search engine's hits."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, pairwise

from agents.credibility.records import Phrase
from agents.parsed import Parsed
from agents.text.hashes import fingerprint32
from agents.text.positions import positions

Hits = tuple[int, int]  # near a positive anchor, and near a negative one
NEAR = 10  # tokens
PRIOR_HITS = 4  # a phrase is smoothed towards its modifier, and a modifier towards all phrases
ALL = -1  # the key of all phrases' hits together; no hash is negative

# News seldom says "excellent" or "poor", so each of Turney's two anchors becomes a set of lemmas.
POSITIVE = frozenset(
    """achievement admire beautiful benefit brave brilliant celebrate effective enjoy excellent fantastic
    fortunate generous glad good grateful great happy healthy honest hopeful impressive improve improvement
    inspire love nice optimistic outstanding pleased positive praise proud smart strong succeed success
    successful superb talented thank triumph welcome wise wonderful""".split()
)
NEGATIVE = frozenset(
    """abuse angry awful bad blame condemn corrupt cruel damage dangerous disappointing disaster disgrace
    dishonest evil fail failure false fear harm harmful hate horrible hurt incompetent mistake nasty negative
    poor racist reckless sad scandal shameful stupid suffer terrible tragedy tragic ugly unfair unfortunate
    violent weak wrong""".split()
)

_ADJECTIVES, _NOUNS = frozenset(("JJ", "JJR", "JJS")), frozenset(("NN", "NNS"))
_ADVERBS, _VERBS = frozenset(("RB", "RBR", "RBS")), frozenset(("VB", "VBD", "VBG", "VBN"))
# Turney's patterns of two tags. For each: which word is the modifier, and whether a noun may follow.
_PATTERNS = {
    (first, second): rule
    for firsts, seconds, rule in (
        (_ADJECTIVES, _NOUNS, (0, True)),
        (_ADVERBS | _ADJECTIVES | _NOUNS, _ADJECTIVES, (1, False)),
        (_ADVERBS, _VERBS, (0, True)),
    )
    for first in firsts
    for second in seconds
}


def phrases(parsed: Parsed) -> Iterator[list[Phrase]]:
    """The phrases of each sentence."""
    lemmas, tags = parsed.lemmas, parsed.tags
    positive, negative = positions(lemmas, POSITIVE), positions(lemmas, NEGATIVE)
    rules = list(map(_PATTERNS.get, pairwise(tags)))
    for span in parsed.sentences:
        found = []
        for i in compress(range(span.start, span.end), rules[span.start : span.end - 1]):
            modifier, noun_may_follow = _PATTERNS[tags[i], tags[i + 1]]
            if noun_may_follow or i + 2 == span.end or tags[i + 2] not in _NOUNS:
                whole = fingerprint32(f"{lemmas[i]} {lemmas[i + 1]}")
                alone = fingerprint32(lemmas[i + modifier])
                found.append(Phrase(whole, alone, _near(positive, i), _near(negative, i)))
        yield found


def _near(anchors: list[int], phrase: int) -> int:
    return bisect_right(anchors, phrase + 1 + NEAR) - bisect_left(anchors, phrase - NEAR)


def updated_counts(counts: Mapping[int, Hits], found: Sequence[Phrase]) -> dict[int, Hits]:
    """The counts that these phrases change, with their new values. `ALL` is last, so it is never evicted."""
    changed: dict[int, Hits] = {}
    for phrase in found:
        if phrase.positive or phrase.negative:
            for key in (phrase.whole, phrase.modifier, ALL):
                positive, negative = changed.pop(key, counts.get(key, (0, 0)))
                changed[key] = positive + phrase.positive, negative + phrase.negative
    return changed


def orientation(counts: Mapping[int, Hits], found: Sequence[Phrase]) -> float | None:
    """The sum over phrases of PMI with the positive anchors minus PMI with the negative, in bits.

    None if nothing is known of any of them.
    """
    positive, negative = counts.get(ALL, (0, 0))
    base, scores = (positive + 1) / (positive + negative + 2), []
    for phrase in found:
        if modifier := counts.get(phrase.modifier):
            share = _smoothed(counts.get(phrase.whole, (0, 0)), _smoothed(modifier, base))
            scores.append(math.log2(share * (1 - base) / (max(1 - share, 1e-12) * base)))
    return round(sum(scores), 3) if scores else None


def _smoothed(hits: Hits, prior: float) -> float:
    """The share of hits that are positive."""
    return (hits[0] + PRIOR_HITS * prior) / (hits[0] + hits[1] + PRIOR_HITS)
