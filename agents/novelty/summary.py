"""The running summary: the few sentences that together cover most of what a story keeps saying."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from heapq import nlargest
from math import sqrt
from typing import TYPE_CHECKING

from msgspec import structs

from agents.novelty import english
from agents.novelty.changes import contradicts, same_matter
from agents.novelty.memory import Memory
from agents.novelty.repeats import repeats, worth_encoding
from agents.novelty.tables import Line, Moved, NoveltyState, Update
from agents.text.figures import TOLLS, Figure
from agents.text.hashes import fingerprint32

if TYPE_CHECKING:  # queries import this module, and the models would slow their start
    from agents.text.cascade import Cascade

MAX_REVISIONS = 4
COUNTED_STEMS = 150
MARGIN = 1.2  # how much better a newcomer must be, so that the summary does not churn


def superseded(old: Line, new: Line) -> str | None:
    """Why `new` makes `old` out of date, if it does."""
    if new.change in (None, "turn") or new.time < old.time or old.text == new.text:
        return None
    ours, theirs = new.stems.split(), old.stems.split()
    if new.change == "denial":
        denied, denial, stated = (new.denied, ours, theirs) if new.denied else (old.denied, theirs, ours)
        opposed = bool(new.denied) != bool(old.denied) and contradicts(denied.split(), denial, stated)
        return "contradicted by a later report" if opposed else None
    if old.names and new.names and set(old.names.split()).isdisjoint(new.names.split()):
        return None  # a count of the same thing somewhere else
    for unit in dict.fromkeys(figure.unit for figure in new.figures):
        before, after = _highest(old, unit), _highest(new, unit)
        if not before or not after or any(f.unit == unit and f.value == before.value for f in new.figures):
            continue
        revised = after.value > before.value or not english.REVISIONS.isdisjoint(ours)
        if (unit in TOLLS and revised) or same_matter(ours, theirs):
            return f"figure changed: {_quoted(old, before)} → {_quoted(new, after)}"
    return None


def _highest(line: Line, unit: str) -> Figure | None:
    return max((f for f in line.figures if f.unit == unit), key=lambda f: f.value, default=None)


def _quoted(line: Line, figure: Figure) -> str:
    return line.text[figure.start : figure.end]


def is_stale(line: Line, summary: list[Line]) -> bool:
    """Whether the line gives a figure that the summary has since updated, as a late report does."""
    return bool(line.figures) and any(
        superseded(line, structs.replace(kept, time=line.time, change="figure"))
        for kept in summary
        if kept.figures and (kept.time > line.time or (kept.change == "figure" and not line.change))
    )


def revise(
    state: NoveltyState,
    candidates: list[Line],
    memory: Memory,
    size: int,
    rivals: int,
    update: Update,
    cascade: "Cascade | None",
) -> None:
    """Add each candidate that improves the summary, and record the changes in `update`.

    A candidate competes with the line that says the same, or else with the last `rivals` lines.
    Without a `cascade`, which reads only English, lines are compared by their words.
    """
    summary = state.summary
    for line in candidates:
        if line.change in ("figure", "denial") and not is_stale(line, state.revisions):
            kept = [old for old in state.revisions if not superseded(old, line)]
            state.revisions = [*kept, structs.replace(line, voices=[*line.voices])][-MAX_REVISIONS:]
        if line.change and (outdated := [(old, why) for old in summary if (why := superseded(old, line))]):
            _swap(summary, line, outdated[0][1], outdated, update)
            continue
        if is_stale(line, [*summary, *state.revisions]):
            continue
        twin, full, weakest = _twin(line, summary), len(summary) >= size, None
        if twin is None:
            if full and not (weakest := _beaten(line, summary[-rivals:], summary, memory)):
                continue
            # Vectors cost most, so they are computed only for a line that would otherwise come in.
            for old in summary:
                if cascade and old is not weakest and worth_encoding(line, old, cascade.rough_similarity):
                    line.vector, old.vector = (x.vector or cascade.vector(x.text) for x in (line, old))
            twin = _twin(line, summary)
        if twin is None:
            _swap(summary, line, "new information", [(weakest, "less important")] if weakest else [], update)
        elif _beaten(line, [twin], summary, memory):
            _swap(summary, line, "says it more fully", [(twin, "said more fully")], update)
    if update.added:
        weights = _weights(" ".join(line.stems for line in summary).split(), memory)
        summary.sort(key=lambda line: -_worth(line, weights))
        del summary[size:]


def _twin(line: Line, summary: list[Line]) -> Line | None:
    return next((old for old in summary if repeats(line, old)), None)


def _beaten(line: Line, rivals: list[Line], summary: list[Line], memory: Memory) -> Line | None:
    """The weakest of the `rivals`, if `line` is clearly better."""
    counts = Counter(" ".join(each.stems for each in (line, *summary)).split())
    # A line is worth what it adds to the others, so a stem that several have counts for less.
    weights = _weights(set(" ".join(each.stems for each in (line, *rivals)).split()), memory)
    weights = {stem: weight / counts[stem] ** 2 for stem, weight in weights.items()}
    weakest = min(rivals, key=lambda rival: _worth(rival, weights))
    return weakest if _worth(line, weights) > MARGIN * _worth(weakest, weights) else None


def led_by(
    developments: list[list[Line]], state: NoveltyState, size: int, kept: Sequence[Line] = ()
) -> list[Line]:
    """The summary, led by a line for each development. Each is given as the leads of its reports.

    A development is told by the lead that says most and is not out of date, or else by the line that overtook
    it. Then come the running summary's lines, each time the one that adds most. All follow the lines `kept`.
    """
    chosen = list(kept)
    covered = Counter(stem for line in kept for stem in line.stems.split())
    least = min(state.stem_counts.values(), default=3) / 3

    @cache
    def weight(stem: str) -> float:
        return sqrt(state.stem_counts.get(fingerprint32(stem), least))

    def gain(line: Line) -> float:
        return sum(weight(stem) / (1 + covered[stem]) ** 2 for stem in line.stems.split())

    def choose(lines: list[Line], worth: Callable[[Line], float]) -> bool:
        if best := next((x for x in sorted(lines, key=worth, reverse=True) if not _twin(x, chosen)), None):
            chosen.append(best)
            covered.update(best.stems.split())
        return best is not None

    latest, running = [*state.summary, *state.revisions], {line.text: line for line in state.summary}
    for leads in developments[: size - len(kept)]:
        current = [x for x in leads if not is_stale(x, latest) and not any(superseded(x, y) for y in latest)]
        overtaking = (y for y in latest if any(is_stale(x, [y]) or superseded(x, y) for x in leads))
        # The running summary's copy of a lead knows who has repeated it.
        current = [_with_vector(running.get(line.text, line), line.vector) for line in current]
        choose(current or [y for y in overtaking if not is_stale(y, latest)], gain)
    if not chosen:
        return state.summary
    while len(chosen) < size and choose(state.summary, lambda line: line.quality * gain(line)):
        pass
    return chosen


def _with_vector(line: Line, vector: bytes) -> Line:
    return line if line.vector else structs.replace(line, vector=vector)


def commonest_stems(memory: Memory) -> dict[int, int]:
    """How many sentences have each of the commonest stems. Keys are fingerprints, which quote no article."""
    counts = ((mask.bit_count(), key) for key, mask in memory.masks.items() if key == key.lower())
    return {fingerprint32(key): count for count, key in nlargest(COUNTED_STEMS, counts) if count > 1}


def _weights(stems: Iterable[str], memory: Memory) -> dict[str, float]:
    """A stem weighs more the more sentences have it."""
    return {stem: sqrt(memory.masks.get(stem, 0).bit_count()) for stem in stems}


def _worth(line: Line, weights: dict[str, float]) -> float:
    return line.quality * sum(map(weights.__getitem__, line.stems.split()))


def _swap(
    summary: list[Line], line: Line, reason: str, leaving: list[tuple[Line, str]], update: Update
) -> None:
    for old, why in leaving:
        summary.remove(old)
        fresh = [moved for moved in update.added if moved.text == old.text]
        if fresh:  # it came with this same article, so no reader has seen it
            update.added.remove(fresh[0])
        else:
            update.removed.append(Moved(old.text, old.document, why, fingerprint32(line.text)))
    summary.append(line)
    update.added.append(Moved(line.text, line.document, reason))
