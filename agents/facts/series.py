"""Sorts a story's reports by what they count, and decides which figure of each series is current."""

from collections import Counter, defaultdict
from typing import NamedTuple

from agents.core.identity import DAY
from agents.facts.records import MAX_ALIKE, Claim, Report
from agents.text.figures import TOLLS

KINDS = (*TOLLS, "vote", "price", "state")  # in the order shown
STEP, LEAP = 1.5, 3  # a toll that multiplies by more is doubted until others give it too
ROUNDING = 0.15  # how far "about 100" and "more than 100" reach
ESTABLISHED, MANY = 3, 10  # publishers
FEW_ARTICLES = 3  # in a larger story, a toll needs a headline or a second report
ASIDE_WORDS = 25
ARTICLES_A_REPORT = 30  # a story of many articles needs several that give a figure


class Series(NamedTuple):
    kind: str
    subject: str | None
    place: str | None
    reports: list[Report]
    history: list[Report]  # those that changed the figure; the last is current


def series_of(reports: list[Report], articles: int) -> list[Series]:
    """The facts of a story, from its reports in event time and the number of its articles."""
    groups = defaultdict(list)
    for report in (report for report in reports if not report.claim.rival):
        key = report.claim.kind, _subject(report.claim, reports).lower()
        if report.claim.shown != "none" or key in groups:  # that none is missing is news only if some were
            groups[key].append(report)
    found = []
    for (kind, _), group in groups.items():
        for members in _by_place(group):
            members = _borne_out(members) if kind in TOLLS and kind != "missing" else members
            history = _toll_history(members) if kind in TOLLS else _history(members)
            subject = max((report.claim.subject or "" for report in members), key=len) or None
            found.append(Series(kind, subject, None, members, history))
    found = [series for series in found if _is_news(series, found, articles)]
    shown = [series for series in found if _is_settled(series) and _stands_apart(series, found)]
    alike = Counter((series.kind, series.subject) for series in shown)
    found = [s._replace(place=_place(s)) if alike[s.kind, s.subject] > 1 else s for s in shown]
    return sorted(found, key=lambda s: (KINDS.index(s.kind), bool(s.subject), -len(s.reports)))


def comparable(report: Report, reports: list[Report]) -> list[Report]:
    """The reports that count the same thing in the same place as this one, which is among them."""
    kind, subject = report.claim.kind, _subject(report.claim, reports).lower()
    alike = [r for r in reports if r.claim.kind == kind and _subject(r.claim, reports).lower() == subject]
    return next((group for group in _by_place(alike) if report in group), [])


def agrees(claim: Claim, other: Claim) -> bool:
    """Whether `claim` is the same figure as `other`, or a rounder way of giving it."""
    if claim.kind not in TOLLS:
        return claim.shown == other.shown
    low, high = claim.value, claim.high or claim.value
    if claim.qualifier in ("more than", "about") and (claim.qualifier == "about" or low % 10 == 0):
        high *= 1 + ROUNDING
    if claim.qualifier in ("about", "up to"):
        low *= 1 - ROUNDING
    return low <= other.value <= high


def _subject(claim: Claim, reports: list[Report]) -> str:
    """A tally is of the body that others give it to, and "the airport" is the one that the story names."""
    own = claim.subject or ""
    if claim.kind in TOLLS:
        return own
    others = [r.claim for r in reports if r.claim.kind == claim.kind and r.claim.subject]
    if claim.kind == "vote":
        return own or next((other.subject or "" for other in others if other.shown == claim.shown), "")
    words, names = _words(own), {_words(other.subject or "") for other in others}
    fuller = [name for name in names if words < name]
    return " ".join(sorted(fuller[0] if len(fuller) == 1 else words))


def _words(name: str) -> frozenset[str]:
    """The "Port of Kessock" is "Kessock port"."""
    return frozenset(name.lower().split()) - {"of"}


def _by_place(reports: list[Report]) -> list[list[Report]]:
    """The reports of the story's main place, which include those that name none, and those of each other.

    A town and its country are one place if the articles name them together or give them the same figure,
    but not if one article gives each its own figure.
    """
    named = defaultdict(list)
    for report in reports:
        named[report.claim.place].append(report)
    main = named.pop(None, [])
    mentions = Counter(place for r in reports for place in {r.claim.place, *r.claim.setting})
    ranked = sorted(named, key=lambda place: -mentions[place])
    apart = []
    for place in ranked:
        given = {r.document: r.claim for r in main}
        figures = {r.claim.value for r in main}
        if len(figures) > 1:  # among several, small ones are equal by chance
            figures = {value for value in figures if value >= 10}
        votes = 0
        for report in named[place]:
            claim, beside = report.claim, given.get(report.document)
            if beside and (
                not _same_name(beside.place, place) if beside.place else beside.value > claim.value
            ):
                votes -= 1
            else:
                together = any(_same_name(ranked[0], other) for other in (place, *claim.setting))
                votes += 1 if together or claim.value in figures else -1
        if votes > 0:
            main += named[place]
        else:
            apart.append(named[place])
    return [sorted(group, key=lambda report: report.time) for group in (main, *apart) if group]


def _same_name(a: str | None, b: str | None) -> bool:
    """A name that contains another, as "North Kessock" does "Kessock", is taken for the same place."""
    shorter, longer = sorted((set((name or "").lower().split()) for name in (a, b)), key=len)
    return shorter <= longer


def _place(series: Series) -> str | None:
    """A count that some reports give without a place is the whole story's."""
    places = [report.claim.place for report in series.reports]
    return None if None in places else max(places, key=places.count)


def _is_news(series: Series, story: list[Series], articles: int) -> bool:
    """A figure that few articles give, or that none leads with, is usually background."""

    def leads(each: Series) -> bool:
        return any(report.claim.leads for report in each.reports)

    if len(series.reports) < min(articles / ARTICLES_A_REPORT, MAX_ALIKE):
        return False
    if series.kind not in TOLLS:
        return series.kind == "price" or leads(series) or _voices(series.reports) > 1
    if len(series.reports) == 1 and articles > FEW_ARTICLES and not series.reports[0].claim.headlined:
        return False
    if len(series.reports) == 1 and _is_aside(series.reports[0]) and series.kind == "dead":
        return False
    rivals = [other for other in story if other.kind == series.kind]
    if len(series.reports) < max(len(other.reports) for other in rivals) / 4:
        return False
    whole = not series.subject and len(rivals) == 1
    return leads(series) or (whole and any(other.kind == "dead" and leads(other) for other in story))


def _is_aside(report: Report) -> bool:
    """A long sentence that is not among the first two has another point, and gives the toll in passing."""
    return (
        not report.claim.headlined
        and (report.claim.sentence or 0) > 1
        and len(report.text.split()) > ASIDE_WORDS
    )


def _stands_apart(series: Series, story: list[Series]) -> bool:
    """Two place names may mean one place. Unless a sentence or several publishers tell them apart, only the
    count with more reports is shown, and not even that once the other has passed it."""
    current, texts = series.history[-1], {report.text for report in series.reports}
    for other in story:
        if other is series or (other.kind, other.subject) != (series.kind, series.subject):
            continue
        theirs, voices = other.history[-1], (_voices(series.reports), _voices(other.reports))
        contrasted = any(report.text in texts for report in other.reports)
        if contrasted or (min(voices) > 1 and theirs.claim.value != current.claim.value):
            continue
        passed = theirs.time >= current.time and theirs.claim.value > current.claim.value
        outranked = (voices[1], theirs.claim.value, theirs.text) > (
            voices[0],
            current.claim.value,
            current.text,
        )
        if passed or outranked:
            return False
    return True


def _is_settled(series: Series) -> bool:
    """A toll is withheld while a far higher one is the last word, or the reports count several events."""
    current = series.history[-1].claim
    later = [report.claim for report in series.reports if report.time >= series.history[-1].time]
    other = [claim for claim in later if not any(agrees(claim, old.claim) for old in series.history)]
    doubted = later[-1] in other and later[-1].value > STEP * current.value
    passed = sum(claim.value > current.value for claim in other) >= sum(agrees(c, current) for c in later)
    return series.kind not in TOLLS or not (doubted or passed or 2 * len(other) > len(later))


def _borne_out(reports: list[Report]) -> list[Report]:
    """Drops each figure that a lower one has far outnumbered since it appeared, as a stray or a mistake."""
    by_value = defaultdict(list)
    for report in reports:
        by_value[report.claim.value].append(report)

    def is_stray(value: float, own: list[Report]) -> bool:
        lower = (others for other, others in by_value.items() if other < value)
        since = ([r for r in others if r.time > own[0].time] for others in lower)
        lasting = (others for others in since if others and others[-1].time - own[0].time >= DAY)
        return any(_voices(others) > max(2 * _voices(own), ESTABLISHED - 1) for others in lasting)

    strays = {v for v, own in by_value.items() if not any(r.claim.change for r in own) and is_stray(v, own)}
    return [report for report in reports if report.claim.value not in strays]


def _history(reports: list[Report]) -> list[Report]:
    """The latest holds. A vote or a price given before is a slow report, but a road can close again."""
    history: list[Report] = []
    for report in reports:
        earlier = history[-1:] if report.claim.kind == "state" else history
        if not any(agrees(report.claim, old.claim) for old in earlier):
            history.append(report)
    return history


def _toll_history(reports: list[Report]) -> list[Report]:
    """A toll rises. It falls only if it is revised, or if later reports do not bear it out."""
    history, withdrawn = list[Report](), set[float]()
    for at, report in enumerate(reports):
        so_far, claim = reports[: at + 1], report.claim
        # A figure that a lower one outnumbered comes back only with word of a rise.
        passed = (
            claim.kind != "missing"
            and not claim.change
            and any(claim.value == h.claim.value for h in history)
        )
        if not history or (claim.value not in withdrawn and not passed and _replaces(history, so_far)):
            if claim.change == "revision":
                withdrawn |= {old.claim.value for old in history if old.claim.value > claim.value}
            history.append(report)
    return history


def _replaces(history: list[Report], reports: list[Report]) -> bool:
    """Whether the last of the reports gives a new current figure."""
    claim, current = reports[-1].claim, history[-1].claim
    is_new = all(claim.value != old.claim.value for old in history)
    if agrees(claim, current):
        return False
    if agrees(current, claim) and claim.qualifier in (None, "at least"):
        return is_new  # it is more exact
    backing = [report for report in reports if agrees(report.claim, current)]
    alike = [report for report in reports if agrees(report.claim, claim)]
    if claim.value > current.value:
        earlier = _voices([report for report in reports if not agrees(report.claim, claim)])
        return bool(claim.change) or _voices(alike) >= min(_needed(claim, current, earlier), earlier)
    if claim.change == "revision":
        return not any(old.claim.change == "revision" and old.claim.value == claim.value for old in history)
    if claim.kind == "missing":  # people are found
        return is_new and (_voices(backing) < ESTABLISHED or _voices(alike) > 1)
    # With no word of a revision, a somewhat lower figure must be new and outnumber the current one.
    lasting = reports[-1].time - history[-1].time >= DAY
    since = [report for report in alike if lasting or report.time > backing[-1].time]
    exact = claim.qualifier is None and claim.value > current.value / 2
    return is_new and exact and _voices(since) > _voices(backing)


def _needed(claim: Claim, current: Claim, voices: int) -> int:
    """How many publishers must give a higher figure, if none says that the toll has risen."""
    if claim.value > (STEP if voices >= MANY else LEAP) * current.value:
        return ESTABLISHED
    leads = claim.place and claim.leads
    return 2 if voices >= MANY or (claim.value > STEP * current.value and not leads) else 1


def _voices(reports: list[Report]) -> int:
    """How many publishers gave them. Those that print the same sentence count as one."""
    return min(len({report.voice for report in reports}), len({report.text for report in reports}))
