"""Tells whether a sentence gives a figure that has been overtaken, and finds one that gives the current."""

from collections.abc import Sequence

from agents.facts.records import Report
from agents.facts.series import Series, agrees
from agents.text.figures import NUMBERS, PEOPLE, TOLLS, Figure
from agents.text.statements import ENDED
from agents.text.words import WORD

MAX_WORDS = 60  # of a line of a summary


def is_overtaken(text: str, figures: Sequence[Figure], series: Series) -> bool:
    """It is not if it has the current figure too, as "rose from 12 to 31" does. A vote is never overtaken."""
    if series.kind == "vote" or gives_current(text, figures, series):
        return False
    old = _overtaken(series)
    if any(report.text == text for report in old):
        return True
    return not _counts(text, figures, series).isdisjoint(report.claim.value for report in old)


def gives_current(text: str, figures: Sequence[Figure], series: Series) -> bool:
    current = series.history[-1]
    if text == current.text:
        return True
    # In "fell to 42 from 52", the parse does not always say what 42 counts.
    return bool(_counts(text, figures, series)) and current.claim.value in _numbers(text)


def replacement(series: Series, story: list[Series]) -> Report | None:
    """The fullest report of the current figure that has no old figure of the story's other facts."""

    def is_current(report: Report) -> bool:
        numbers = _numbers(report.text)
        others = (s for s in story if s.kind in TOLLS and s.history[-1].claim.value not in numbers)
        return numbers.isdisjoint(old.claim.value for other in others for old in _overtaken(other))

    current = series.history[-1]
    reports = (r for r in series.reports if r.time >= current.time and r.claim.value == current.claim.value)
    quotable = (r for r in reports if len(r.text.split()) <= MAX_WORDS and is_current(r))
    return max(quotable, key=lambda r: (bool(ENDED.search(r.text)), len(r.text)), default=None)


def _overtaken(series: Series) -> list[Report]:
    """The reports of figures that were current, and of the lower ones from before the current figure."""
    current = series.history[-1]
    earlier = (r.claim.value for r in series.reports if r.time <= current.time)
    old = {r.claim.value for r in series.history} | {v for v in earlier if v < current.claim.value}
    return [r for r in series.reports if r.claim.value in old and not agrees(r.claim, current.claim)]


def _counts(text: str, figures: Sequence[Figure], series: Series) -> set[float]:
    """The sentence's figures that may count what the series does."""
    if series.kind not in TOLLS or any(name and name not in text for name in (series.subject, series.place)):
        return set()
    return {figure.value for figure in figures if figure.unit == series.kind or figure.unit in PEOPLE}


def _numbers(text: str) -> set[float]:
    words = [word.replace(",", "") for word in WORD.findall(text.lower())]
    return {float(word) if word.isdecimal() else NUMBERS.get(word, -1) for word in words}
