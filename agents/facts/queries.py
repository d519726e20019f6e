"""A story's current facts, as users read them."""

from msgspec import Struct

from agents.core.identity import DocRef, iso_time
from agents.core.query import build
from agents.core.state import State, StoryId
from agents.core.stories import STORIES
from agents.facts.records import REPORTS, Qualifier, Report
from agents.facts.series import Series, series_of


class FactReport(Struct):
    """A figure or a state, and the sentence that first gave it."""

    shown: str  # such as "at least 31", "52–48" or "closed"
    value: (
        float  # of a range, its bottom; of a vote, the first tally; of a state, 1 for open and 0 for closed
    )
    high: float | None  # the top of a range
    qualifier: Qualifier | None
    text: str
    marks: list[tuple[int, int]]  # where `text` gives it
    document: DocRef
    url: str | None
    at: str


class Fact(FactReport):
    """Its own fields are those of the current figure."""

    label: str  # the next three as a heading, such as "Dead (soldiers, Kessock)"
    kind: str
    subject: str | None
    place: str | None  # given if the story has such counts for several places
    history: list[FactReport]  # oldest first, ending with the current one

    def overtakes(self, *texts: str | None) -> bool:
        """Whether these sentences gave only an older figure. Each vote is on a question of its own."""
        told = [said.value for said in self.history if said.text in texts]
        return self.kind != "vote" and bool(told) and self.value not in told


def facts(state: State, story: StoryId) -> list[Fact]:
    """List a story's current figures and states, each with its source and history."""
    story = state.story(story).id
    return [fact_of(series) for series in story_series(state, [story])[story]]


def story_series(state: State, stories: list[str]) -> dict[str, list[Series]]:
    reports = state.view.many(REPORTS, stories)
    rows = state.view.many(STORIES, list(reports))
    return {id: series_of(reports[id], rows[id].articles) if id in rows else [] for id in stories}


def fact_of(series: Series) -> Fact:
    history = [_report(report) for report in series.history]
    detail = ", ".join(filter(None, (series.subject, series.place)))
    label = series.kind.title() + (f" ({detail})" if detail else "")
    return build(
        Fact,
        history[-1],
        label=label,
        kind=series.kind,
        subject=series.subject,
        place=series.place,
        history=history,
    )


def _report(report: Report) -> FactReport:
    return build(
        FactReport,
        report.claim,
        text=report.text,
        marks=[report.claim.span],
        document=report.document,
        url=report.url,
        at=iso_time(report.time),
    )
