"""Follows the highest death toll that each story's articles report, and raises an alert when it rises."""

import re
from dataclasses import dataclass

from msgspec import Struct

from agents import core

DEATHS = re.compile(r"\b(\d[\d,]*) (?:people )?(?:dead|died|killed)|\b(?:killed|toll\D{1,40} to) (\d[\d,]*)")


@dataclass(frozen=True, kw_only=True)
class TollsConfig(core.CommonConfig):
    tolls_minimum: int = core.setting(5, "The lowest death toll that raises an alert", least=1)


class Toll(Struct):
    deaths: int
    sentence: str
    document: core.DocRef


REPORTED = core.FeatureKey("tolls", Toll)
# A row ends with its story. It is also deleted if the article that it quotes is forgotten or moved.
HIGHEST = core.Table("tolls.highest", Toll, per="story", quotes=lambda _, t: core.labels.document(t.document))


def extract(parsed: core.ParsedPost, config: TollsConfig) -> Toll | None:
    """Runs in intake, and finds the highest toll in one document."""
    found = [
        Toll(int((match[1] or match[2]).replace(",", "")), sentence, parsed.post.ref)
        for sentence in map(parsed.body.quote, parsed.body.sentences)
        for match in DEATHS.finditer(sentence)
    ]
    return max(found, key=lambda toll: toll.deaths, default=None)


class TollsAgent(core.AnalysisAgent):
    def on_document(self, event: core.DocumentAdded) -> None:
        toll, story, highest = REPORTED.of(event.document), event.story.id, self.table(HIGHEST)
        before = highest[story].deaths if story in highest else 0
        if toll is None or toll.deaths <= before:
            return
        highest[story] = toll
        if toll.deaths >= self.config.tolls_minimum and not event.quiet:
            alert = core.Alert(
                id=core.stable_id("toll", story, toll.deaths),
                kind="toll",
                at=core.iso_time(event.document.time),
                score=1 - before / toll.deaths,
                title=f"The death toll is now {toll.deaths}",
                story=story,
                evidence=[core.Evidence(text=toll.sentence, document=toll.document, url=event.document.url)],
            )
            self.alert(alert)


def tolls(state: core.State, *, at_least: int = 1) -> list[Toll]:
    """List each story's highest death toll, the worst first."""
    found = [toll for _, toll in state.view.rows(HIGHEST) if toll.deaths >= at_least]
    return sorted(found, key=lambda toll: -toll.deaths)


ANALYSIS = core.Analysis(
    name="tolls",
    agent=TollsAgent,
    extract=extract,
    kinds=("article",),
    tables=[HIGHEST],
    queries=[tolls],
    config=TollsConfig,
    alert_kinds=["toll"],
)
