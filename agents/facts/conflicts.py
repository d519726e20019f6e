"""Finds the report that a new figure conflicts with, and says whether they are in dispute."""

import re
from collections.abc import Iterator

from msgspec import structs

from agents.core.conflicts import Case, Conflict, Statement
from agents.core.identity import UNKNOWN_SOURCE
from agents.facts.records import LEAD, Claim, Report
from agents.facts.series import agrees, comparable
from agents.text.attribution import different_speakers, same_speaker
from agents.text.conflicts import SAME_TIME, at_one_time

# The ratio of two figures in dispute. The second is for a lower figure that says "at least". Beyond the
# third, one is usually a day's count and the other a total.
APART, FAR_APART, MAX_APART = 1.2, 2, 20
MAX_WORDS = 45
MAX_FIGURES = 2  # with more about at one time, a toll is still being counted, or counts several things
SETTLING = 3  # publishers that give one figure after a dispute
SCORE = 0.8
# With one of these, a figure is an old one or only the worst cases.
_OLD_OR_PART = re.compile(r"\b(?:earlier|initially|previously|critically|seriously|badly)\b", re.IGNORECASE)


def conflict_with(new: Report, reports: list[Report]) -> Conflict | None:
    """`reports` are the story's, the new one among them."""
    others = [report for report in comparable(new, reports) if report is not new]
    for old in reversed(others):
        if _differ(old.claim, new.claim) and (case := _case(old, new, others)):
            return conflict(case, old, new)
    return None


def conflict(case: Case, old: Report, new: Report) -> Conflict:
    first, second = sorted((old, new), key=lambda report: report.time)
    return Conflict(
        case=case,
        claim=[_statement(first)],
        counterclaim=[_statement(second)],
        score=SCORE,
        about=new.claim.kind,
    )


def continuations(new: Report, reports: list[Report], known: list[Conflict]) -> Iterator[Conflict]:
    """What a report adds to the open disputes on its figure: it carries one side, or settles the matter."""
    others = comparable(new, reports)
    for dispute in known:
        if dispute.case != "dispute" or dispute.settled_by or dispute.about != new.claim.kind:
            continue
        a, b = (next((r for r in others if _statement(r) in side), None) for side in dispute.sides)
        if not (a and b) or _statement(new) in dispute.statements:
            continue
        found = structs.replace(dispute, claim=dispute.claim[:1], counterclaim=dispute.counterclaim[:1])
        if _settles(new, a, b, others):
            found.settled_by = _statement(new)
        else:
            for side, report in zip(found.sides, (a, b), strict=True):
                side += [_statement(new)] if agrees(new.claim, report.claim) else []
        yield found


def _case(old: Report, new: Report, others: list[Report]) -> Case | None:
    """None if the later report is only slow, or if it is unclear that both count the same."""
    first, second = sorted((old, new), key=lambda report: report.time)
    a, b = first.claim, second.claim
    update: Case | None = "update" if old is others[-1] and first.document != second.document else None
    if b.kind == "state":
        return update
    if (
        any(agrees(b, r.claim) for r in others if r is not second and r.time <= second.time)
        or b.kind == "vote"
    ):
        return None
    if b.change or b.kind == "price":
        return update
    cited = a.speaker and b.speaker and different_speakers(a.speaker, b.speaker)
    if cited and _at_odds(first, second, others):
        return "dispute"
    if b.value > a.value or b.kind == "missing":
        return update
    if b.qualifier or first.document == second.document or not _same_matter(first, second):
        return None
    if first.voice == second.voice:
        return "correction"
    # With no speaker and no publisher, there is nobody whose word it is.
    named = UNKNOWN_SOURCE not in (first.document.source, second.document.source)
    rivals = named and not a.change and at_one_time(first.time, second.time)
    return "dispute" if rivals and _at_odds(first, second, others) else None


def _at_odds(first: Report, second: Report, others: list[Report]) -> bool:
    """Whether they count one thing at one time, and differ by more than rounding or a little delay."""
    low, high = sorted((first.claim, second.claim), key=lambda claim: claim.value)
    near = {r.claim.value for r in others if abs(r.time - second.time) <= SAME_TIME}
    if second.time - first.time > SAME_TIME or len(near | {low.value, high.value}) > MAX_FIGURES:
        return False
    least = FAR_APART if low.qualifier in ("at least", "more than") else APART
    if not least * low.value <= high.value <= MAX_APART * low.value or high.value - low.value < 2:
        return False
    return _same_matter(first, second) and not any(_OLD_OR_PART.search(r.text) for r in (first, second))


def _same_matter(a: Report, b: Report) -> bool:
    """They are neighbours in one article, or each is a plain sentence in its article's lead."""
    places = [report.claim.sentence or 0 for report in (a, b)]
    if a.document == b.document:
        return abs(places[0] - places[1]) <= 1
    return max(places) < LEAD and max(len(report.text.split()) for report in (a, b)) <= MAX_WORDS


def _differ(a: Claim, b: Claim) -> bool:
    return not (agrees(a, b) or agrees(b, a))


def _settles(new: Report, a: Report, b: Report, others: list[Report]) -> bool:
    """One side has come round to the other's figure, or for a while all have given one figure."""
    if new.time <= max(a.time, b.time):
        return False
    for own, other in (a, b), (b, a):
        speakers = own.claim.speaker, new.claim.speaker
        same = (
            same_speaker(speakers[0], speakers[1]) if speakers[0] and speakers[1] else own.voice == new.voice
        )
        if same and agrees(new.claim, other.claim) and (speakers[0] is None or speakers[1] is not None):
            return True
    since = [report for report in others if report.time > max(a.time, b.time) + SAME_TIME][-SETTLING:]
    agreed = {report.voice for report in since if not _differ(report.claim, new.claim)}
    # Three reports of one side's figure do not show that the other side has given way.
    cited = a.claim.speaker and b.claim.speaker and any(agrees(new.claim, r.claim) for r in (a, b))
    return len(agreed) == SETTLING and not cited


def _statement(report: Report) -> Statement:
    return Statement(
        text=report.text,
        document=report.document,
        time=report.time,
        voice=report.voice,
        url=report.url,
        speaker=report.claim.speaker,
        marks=[report.claim.span],
    )
