"""The decaying evidence on one relation, counted by publisher so that none can dominate it."""

from math import sqrt
from typing import NamedTuple

from msgspec import Struct, field

from agents.core.identity import DocRef

MAX_VOICES = 16
MAX_EXAMPLES = 3
FADED = 1 / 16  # the weight under which a voice no longer helps to make an edge
GONE = 0.001  # and that under which it is dropped, before rounding can make it 0


class Example(Struct, array_like=True):
    document: DocRef
    sentence: int
    text: str
    url: str | None
    time: int
    score: float
    holder: str | None  # a name; None if the two were only named together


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


class Tally(Struct, omit_defaults=True):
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

    def show(self, example: Example, half_life: float) -> None:
        """Keep the strongest recent examples, one from each source. Of equal ones, the first published."""
        now = self.time

        def worth(shown: Example) -> float:
            return abs(shown.score) * decay(now - shown.time, half_life) * (1 if shown.holder else 0.5)

        earliest = {shown.text: shown for shown in sorted((example, *self.examples), key=lambda e: -e.time)}
        best: dict[str, Example] = {}
        for shown in sorted(earliest.values(), key=worth, reverse=True):
            best.setdefault(shown.document.source, shown)
        self.examples = list(best.values())[:MAX_EXAMPLES]

    def unquote(self, document: str) -> dict[int, str]:
        """Remove the examples from one document, and return their texts by sentence."""
        texts = {e.sentence: e.text for e in self.examples if e.document.key == document}
        self.examples = [e for e in self.examples if e.document.key != document]
        return texts

    def absorb(self, other: "Tally", half_life: float) -> None:
        for voice, (weight, total) in other.voices.items():
            self.add(voice, weight, total, other.time, half_life)
        for example in other.examples:
            self.show(example, half_life)
        self.observations += other.observations
        self.live = self.live or other.live

    def active_voices(self) -> int:
        return sum(weight >= FADED for weight, _ in self.voices.values())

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
