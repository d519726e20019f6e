"""Keeps each story's sliding window, coherence history and calendar."""

from bisect import bisect_right
from itertools import chain

from agents.chains.analysis import ChainsConfig
from agents.chains.breaks import GROUP, TopicChange, alert_of, broken_link, drift
from agents.chains.calendars import Calendars
from agents.chains.coherence import Bags
from agents.chains.measures import measure
from agents.chains.profiles import count_terms, profile_of
from agents.chains.records import Measures
from agents.chains.tables import ARTICLES, HISTORIES, WINDOWS, Article, Member, Point, Window, key_in
from agents.chains.timeline import contribution, shortened
from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.events import DocumentAdded
from stream.agent import Context


class ChainsAgent(AnalysisAgent):
    def __init__(self, context: Context, config: ChainsConfig) -> None:
        super().__init__(context, config)
        self._config = config
        self._windows = self.table(WINDOWS, self._on_window_deleted, self._redact_window)
        self._articles = self.table(ARTICLES)
        self._histories = self.table(HISTORIES, redact=self._redact_history)
        self._calendars = Calendars(self.storage)

    def on_document(self, event: DocumentAdded) -> None:
        document, story = event.document, event.story.id
        content = [sentence for _, sentence in event.content()]
        headline = (document.title or (content or document.sentences)[0]).text
        profile = profile_of(count_terms(document.title, content), event.idf)
        window = self._windows.get(story) or Window()
        self._add_to_window(event, window, Article(shortened(headline), document.url, profile))
        self._windows[story] = window

        latest = (article.profile.words for _, article in self._with_articles(story, window.members))
        self._calendars.add(story, document.ref, *contribution(event, chain.from_iterable(latest)))

    def _add_to_window(self, event: DocumentAdded, window: Window, article: Article) -> None:
        """Insert an article by event time. One that is older than a full window changes nothing."""
        story, member = event.story.id, Member(event.document.ref, event.document.time)
        members, earlier = window.members, window.measures
        if any(held.ref == member.ref for held in (*members, *window.origin)):
            self._articles[key_in(story, member.ref)] = article
            self._measure(story, window)
            return
        place = bisect_right(members, member.time, key=lambda m: m.time)
        excess = max(len(members) + 1 - self._config.chain_window, 0)
        if place < excess or event.edit:
            return

        self._articles[key_in(story, member.ref)] = article
        origin = window.origin if len(window.origin) == GROUP else [*window.origin, member]
        self._set_members(story, window, [*members[:place], member, *members[place:]][excess:], origin)
        if measures := self._measure(story, window):
            self._add_to_history(story, window, measures)
            self._check_for_change(event, window, measures, earlier, place - excess)

    def _check_for_change(
        self, event: DocumentAdded, window: Window, measures: Measures, earlier: Measures | None, place: int
    ) -> None:
        """Alert if the article that was inserted at `place` broke the chain, or if the story has drifted."""
        story, links, limit = event.story.id, measures.links, self._config.chain_break
        members, latest, change = self._with_articles(story, window.members), window.members[-GROUP:], None
        if (link := broken_link(measures, earlier, place, limit)) is not None:
            change = TopicChange("break", link, links[link].strength, members[:place], [members[place]])
        elif len(window.origin) == GROUP == len(latest) and not any(m in window.origin for m in latest):
            before, after = self._with_articles(story, window.origin), members[-GROUP:]
            strength = drift([a for _, a in before], [a for _, a in after], limit)
            if strength is not None:
                change = TopicChange("drift", measures.weakest or 0, strength, before, after)
                self._set_members(story, window, window.members, origin=latest)
        if change and not window.cooldown and not event.quiet:
            self.alert(alert_of(change, event, members, measures))
            window.cooldown = self._config.chain_window
        else:
            window.cooldown = max(window.cooldown - 1, 0)

    def _measure(self, story: str, window: Window) -> Measures | None:
        profiles = [article.profile for _, article in self._with_articles(story, window.members)]
        window.measures = measure(Bags.of(profiles)) if len(profiles) > 1 else None
        return window.measures

    def _add_to_history(self, story: str, window: Window, measures: Measures) -> None:
        members, at = window.members, measures.weakest or 0
        point = Point(
            time=members[-1].time,
            articles=len(members),
            coherence=measures.coherence,
            minedge=measures.minedge,
            dispersion=measures.dispersion,
            weakest=(members[at].ref, members[at + 1].ref),
            strength=measures.links[at].strength,
            words=measures.links[at].words,
        )
        self._histories[story] = [*self._histories.get(story, []), point][-self._config.chain_history :]

    def _redact_window(self, story: str, window: Window, what: labels.Removal) -> None:
        members, origin = (
            [member for member in group if not labels.covers(what, member.ref)]
            for group in (window.members, window.origin)
        )
        self._set_members(story, window, members, origin)
        self._measure(story, window)
        self._windows[story] = window

    def _redact_history(self, story: str, points: list[Point], what: labels.Removal) -> None:
        self._histories[story] = [p for p in points if not any(labels.covers(what, r) for r in p.weakest)]

    def _set_members(self, story: str, window: Window, members: list[Member], origin: list[Member]) -> None:
        """Set a window's articles, and delete the rows of those that left it."""
        for member in dict.fromkeys((*window.members, *window.origin)):
            if member not in members and member not in origin:
                del self._articles[key_in(story, member.ref)]
        window.members, window.origin = members, origin

    def _with_articles(self, story: str, members: list[Member]) -> list[tuple[Member, Article]]:
        return [(member, self._articles[key_in(story, member.ref)]) for member in members]

    def _on_window_deleted(self, story: str, window: Window, _: object) -> None:
        self._set_members(story, window, [], [])
        self.storage.expire(labels.story(story))
