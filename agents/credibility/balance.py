"""The ratio of fact to opinion along a run of articles."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agents.core.documents import OPINION_FROM

LOOK_BACK = 3  # articles
LEAST_JUMP = 0.25  # in the share of opinion sentences
LEAST_Z = 2.58  # so that a few sentences make no jump


class Balance(NamedTuple):
    facts: int  # sentences
    opinions: int

    @property
    def share(self) -> float:
        """Of opinion. There must be a sentence."""
        return self.opinions / (self.facts + self.opinions)


def balance_of(scores: Sequence[float]) -> Balance:
    """From sentences' `opinion` scores."""
    opinions = sum(score >= OPINION_FROM for score in scores)
    return Balance(len(scores) - opinions, opinions)


def total(parts: Iterable[Balance]) -> Balance:
    return Balance(*map(sum, zip(*parts, strict=True)))


def jumps(articles: Sequence[Balance]) -> Iterator[tuple[int, float]]:
    """The index of each article whose share of opinion breaks with those before, and the share it left.

    It must differ both from the last one and from the middle one of the last few. So a lasting
    change is one jump, and so is a lone column among reports.
    """
    for at in range(1, len(articles)):
        earlier = sorted(articles[max(at - LOOK_BACK, 0) : at], key=lambda article: article.share)
        usual = earlier[(len(earlier) - 1) // 2]
        if _differ(articles[at], usual) and _differ(articles[at], articles[at - 1]):
            yield at, usual.share


def _differ(a: Balance, b: Balance) -> bool:
    """By the z-test of two proportions."""
    share = total((a, b)).share
    error = math.sqrt(share * (1 - share) * (1 / sum(a) + 1 / sum(b)))
    return abs(a.share - b.share) >= max(LEAST_JUMP, LEAST_Z * error)
