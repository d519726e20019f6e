"""The facts agent: keeps what each story's articles have said of its figures and states."""

from bisect import insort
from collections import Counter

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.conflicts import FIGURE_CONFLICTS, Conflict
from agents.core.events import DocumentAdded
from agents.core.settings import CommonConfig
from agents.facts import conflicts
from agents.facts.records import CLAIMS, MAX_ALIKE, REPORTS, Report
from agents.text.conflicts import ConflictLog
from agents.text.hashes import fingerprint32
from stream.agent import Context

MAX_REPORTS = 200  # of a story


class FactsAgent(AnalysisAgent):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        super().__init__(context, config)
        self._reports = self.table(REPORTS, redact=self._redact)
        self._conflicts = ConflictLog(self, FIGURE_CONFLICTS)

    def on_document(self, event: DocumentAdded) -> None:
        document, story = event.document, event.story.id
        stored = self._reports.get(story, [])
        reports = [report for report in stored if report.document != document.ref]  # an edit replaces them
        self._conflicts.follow(event)
        # A reprint or a translation gives an old figure under a new time.
        for claim in [] if event.duplicate_of or event.translation else CLAIMS.of(document) or []:
            sentence = document.title if claim.sentence is None else document.sentences[claim.sentence]
            if sentence and claim.sentence not in event.boilerplate:
                voice = fingerprint32(event.voice)
                report = Report(
                    claim, sentence.text, document.ref, document.time, voice, document.url, document.lang
                )
                add(reports, report)
                for found in self._conflicts_of(report, reports, stored, story):
                    self._conflicts.add(event, found, important=claim.leads)
        if reports != stored:
            self._save(story, reports)

    def _conflicts_of(
        self, new: Report, reports: list[Report], stored: list[Report], story: str
    ) -> list[Conflict]:
        counted = new.claim.kind, new.claim.subject, new.claim.place, new.claim.rival
        for old in (report for report in stored if report.document == new.document):
            claim = old.claim
            if (
                claim.kind,
                claim.subject,
                claim.place,
                claim.rival,
            ) == counted and claim.value != new.claim.value:
                grew = new.claim.change or new.claim.value > claim.value or claim.kind in ("missing", "price")
                return [conflicts.conflict("update" if grew else "correction", old, new)]
        continued = list(conflicts.continuations(new, reports, self._conflicts.of(story)))
        found = conflicts.conflict_with(new, reports)
        # One open dispute on a figure is enough: a third count would be the same news again.
        return continued + ([found] if found and not (continued and found.case == "dispute") else [])

    def _redact(self, story: str, reports: list[Report], what: labels.Removal) -> None:
        self._save(story, [report for report in reports if not labels.covers(what, report.document)])

    def _save(self, story: str, reports: list[Report]) -> None:
        if reports:
            self._reports[story] = reports
        else:
            self._reports.discard(story)


def add(reports: list[Report], report: Report) -> None:
    """Add a report in event time, and drop the one that matters least if there are too many."""
    insort(reports, report, key=lambda each: each.time)
    alike = [each for each in reports if _figure(each) == _figure(report)]
    if len(alike) > MAX_ALIKE:
        middle = alike[MAX_ALIKE // 2 : -1]
        reports.remove(min(middle, key=lambda each: each.claim.change == "revision"))
    elif len(reports) > MAX_REPORTS:
        [(commonest, _)] = Counter(each.claim.kind for each in reports).most_common(1)
        reports.remove(next(each for each in reports if each.claim.kind == commonest))


def _figure(report: Report) -> tuple[object, ...]:
    claim = report.claim
    return claim.kind, claim.subject, claim.place, claim.value
