"""How far two sides are apart on a topic."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agents.polarization.tables import Divide, TopicKind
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
    """By topic, from the stances of a side's members."""
    found: dict[str, Population] = {}
    for topic, summary in stances:
        if topic not in found:
            found[topic] = Population()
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


def divide(topic: str, a: Population, b: Population) -> Divide:
    """μ pools both sides, so two that are equally torn would look polarized: their means must differ too."""
    kind: TopicKind = "balance"
    if min(abs(a.mean), abs(b.mean)) >= CLEAR_STANCE:
        kind = "polarization" if a.mean * b.mean < 0 else "consensus"
    # That a side leans takes more evidence the more it is torn: its squared z-score, at most its weight.
    evidence = min(
        s.weight if kind == "balance" else (s.positive - s.negative) ** 2 / s.weight for s in (a, b)
    )
    index, confidence = mu(a, b), evidence**2 / (evidence**2 + HALF_SURE**2)
    return Divide(
        topic=topic,
        kind=kind,
        polarization=round(index * confidence, 3) if kind == "polarization" else 0.0,
        mu=round(index, 3),
        confidence=round(confidence, 3),
        stances=(round(a.mean, 3), round(b.mean, 3)),
        weights=(round(a.weight, 2), round(b.weight, 2)),
    )


def divides(a: Mapping[str, Population], b: Mapping[str, Population]) -> list[Divide]:
    """The topics on which both sides have spoken, the most polarized first."""
    shared = (topic for topic in min(a, b, key=len) if topic in a and topic in b)
    found = [divide(topic, a[topic], b[topic]) for topic in shared if a[topic].weight and b[topic].weight]
    return sorted(found, key=lambda d: (-d.polarization, -d.confidence, d.topic))
