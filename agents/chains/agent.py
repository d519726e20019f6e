"""Keeps each story's sliding window, coherence history and timeline."""

from bisect import bisect_right
from collections import Counter
from itertools import chain

from agents.chains.analysis import ChainsConfig
from agents.chains.breaks import GROUP, Turn, alert_of, broken_link, drift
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
        self._follow(event, window, Article(shortened(headline), document.url, profile))
        self._windows[story] = window

        latest = (article.profile.words for _, article in self._read(story, window.members))
        theme = Counter(chain.from_iterable(latest))
        self._calendars.add(story, document.ref, contribution(event, profile, theme))

    def _follow(self, event: DocumentAdded, window: Window, article: Article) -> None:
        """Put an article in its place in event time. One older than a full window changes nothing."""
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
        self._hold(story, window, [*members[:place], member, *members[place:]][excess:], origin)
        if measures := self._measure(story, window):
            self._record(story, window, measures)
            self._judge(event, window, measures, earlier, place - excess)

    def _judge(
        self, event: DocumentAdded, window: Window, measures: Measures, earlier: Measures | None, place: int
    ) -> None:
        story, limit = event.story.id, self._config.chain_break
        members, latest, turn = self._read(story, window.members), window.members[-GROUP:], None
        if (link := broken_link(measures, earlier, place, limit)) is not None:
            turn = Turn("break", link, measures.links[link].strength, members[:place], [members[place]])
        elif len(window.origin) == GROUP == len(latest) and not any(m in window.origin for m in latest):
            before, after = self._read(story, window.origin), members[-GROUP:]
            strength = drift([a for _, a in before], [a for _, a in after], limit)
            if strength is not None:
                turn = Turn("drift", measures.weakest or 0, strength, before, after)
                self._hold(story, window, window.members, origin=latest)
        if turn and not window.resting and not event.quiet:
            self.alert(alert_of(turn, event, members, measures))
            window.resting = self._config.chain_window
        else:
            window.resting = max(window.resting - 1, 0)

    def _measure(self, story: str, window: Window) -> Measures | None:
        profiles = [article.profile for _, article in self._read(story, window.members)]
        window.measures = measure(Bags.of(profiles)) if len(profiles) > 1 else None
        return window.measures

    def _record(self, story: str, window: Window, measures: Measures) -> None:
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
        self._hold(story, window, members, origin)
        self._measure(story, window)
        self._windows[story] = window

    def _redact_history(self, story: str, points: list[Point], what: labels.Removal) -> None:
        self._histories[story] = [p for p in points if not any(labels.covers(what, r) for r in p.weakest)]

    def _hold(self, story: str, window: Window, members: list[Member], origin: list[Member]) -> None:
        """Set a window's articles, and let go of those that it no longer needs."""
        for member in dict.fromkeys((*window.members, *window.origin)):
            if member not in members and member not in origin:
                del self._articles[key_in(story, member.ref)]
        window.members, window.origin = members, origin

    def _read(self, story: str, members: list[Member]) -> list[tuple[Member, Article]]:
        return [(member, self._articles[key_in(story, member.ref)]) for member in members]

    def _on_window_deleted(self, story: str, window: Window, _: object) -> None:
        self._hold(story, window, [], [])
        self.storage.expire(labels.story(story))
