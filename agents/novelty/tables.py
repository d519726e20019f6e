"""A thread is a story or a watch. Its key is `story_thread(id)` or `watch_thread(id)`."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct, field

from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.mentions import mentions_of
from agents.core.tables import Table
from agents.novelty.adaptation import Adapters
from agents.novelty.records import Figure

MAX_UPDATES = 200


def story_thread(story_id: str) -> str:
    return f"story:{story_id}"


def watch_thread(watch_id: str) -> str:
    return f"watch:{watch_id}"


def is_watch(thread: str) -> bool:
    return thread.startswith("watch:")


def row_key(thread: str, document_key: str) -> str:
    """For the tables with a row for each document of a thread. A thread's own key may hold any character."""
    return f"{stable_id(thread)}\t{document_key}"


def update_key(thread: str, number: int) -> str:
    return f"{stable_id(thread)}\t{number}"


class Line(Struct, kw_only=True, omit_defaults=True):
    """A sentence that is quoted, in a summary or an alert."""

    text: str
    document: DocRef
    time: int
    url: str | None = None
    stems: str  # with spaces between, as are the next two
    names: str = ""
    denied: str = ""
    figures: list[Figure] = field(default_factory=list)
    marks: list[tuple[int, int]] = field(default_factory=list)
    style: Literal["fact", "opinion"] | None = None
    change: Literal["figure", "denial", "turn"] | None = None
    quality: float  # as a line of the summary
    importance: float  # as news
    voices: list[int]  # fingerprints of the publishers that have said it


class Moved(Struct, omit_defaults=True):
    """A line that came into the summary or left it."""

    text: str
    document: DocRef
    reason: str
    replaced_by: int | None = None  # of a removed line: the fingerprint of its successor's text


def _mentions(lines: Iterable[Line | Moved]) -> list[str]:
    return [name for document in {line.document for line in lines} for name in mentions_of(document)]


class Update(Struct, kw_only=True, omit_defaults=True):
    """What one article brought. A thread's last updates are kept under `update_key`."""

    time: int
    news: list[Line] = field(default_factory=list)
    added: list[Moved] = field(default_factory=list)
    removed: list[Moved] = field(default_factory=list)

    def mentions(self) -> list[str]:
        return _mentions((*self.news, *self.added, *self.removed))

    def erase(self, covers: Callable[[DocRef], bool]) -> None:
        """Take out the lines of some documents."""
        self.news = [line for line in self.news if not covers(line.document)]
        self.added = [line for line in self.added if not covers(line.document)]
        self.removed = [line for line in self.removed if not covers(line.document)]


class Pace(Struct, omit_defaults=True):
    """How a thread has alerted on one story."""

    alerted: list[int] = field(default_factory=list)  # event times of its last alerts
    held: list[Line] = field(default_factory=list)  # news that waits for the next alert
    announced: bool = False


class Thread(Struct, kw_only=True, omit_defaults=True):
    query: str | None = None  # of a watch
    articles: int = 0
    skipped: float = 0  # of a watch: the sentences that it has not judged, counted in articles
    updates: int = 0  # how many there have been; the last `MAX_UPDATES` are kept
    latest: int = 0  # event time
    summary: list[Line] = field(default_factory=list)  # best first
    paces: dict[str, Pace] = field(default_factory=dict)  # by story, the last active last

    def update_keys(self, thread: str) -> list[str]:
        return [update_key(thread, n) for n in range(max(0, self.updates - MAX_UPDATES), self.updates)]

    @property
    def lines(self) -> list[Line]:
        return [*self.summary, *(line for pace in self.paces.values() for line in pace.held)]

    def mentions(self) -> list[str]:
        return _mentions(self.lines)

    def erase(self, covers: Callable[[DocRef], bool], held_too: bool) -> None:
        """Take out the lines of some documents."""
        for lines in (self.summary, *(pace.held for pace in self.paces.values() if held_too)):
            lines[:] = [line for line in lines if not covers(line.document)]


class Passage(Struct):
    """What a thread remembers of an article."""

    sentences: list[str]  # as in `Memory.sentences`
    anchors: list[int]  # indexes
    freshness: float  # of the memory after it


class Faded(Struct):
    fingerprints: list[int]
    freshness: float


class Judgement(Struct, omit_defaults=True):
    """The lists of scores have one item for each sentence, or else for each of `indexes`."""

    relevance: list[float]
    novelty: list[float]
    labels: dict[str, bool] = field(default_factory=dict)  # the user's, by "novel 3" or "relevant 0"
    unadapted: list[tuple[float, float]] | None = None  # the shipped model's scores, if feedback moved them
    indexes: list[int] | None = None  # of the sentences that were judged, if some were not
    unjudged: int = 0  # how many were not
    posted: TweetIds | None = None  # of a tweet

    def scores(self) -> list[tuple[float, float]]:
        """Each sentence's relevance and novelty. One that was not judged scores 0."""
        judged = self._by_index(zip(self.relevance, self.novelty, strict=True))
        return [judged.get(i, (0.0, 0.0)) for i in range(len(judged) + self.unjudged)]

    def unadapted_scores(self) -> dict[int, tuple[float, float]]:
        """The shipped model's, by the index of each sentence that was judged."""
        return self._by_index(self.unadapted or zip(self.relevance, self.novelty, strict=True))

    def _by_index(self, scores: Iterable[tuple[float, float]]) -> dict[int, tuple[float, float]]:
        return dict(enumerate(scores) if self.indexes is None else zip(self.indexes, scores, strict=True))


STORY_THREADS: Table[Thread] = Table("novelty.stories", Thread)
WATCH_THREADS: Table[Thread] = Table("novelty.watches", Thread)  # apart, since they never expire
PASSAGES: Table[Passage] = Table("novelty.passages", Passage, cached=0)
FADED: Table[Faded] = Table("novelty.faded", Faded, cached=0)
UPDATES: Table[Update] = Table("novelty.updates", Update, cached=0)
ADAPTERS: Table[Adapters] = Table("novelty.adapters", Adapters)
ARTICLES: Table[Judgement] = Table("novelty.articles", Judgement, cached=0)
WATCHED: Table[Judgement] = Table("novelty.watched", Judgement, cached=0)  # articles, as watches see them
TWEETS: Table[Judgement] = Table("novelty.tweets", Judgement, cached=0)
