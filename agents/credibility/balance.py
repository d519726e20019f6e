"""The ratio of fact to opinion along a chain, which Tekir, Sezerer and Toprak (2017) left open."""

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
        """The share of opinion sentences. There must be at least one sentence."""
        return self.opinions / (self.facts + self.opinions)


def balance_of(scores: Sequence[float]) -> Balance:
    """Count the facts and the opinions among sentences with these `opinion` scores."""
    opinions = sum(score >= OPINION_FROM for score in scores)
    return Balance(len(scores) - opinions, opinions)


def total(parts: Iterable[Balance]) -> Balance:
    return Balance(*map(sum, zip(*parts, strict=True)))


def jumps(articles: Sequence[Balance]) -> Iterator[tuple[int, float]]:
    """The index of each article at which the share of opinion jumps, and the usual share before it.

    The article must differ both from the previous one and from the median of the last few. So a lasting
    change counts as one jump, and so does a single column among reports.
    """
    for at in range(1, len(articles)):
        earlier = sorted(articles[max(at - LOOK_BACK, 0) : at], key=lambda article: article.share)
        usual = earlier[(len(earlier) - 1) // 2]
        if _differ(articles[at], usual) and _differ(articles[at], articles[at - 1]):
            yield at, usual.share


def _differ(a: Balance, b: Balance) -> bool:
    """Whether the shares of opinion differ, by the z-test of two proportions."""
    share = total((a, b)).share
    error = math.sqrt(share * (1 - share) * (1 / sum(a) + 1 / sum(b)))
    return abs(a.share - b.share) >= max(LEAST_JUMP, LEAST_Z * error)
