"""The running summary: the few sentences that together cover most of what a story keeps saying."""

from collections.abc import Callable
from math import log1p

from agents.novelty import english
from agents.novelty.memory import Memory, fingerprint
from agents.novelty.tables import Line, Moved, Update

SAME_MATTER = 0.5  # the share of stems in common at which two sentences speak of one thing
REDUNDANT = 0.7
MARGIN = 1.1  # how much better a newcomer must be, so that the summary does not churn


def superseded(old: Line, new: Line) -> str | None:
    """Why `new` makes `old` out of date, if it does."""
    if new.time < old.time or not ((old.figures and new.figures) or old.denied or new.denied):
        return None
    ours, theirs = set(new.stems.split()), set(old.stems.split())
    same_matter = len(ours & theirs) >= max(2, SAME_MATTER * (min(len(ours), len(theirs)) - 1))
    if old.document == new.document and old.time == new.time:
        return None
    elsewhere = old.names and new.names and set(old.names.split()).isdisjoint(new.names.split())
    for unit in dict.fromkeys(figure.unit for figure in new.figures):
        before, after = (
            max((f for f in line.figures if f.unit == unit), key=lambda f: f.value, default=None)
            for line in (old, new)
        )
        if before and after and all(f.value != after.value for f in old.figures if f.unit == unit):
            rose = unit in english.TOLLS and after.value > before.value
            if new.change == "figure" and not elsewhere and (same_matter or rose):
                return f"figure changed: {old.text[before.start : before.end]} → {new.text[after.start : after.end]}"
    if new.change == "denial" and same_matter and bool(old.denied) != bool(new.denied):
        return "contradicted by a later report"
    return None


def revise(summary: list[Line], candidates: list[Line], memory: Memory, size: int, update: Update) -> None:
    """Let each candidate in if the summary is the better for it, and note the moves in `update`."""
    weights: dict[str, float] = {}

    def weight(stem: str) -> float:
        if stem not in weights:
            weights[stem] = log1p(1 + (memory.masks.get(stem, 0) & memory.anchors).bit_count())
        return weights[stem]

    for line in candidates:
        if outdated := [(old, why) for old in summary if (why := superseded(old, line))]:
            _swap(summary, line, outdated[0][1], outdated, update)
            continue
        stems = set(line.stems.split())
        twin = next((old for old in summary if _overlap(stems, old) >= REDUNDANT), None)
        if twin is None and len(summary) < size:
            _swap(summary, line, "new information", [], update)
            continue
        *worth, own = _worth([*summary, line], weight)
        weakest = summary.index(twin) if twin else min(range(len(summary)), key=worth.__getitem__)
        if own > MARGIN * worth[weakest]:
            reasons = (
                ("says it more fully", "said more fully") if twin else ("new information", "less important")
            )
            _swap(summary, line, reasons[0], [(summary[weakest], reasons[1])], update)
    if update.added:
        summary.sort(key=lambda line: -line.quality * sum(map(weight, line.stems.split())))
        del summary[size:]


def _overlap(stems: set[str], line: Line) -> float:
    theirs = line.stems.split()
    return len(stems.intersection(theirs)) / min(len(stems), len(theirs))


def _worth(lines: list[Line], weight: Callable[[str], float]) -> list[float]:
    """What each line adds to the others."""
    counts: dict[str, int] = {}
    split = [line.stems.split() for line in lines]
    for stems in split:
        for stem in stems:
            counts[stem] = counts.get(stem, 0) + 1
    return [
        line.quality * sum(weight(stem) / counts[stem] ** 2 for stem in stems)
        for line, stems in zip(lines, split, strict=True)
    ]


def _swap(
    summary: list[Line], line: Line, reason: str, leaving: list[tuple[Line, str]], update: Update
) -> None:
    for old, why in leaving:
        summary.remove(old)
        fresh = [moved for moved in update.added if moved.text == old.text]
        if fresh:  # it came with this same article, so no reader has seen it
            update.added.remove(fresh[0])
        else:
            update.removed.append(Moved(old.text, old.document, why, fingerprint(line.text)))
    summary.append(line)
    update.added.append(Moved(line.text, line.document, reason))


def describe(added: list[Moved], removed: list[Moved]) -> dict[str, list[dict[str, object]]]:
    """A summary's change as users read it. An added line lists the texts that it `replaces`."""

    def row(moved: Moved) -> dict[str, object]:
        document = {"source": moved.document.source, "id": moved.document.id}
        return {"text": moved.text, "document": document, "reason": moved.reason}

    return {
        "added": [
            row(new) | {"replaces": [old.text for old in removed if old.replaced_by == fingerprint(new.text)]}
            for new in added
        ],
        "removed": [row(old) for old in removed],
    }
