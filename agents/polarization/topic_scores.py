"""Measures how far apart two sides are on a topic, by POLAR's polarization index."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agents.polarization.records import OWN_MEASURE
from agents.polarization.tables import TopicKind, TopicScore
from agents.polarization.tally import Summary, decay

HALF_SURE = 2.0  # the evidence on the less certain side at which the confidence is a half
CLEAR_STANCE = 0.15  # a side whose mean is nearer to 0 is torn or indifferent


@dataclass(slots=True)
class Population:
    """The attitudes of one side to one topic."""

    positive: float = 0.0
    positive_sum: float = 0.0
    negative: float = 0.0
    negative_sum: float = 0.0

    @property
    def weight(self) -> float:
        return self.positive + self.negative

    @property
    def mean(self) -> float:
        return (self.positive_sum + self.negative_sum) / self.weight

    def add(self, summary: Summary, share: float) -> None:
        self.positive += share * summary.positive
        self.positive_sum += share * summary.positive_sum
        self.negative += share * summary.negative
        self.negative_sum += share * summary.negative_sum


def populations(stances: Iterable[tuple[str, Summary]], now: int, half_life: float) -> dict[str, Population]:
    """A side's attitudes to each topic, from the stances of its members."""
    found = defaultdict[str, Population](Population)
    for topic, summary in stances:
        found[topic].add(summary, decay(now - summary.time, half_life))
    return found


def mu(*sides: Population) -> float:
    """POLAR's polarization index: 1 for two equal groups at the extremes, 0 if all agree.

    >>> mu(Population(positive=5, positive_sum=5), Population(negative=5, negative_sum=-5))
    1.0
    """
    positive, negative = sum(side.positive for side in sides), sum(side.negative for side in sides)
    if not positive or not negative:
        return 0.0
    distance = sum(s.positive_sum for s in sides) / positive - sum(s.negative_sum for s in sides) / negative
    return (1 - abs(positive - negative) / (positive + negative)) * distance / 2


def score_topic(topic: str, a: Population, b: Population) -> TopicScore:
    """Classify a topic. μ pools both sides, so their means must also differ for it to be polarized."""
    kind: TopicKind = "balance"
    if min(abs(a.mean), abs(b.mean)) >= CLEAR_STANCE:
        kind = "polarization" if a.mean * b.mean < 0 else "consensus"
    # Two sides that each have a "housing plan" of their own need not agree on housing.
    if kind == "consensus" and any(round(side.mean, 3) == OWN_MEASURE for side in (a, b)):
        kind = "balance"
    # A split side needs more evidence to show that it leans, so its squared z-score is used.
    evidence = min(
        s.weight if kind == "balance" else (s.positive - s.negative) ** 2 / s.weight for s in (a, b)
    )
    index, confidence = mu(a, b), evidence**2 / (evidence**2 + HALF_SURE**2)
    return TopicScore(
        topic=topic,
        kind=kind,
        polarization=round(index * confidence, 3) if kind == "polarization" else 0.0,
        mu=round(index, 3),
        confidence=round(confidence, 3),
        stances=(round(a.mean, 3), round(b.mean, 3)),
        weights=(round(a.weight, 2), round(b.weight, 2)),
    )


def score_topics(a: Mapping[str, Population], b: Mapping[str, Population]) -> list[TopicScore]:
    """The topics on which both sides have spoken, the most polarized first."""
    shared = (topic for topic in min(a, b, key=len) if topic in a and topic in b)
    found = [
        score_topic(topic, a[topic], b[topic]) for topic in shared if a[topic].weight and b[topic].weight
    ]
    return sorted(found, key=lambda d: (-d.polarization, -d.confidence, d.topic))
