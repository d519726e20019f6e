"""Decides which pages to fetch and when. It runs beside the agents, so a slow server delays no tweet."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from agents.core.identity import stable_id
from agents.core.topics import REFERENCES
from agents.depth.tables import FETCHED, PAGES, SUBJECTS, TWEETS, WITHDRAWN, Subject, withdrawal_key
from newsloom.feeds.download import DownloadFailed
from newsloom.settings import Settings
from newsloom.wikipedia.api import RateLimited, Wikipedia
from stream.codec import decode, encode
from stream.engine import Engine
from stream.topics import Input

log = logging.getLogger(__name__)
SUBJECTS_A_ROUND = 20
IDLE_SECONDS = 5.0
RETRY_SECONDS = 600.0  # for a subject whose download failed, or whose page is no longer stored
LEAST_BACK_OFF_SECONDS, MOST_BACK_OFF_SECONDS = 5.0, 3600.0
CONTEXT_TWEETS = 50
MAX_UNUSED_ENTRIES = 5_000  # cache entries of subjects that are no longer tweeted about


class CacheEntry(Struct, kw_only=True):
    """The cache's entry for a subject. The page itself is in the depth agent's table."""

    state: str
    checked: float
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
        self._failures = Counter[str]()  # consecutive failures by language, or under "" for all
        self._resume: dict[str, float] = {}  # by language, since each has a server of its own

    def round(self) -> float:
        """Look up the busiest subjects that are due. Gives the seconds to wait before the next round."""
        cache, view, now = self._engine.notes("wikipedia"), self._engine.view, self._clock()
        entries = {topic: decode(text.encode(), CacheEntry) for topic, text in cache.items()}
        subjects, given, fetched = dict(view.rows(SUBJECTS)), set(view.keys(PAGES)), set(view.keys(FETCHED))
        unused = sorted(entries.keys() - subjects.keys(), key=lambda topic: entries[topic].checked)
        for topic in unused[:-MAX_UNUSED_ENTRIES]:
            del cache[topic]
        withdrawn = set(view.keys(WITHDRAWN))
        due = [
            topic
            for topic, subject in subjects.items()
            if topic not in given
            and withdrawal_key(subject.name) not in withdrawn
            and self._resume.get(subject.lang, now) <= now
            and self._is_due(subject, entries.get(topic), topic in fetched)
        ]
        for topic in sorted(due, key=lambda topic: -subjects[topic].tweets)[:SUBJECTS_A_ROUND]:
            subject = subjects[topic]
            if self._stop.is_set() or self._resume.get(subject.lang, now) > now:
                continue
            digest = entries[topic].digest if topic in entries and topic in fetched else ""
            try:
                cache[topic] = encode(self._fetch(topic, subject, digest)).decode()
            except RateLimited as limit:
                return max(limit.seconds, self.back_off())
        del self._failures[""]
        return 0.0 if len(due) > SUBJECTS_A_ROUND else IDLE_SECONDS

    def back_off(self, lang: str = "") -> float:
        self._failures[lang] = min(self._failures[lang] + 1, 16)
        return float(min(LEAST_BACK_OFF_SECONDS * 2 ** (self._failures[lang] - 1), MOST_BACK_OFF_SECONDS))

    def _is_due(self, subject: Subject, entry: CacheEntry | None, stored: bool) -> bool:
        if entry is None:
            return True
        lost = entry.state == "failed" or (entry.state == "found" and not stored)
        # More tweets may tell which meaning is meant.
        clearer = entry.state == "ambiguous" and subject.tweets >= 2 * entry.tweets
        return clearer or self._clock() - entry.checked >= (RETRY_SECONDS if lost else self._lifetime)

    def _fetch(self, topic: str, subject: Subject, digest: str) -> CacheEntry:
        entry = CacheEntry(state="failed", checked=self._clock(), tweets=subject.tweets, digest=digest)
        try:
            found = self._wikipedia.look_up(subject.name, subject.lang, lambda: self._context(topic))
        except DownloadFailed as failure:
            log.warning("Could not fetch a page from Wikipedia (%s): %s.", subject.lang, failure)
            self._resume[subject.lang] = self._clock() + self.back_off(subject.lang)
            return entry
        del self._failures[subject.lang]
        if found.text and stable_id(found.text) != digest:
            reference = {"subject": subject.name, "lang": subject.lang, "text": found.text, "fetched": True}
            self._engine.send([Input(REFERENCES.name, encode(reference))])
            entry.digest = stable_id(found.text)
        entry.state = found.state
        return entry

    def _context(self, topic: str) -> set[str]:
        view = self._engine.view
        keys = [key for key in view.keys(TWEETS) if key.startswith(topic)][-CONTEXT_TWEETS:]
        return {term for tweet in view.many(TWEETS, keys).values() for term in tweet.terms.split()}
