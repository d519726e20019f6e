"""The decaying evidence on one relation, counted by publisher so that none can dominate it."""

from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from msgspec import Struct, field

from agents.core.identity import DocRef
from agents.polarization.records import Kind, Observation

MAX_VOICES = 16
MAX_EXAMPLES = 3  # of each sign
EASY_LENGTH = 200  # characters; a longer sentence is a poorer example
FADED = 1 / 16  # the weight under which a voice no longer helps to make an edge
GONE = 0.001  # and that under which it is dropped, before rounding can make it 0
LEAST_EVIDENCE = 0.25  # under which an edge or a stance has faded


class Example(Struct, array_like=True, gc=False):
    document: DocRef
    sentence: int
    text: str
    url: str | None
    time: int
    score: float
    holder: str | None  # a name; None if the two were only named together
    named: bool = True  # whether it names both, and has no pronoun for either


class Summary(NamedTuple):
    """The weight of the voices for and against, and the weighted sums of their scores, as of `time`."""

    time: int
    positive: float
    positive_sum: float
    negative: float
    negative_sum: float

    @property
    def mean(self) -> float | None:
        weight = self.positive + self.negative
        return round((self.positive_sum + self.negative_sum) / weight, 3) if weight else None


def decay(seconds: float, half_life: float) -> float:
    return float(0.5 ** (seconds / half_life)) if seconds > 0 else 1.0


def clearest(examples: Iterable[Example], now: int, half_life: float) -> list[Example]:
    """Sure, short and recent sentences first, and each source's best before any source's second.

    Of equal texts, only the first published is kept.
    """

    def worth(example: Example) -> float:
        odds = abs(example.score) / (1.02 - abs(example.score)) * (1 if example.named else 0.2)
        return odds * min(1, EASY_LENGTH / len(example.text)) ** 2 * decay(now - example.time, half_life)

    earliest = {example.text: example for example in sorted(examples, key=lambda e: -e.time)}
    ranked, turns = [], dict[str, int]()
    for example in sorted(earliest.values(), key=worth, reverse=True):
        turn = turns[example.document.source] = turns.get(example.document.source, 0) + 1
        ranked.append((turn, example))
    return [example for _, example in sorted(ranked, key=lambda turn: turn[0])]


class Tally(Struct, omit_defaults=True, gc=False):
    time: int
    observations: int = 0
    voices: dict[str, tuple[float, float]] = field(default_factory=dict)  # weight and sum of scores
    examples: list[Example] = field(default_factory=list)
    live: bool = False  # whether it was last observed in news rather than in a backfill

    def add(self, voice: str, weight: float, total: float, time: int, half_life: float) -> None:
        """A negative weight takes observations back."""
        if time > self.time:
            kept = decay(time - self.time, half_life)
            aged = ((v, round(w * kept, 5), round(s * kept, 5)) for v, (w, s) in self.voices.items())
            self.voices = {v: (w, s) for v, w, s in aged if w > GONE}
            self.time = time
        kept = decay(self.time - time, half_life)
        before, summed = self.voices.pop(voice, (0.0, 0.0))
        if (after := round(before + weight * kept, 5)) > GONE:
            self.voices[voice] = after, max(-after, min(after, round(summed + total * kept, 5)))
        if len(self.voices) > MAX_VOICES:
            del self.voices[min(self.voices, key=lambda name: self.voices[name][0])]

    def count(self, voice: str, found: list[Observation], sign: int, time: int, half_life: float) -> None:
        """A sign of -1 takes the observations back."""
        self.observations += sign * len(found)
        self.add(voice, sign * len(found), sign * sum(o.score for o in found), time, half_life)

    def show(self, example: Example, half_life: float, kind: Kind = "forward") -> None:
        """Keep the clearest examples of each sign, one from each source."""
        alike = [shown for shown in self.examples if (shown.score > 0) == (example.score > 0)]
        if not alike:
            self.examples = [example, *self.examples]
            return
        best: dict[str, Example] = {}
        for shown in clearest((example, *alike), self.time, half_life):
            best.setdefault(shown.document.source, shown)
        others = [shown for shown in self.examples if (shown.score > 0) != (example.score > 0)]
        self.examples = list(best.values())[:MAX_EXAMPLES] + others

    def unquote(self, document: str) -> dict[int, str]:
        """Remove the examples from one document, and return their texts by sentence."""
        texts = {e.sentence: e.text for e in self.examples if e.document.key == document}
        if texts:
            self.examples = [e for e in self.examples if e.document.key != document]
        return texts

    def absorb(self, other: "Tally", half_life: float) -> None:
        for voice, (weight, total) in other.voices.items():
            self.add(voice, weight, total, other.time, half_life)
        for example in other.examples:
            self.show(example, half_life)
        self.observations += other.observations
        self.live = self.live or other.live

    def summary(self) -> Summary:
        """A voice that says a thing n times counts as √n voices."""
        positive = positive_sum = negative = negative_sum = 0.0
        for weight, total in self.voices.values():
            influence = sqrt(weight) if weight > 1 else weight
            if total >= 0:
                positive += influence
                positive_sum += influence * total / weight
            else:
                negative += influence
                negative_sum += influence * total / weight
        return Summary(self.time, positive, positive_sum, negative, negative_sum)
