"""The evidence on two entities, kept apart by kind, and the relation that it shows."""

from collections.abc import Iterable
from math import copysign
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from agents.core.identity import DAY
from agents.polarization.records import CLEAR_ATTITUDE, SURE_ATTITUDE, Kind, Observation
from agents.polarization.tally import FADED, Example, Summary, Tally, clearest, decay

Relation = Literal["for", "against", "mixed", "member", "listed"]
Basis = Literal["attitudes", "member", "listed"]
KINDS: dict[Basis, tuple[Kind, ...]] = {
    "attitudes": ("forward", "backward", "undirected"),
    "member": ("member",),
    "listed": ("listed",),
}
LEANING = 0.25  # the mean attitude from which a pair is for or against, and not mixed
MOST_LISTED = 0.2  # the weight of two that are only listed together stays below that
MAX_WEEKS = 160
_REVERSED: dict[Kind, Kind] = {"forward": "backward", "backward": "forward"}


def week_of(time: int) -> int:
    """The time at which its week began, on a Monday. The epoch was a Thursday."""
    return time - (time + 3 * DAY) % (7 * DAY)


class Standing(NamedTuple):
    relation: Relation
    attitude: float  # 0 for a pair that is only listed together
    tally: Tally  # the evidence on which the relation rests


def weight_of(relation: Relation, attitude: float, affinity: float) -> float:
    """What the rest of the graph says of the two can weaken their edge, but never change its relation."""
    if relation == "mixed":
        return attitude
    if relation == "listed":
        return round(MOST_LISTED * max(affinity, 0.0), 3)
    low, high = sorted((copysign(LEANING, attitude), attitude))
    return round(min(max(affinity, low), high), 3)


class Pair(Struct, omit_defaults=True, gc=False):
    """Two entities in the order of their ids. "Forward" is the first's attitude to the second."""

    time: int
    observations: int = 0
    tallies: dict[Kind, Tally] = field(default_factory=dict)
    established: list[Basis] = field(default_factory=list)  # what enough publishers have reported
    weeks: dict[int, tuple[int, int]] = field(default_factory=dict)  # sentences for and against
    sure: int = 0  # the sentences whose attitude is beyond doubt
    live: bool = False  # whether it was last observed in news rather than in a backfill

    @property
    def examples(self) -> list[Example]:
        """The sentences that hold an attitude."""
        return [example for tally in self._of(KINDS["attitudes"]) for example in tally.examples]

    def count(self, voice: str, found: list[Observation], sign: int, time: int, half_life: float) -> None:
        """A sign of -1 takes the observations back."""
        self.time, self.observations = max(self.time, time), self.observations + sign * len(found)
        for kind in dict.fromkeys(observation.kind for observation in found):
            tally = self.tallies.setdefault(kind, Tally(time))
            tally.count(voice, [o for o in found if o.kind == kind], sign, time, half_life)
            if tally.observations <= 0:
                del self.tallies[kind]
        if scores := [o.score for o in found if o.kind in _REVERSED]:
            self.sure += sign * sum(abs(score) >= SURE_ATTITUDE for score in scores)
            backing = sum(score > 0 for score in scores)
            self._add_to_week(week_of(time), sign * backing, sign * (len(scores) - backing))

    def show(self, example: Example, half_life: float, kind: Kind = "forward") -> None:
        self.tallies[kind].show(example, half_life)

    def unquote(self, document: str) -> dict[int, str]:
        return {i: text for tally in self.tallies.values() for i, text in tally.unquote(document).items()}

    def reverse(self) -> None:
        """Swap the two entities."""
        self.tallies = {_REVERSED.get(kind, kind): tally for kind, tally in self.tallies.items()}

    def absorb(self, other: "Pair", half_life: float) -> None:
        for kind, tally in other.tallies.items():
            self.tallies.setdefault(kind, Tally(tally.time)).absorb(tally, half_life)
        for week, counts in other.weeks.items():
            self._add_to_week(week, *counts)
        self.time, self.observations = max(self.time, other.time), self.observations + other.observations
        self.established = sorted({*self.established, *other.established})
        self.sure, self.live = self.sure + other.sure, self.live or other.live

    def establish(self, observations: int, voices: int, half_life: float) -> None:
        """Decide which kinds of evidence suffice. Publishers that disagree on the sign do not add up."""

        def suffices(basis: Basis) -> bool:
            if sum(tally.observations for tally in self._of(KINDS[basis])) < observations:
                return False
            is_sure = self.sure or observations == 1 or "undirected" in self.tallies
            if basis == "attitudes" and not is_sure:
                return False
            least = 0 if basis in self.established else FADED
            heard = self.pooled(KINDS[basis], half_life).voices.values()
            signs = [total >= 0 for weight, total in heard if weight >= least]
            return max(sum(signs), len(signs) - sum(signs)) >= voices

        self.established = [basis for basis in KINDS if suffices(basis)]

    def pooled(self, kinds: Iterable[Kind], half_life: float) -> Tally:
        """These kinds of evidence as one tally, in which each publisher is one voice."""
        pooled = Tally(self.time)
        for tally in self._of(kinds):
            kept = decay(self.time - tally.time, half_life)
            for voice, (weight, total) in tally.voices.items():
                before = pooled.voices.get(voice, (0.0, 0.0))
                pooled.voices[voice] = before[0] + max(weight * kept, 1e-9), before[1] + total * kept
            pooled.observations += tally.observations
            pooled.examples += tally.examples
        return pooled

    def summary(self, half_life: float) -> Summary:
        """Of every kind of evidence. It serves to find camps, and is never shown."""
        return self.pooled(self.tallies, half_life).summary()

    def standing(self, half_life: float) -> Standing:
        """Until some kind of evidence suffices, it gives the relation that there would be."""
        bases = self.established or [basis for basis, kinds in KINDS.items() if self._of(kinds)]
        held = self.pooled(KINDS["attitudes"], half_life)
        attitude = (held.summary().mean or 0.0) if "attitudes" in bases else 0.0
        if attitude >= LEANING:
            return Standing("for", attitude, held)
        if "member" in bases:
            # The news dwells on quarrels within a party or a staff. They end membership only if they
            # outweigh both it and the praise.
            kinds = KINDS["member"] + (KINDS["attitudes"] if "attitudes" in bases else ())
            both = self.pooled(kinds, half_life)
            if (mean := both.summary().mean or 0.0) >= LEANING or attitude > -LEANING:
                return Standing("member", max(mean, LEANING), both)
        if "attitudes" in bases:
            return Standing("against" if attitude <= -LEANING else "mixed", attitude, held)
        return Standing("listed", 0.0, self.pooled(KINDS["listed"], half_life))

    def evidence(self, half_life: float) -> list[Example]:
        """The sentences that show the relation, the clearest first, and then any that go against it."""
        relation, attitude, tally = self.standing(half_life)
        ranked = clearest(tally.examples, self.time, half_life)
        if relation == "mixed":  # the clearest of each sign
            firsts = {example.score > 0: example for example in reversed(ranked)}.values()
            return sorted(ranked, key=lambda example: example not in firsts)
        if relation == "member":
            return sorted(ranked, key=lambda example: (example.holder is not None, example.score < 0))
        return sorted(ranked, key=lambda example: example.score * attitude < 0)

    def as_first_counted(self, voice: str, found: list[Observation]) -> list[Observation]:
        """Observations that format 1 counted, each of the kind to which `from_tally` moved their voice."""
        kinds: tuple[Kind, ...] = ("undirected", "member", "listed")
        holding = [kind for kind in kinds if kind in self.tallies and voice in self.tallies[kind].voices]
        kind = holding[0] if holding else kinds[0]
        return [observation._replace(kind=kind) for observation in found]

    def _of(self, kinds: Iterable[Kind]) -> list[Tally]:
        return [self.tallies[kind] for kind in kinds if kind in self.tallies]

    def _add_to_week(self, week: int, backing: int, opposing: int) -> None:
        before = self.weeks.pop(week, (0, 0))
        if any(after := (max(0, before[0] + backing), max(0, before[1] + opposing))):
            self.weeks[week] = after
        if len(self.weeks) > MAX_WEEKS:
            del self.weeks[min(self.weeks)]


def from_tally(row: dict[str, Any]) -> dict[str, Any]:
    """Migrate from format 1, which summed every kind of evidence. Each voice's mean tells its main kind."""
    examples, voices = row.get("examples", []), row.get("voices", {})
    only_ties = bool(examples) and not any(example[6] for example in examples)

    def kind_of(score: float, is_tie: bool) -> Kind:
        return "listed" if 0 < score < CLEAR_ATTITUDE else "member" if is_tie and score > 0 else "undirected"

    tallies: dict[Kind, dict[str, Any]] = {}
    for voice, (weight, total) in voices.items():
        tally = tallies.setdefault(kind_of(total / weight, only_ties), {"time": row["time"], "voices": {}})
        tally["voices"][voice] = weight, total
    for kind, tally in tallies.items():
        share = sum(weight for weight, _ in tally["voices"].values()) / sum(w for w, _ in voices.values())
        tally["observations"] = max(len(tally["voices"]), round(share * row.get("observations", 0)))
        tally["examples"] = [e for e in examples if len(tallies) == 1 or kind_of(e[5], not e[6]) == kind]
    kept = {field: row[field] for field in ("time", "observations", "live") if field in row}
    return kept | {"tallies": tallies}
