"""Decides which pages to fetch and when. It runs beside the agents, so a slow server delays no tweet."""

import logging
import threading
import time
from collections.abc import Callable

from msgspec import Struct

from agents.depth.tables import PAGES, SUBJECTS, TWEETS, Subject
from agents.records.identity import stable_id
from agents.topics import REFERENCES
from newsloom.feeds.download import DownloadFailed
from newsloom.settings import Settings
from newsloom.wikipedia.api import RateLimited, Wikipedia
from stream.codec import decode, encode
from stream.engine import Engine
from stream.topics import Input

log = logging.getLogger(__name__)
SUBJECTS_A_ROUND = 20
IDLE_SECONDS = 5.0
RETRY_SECONDS = 600.0  # for a subject whose download failed
LEAST_BACK_OFF_SECONDS, MOST_BACK_OFF_SECONDS = 5.0, 3600.0
CONTEXT_TWEETS = 50


class Note(Struct, kw_only=True):
    """The cache's entry for a subject. The page itself is in the depth agent's table."""

    state: str
    until: float
    tweets: int
    digest: str = ""  # of the text last sent


def fetch_references(engine: Engine, settings: Settings, stop: threading.Event) -> None:
    """Run until `stop` is set, through outages. Returns at once unless NEWSLOOM_WIKIPEDIA is on."""
    if not settings.wikipedia:
        return
    if not settings.wikipedia_contact:
        log.warning("Wikipedia may refuse requests that name no contact. Set NEWSLOOM_WIKIPEDIA_CONTACT.")
    fetcher = Fetcher(engine, settings, stop)
    while not stop.is_set():
        try:
            wait = fetcher.round()
        except Exception as error:  # if this thread ended, references would stop unnoticed
            log.warning("Fetching from Wikipedia is paused: %s", error)
            wait = fetcher.back_off()
        stop.wait(wait)


class Fetcher:
    def __init__(
        self,
        engine: Engine,
        settings: Settings,
        stop: threading.Event,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._engine, self._stop, self._clock = engine, stop, clock
        self._lifetime = settings.wikipedia_refresh_hours * 3600
        self._wikipedia = Wikipedia(settings, lambda: stop.wait(settings.wikipedia_pause_seconds))
        self._failures = 0

    def round(self) -> float:
        """Look up the busiest subjects that are due. Gives the seconds to wait before the next round."""
        cache, now = self._engine.notes("wikipedia"), self._clock()
        notes: dict[str, Note] = {topic: decode(text.encode(), Note) for topic, text in cache.items()}
        subjects = dict(self._engine.view.rows(SUBJECTS))
        for topic, note in notes.items():
            if topic not in subjects and note.until <= now:
                del cache[topic]
        due = [topic for topic, subject in subjects.items() if _is_due(subject, notes.get(topic), now)]
        for topic in sorted(due, key=lambda topic: -subjects[topic].tweets)[:SUBJECTS_A_ROUND]:
            if self._stop.is_set():
                break
            subject = subjects[topic]
            digest = notes[topic].digest if topic in notes else ""
            note = Note(state="failed", until=now + RETRY_SECONDS, tweets=subject.tweets, digest=digest)
            try:
                self._fetch(topic, subject, note)
            except RateLimited as limit:
                return max(limit.seconds, self.back_off())
            except DownloadFailed as failure:
                log.warning("Could not fetch a page from Wikipedia (%s): %s.", subject.lang, failure)
            cache[topic] = encode(note).decode()
            if note.state == "failed":
                return self.back_off()
            self._failures = 0
        return 0.0 if len(due) > SUBJECTS_A_ROUND else IDLE_SECONDS

    def back_off(self) -> float:
        self._failures = min(self._failures + 1, 16)
        return float(min(LEAST_BACK_OFF_SECONDS * 2 ** (self._failures - 1), MOST_BACK_OFF_SECONDS))

    def _fetch(self, topic: str, subject: Subject, note: Note) -> None:
        page = self._engine.view.get(PAGES, topic)
        if page and not page.fetched:
            note.state = "given"
        else:
            found = self._wikipedia.look_up(subject.name, subject.lang, lambda: self._context(topic))
            if found.text and (page is None or stable_id(found.text) != note.digest):
                reference = {
                    "subject": subject.name,
                    "lang": subject.lang,
                    "text": found.text,
                    "fetched": True,
                }
                self._engine.send([Input(REFERENCES.name, encode(reference))])
                note.digest = stable_id(found.text)
            note.state = found.state
        note.until = self._clock() + self._lifetime

    def _context(self, topic: str) -> set[str]:
        view = self._engine.view
        keys = [key for key in view.keys(TWEETS) if key.startswith(topic)][-CONTEXT_TWEETS:]
        return {term for tweet in view.many(TWEETS, keys).values() for term in tweet.terms.split()}


def _is_due(subject: Subject, note: Note | None, now: float) -> bool:
    """More tweets may tell which meaning of an ambiguous subject is meant."""
    return not note or note.until <= now or (note.state == "ambiguous" and subject.tweets >= 2 * note.tweets)
