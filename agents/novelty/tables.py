"""Novelty's rows. Each belongs to a *scope*: one story or one watch, named "story:ID" or "watch:ID"."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, field, structs

from agents.core import labels
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.tables import Table
from agents.novelty.adaptation import Adapters
from agents.text.figures import Figure
from stream.tables import V

MAX_UPDATES = 200


def story_scope(story_id: str) -> str:
    return f"story:{story_id}"


def watch_scope(watch_id: str) -> str:
    return f"watch:{watch_id}"


def is_watch(scope: str) -> bool:
    return scope.startswith("watch:")


@lru_cache(10_000)  # each document needs it several times for each of its watches
def scope_label(scope: str) -> str:
    """The label of all a scope's rows. It also starts keys, so it hashes the id, which may hold a tab."""
    return f"{stable_id(scope)}\t"


def row_key(scope: str, item: str | int) -> str:
    """The key of a scope's row for one item: a document's key, or an update's number."""
    return f"{scope_label(scope)}{item}"


def split_key(key: str) -> tuple[str, str]:
    """The scope's label and the item that make up a `row_key`."""
    at = key.index("\t") + 1
    return key[:at], key[at:]


class Line(Struct, kw_only=True, omit_defaults=True):
    """A sentence that is quoted, in a summary or as news."""

    text: str
    document: DocRef
    time: int
    url: str | None = None
    lang: str = "en"
    stems: str  # joined by spaces, as are `names` and `denied`
    names: str = ""
    denied: str = ""
    figures: list[Figure] = field(default_factory=list)
    marks: list[tuple[int, int]] = field(default_factory=list)
    style: Literal["fact", "opinion"] | None = None
    change: Literal["figure", "denial", "turn"] | None = None
    quality: float  # as a line of the summary
    importance: float  # as news
    voices: list[int]  # fingerprints of the publishers that have said it
    vector: bytes = b""  # packed; it is computed once another line shares enough words to be a repeat

    def as_shown(self) -> "Line":
        """A copy without what only serves to compare it. It stays as it is while the summary's changes."""
        return structs.replace(
            self, stems="", names="", denied="", figures=[], vector=b"", voices=self.voices.copy()
        )


class Moved(Struct, omit_defaults=True):
    """A line that came into the summary or left it."""

    text: str
    document: DocRef
    reason: str
    replaced_by: int | None = None  # of a removed line: the fingerprint of its successor's text


class Update(Struct, kw_only=True, omit_defaults=True):
    """What one article brought to a scope: its news, and its changes to the summary."""

    time: int
    news: list[Line] = field(default_factory=list)
    added: list[Moved] = field(default_factory=list)
    removed: list[Moved] = field(default_factory=list)


class NoveltyState(Struct, kw_only=True, omit_defaults=True):
    """A scope's counts and summary."""

    query: str | None = None  # of a watch
    articles: int = 0
    skipped: float = 0  # of a watch: the sentences that it has not judged, counted in articles
    updates: int = 0  # how many there have been; the last `MAX_UPDATES` are kept
    latest: int = 0  # event time
    summary: list[Line] = field(default_factory=list)  # best first
    revisions: list[Line] = field(default_factory=list)  # the latest lines that changed a figure or denied
    stem_counts: dict[int, int] = field(default_factory=dict)  # of a story: see `summary.commonest_stems`
    # Whose sentences the row held back from alerts in release 0.1.0. They stay stored until it is rewritten.
    once_held: list[DocRef] = field(default_factory=list)


class Passage(Struct, omit_defaults=True):
    """What a scope remembers of an article."""

    sentences: list[str]  # as in `Memory.sentences`
    anchors: list[int]  # indexes
    freshness: float  # of the memory after it
    # The models need the wording, so a story keeps these of its articles.
    texts: list[str] = field(default_factory=list)
    traits: list[int] = field(default_factory=list)
    time: int = 0
    voice: int = 0  # a fingerprint of the publisher
    url: str | None = None
    debunks: bool = False  # it calls something false
    lang: str = "en"


class EarlierSentence(Struct):
    text: str
    document: DocRef


class Contradiction(Struct, omit_defaults=True):
    """How surely a sentence conflicts with an earlier one, which is given if the score is 0.5 or more."""

    score: float
    earlier: EarlierSentence | None = None


class Faded(Struct):
    """Fingerprints of the words and sentences that have left a scope's index."""

    fingerprints: list[int]
    freshness: float


class Judgement(Struct, omit_defaults=True):
    """A document's scores. The lists have an item for each sentence, or else for each of `indexes`."""

    relevance: list[float]
    novelty: list[float]
    labels: dict[str, bool] = field(default_factory=dict)  # the user's, by "novel 3" or "relevant 0"
    steps: dict[str, float] = field(default_factory=dict)  # what each label taught, so that it can be undone
    unadapted: list[tuple[float, float]] | None = None  # the shipped model's scores, if feedback moved them
    indexes: list[int] | None = None  # of the sentences that were judged, if some were not
    unjudged: int = 0  # how many were not
    posted: TweetIds | None = None  # of a tweet
    lead: Line | None = None  # of an article in its story, if that sentence could stand in a summary
    # What labels of "not relevant" took out, so that it can be put back. Each is under where it stood.
    withdrawn: list[tuple[Literal["lead", "summary", "revisions"], Line]] = field(default_factory=list)

    def scores(self) -> list[tuple[float, float]]:
        """Each sentence's relevance and novelty. One that was not judged scores 0."""
        judged = self._by_index(zip(self.relevance, self.novelty, strict=True))
        return [judged.get(i, (0.0, 0.0)) for i in range(len(judged) + self.unjudged)]

    def unadapted_scores(self) -> dict[int, tuple[float, float]]:
        """The scores before feedback, by the index of each sentence that was judged."""
        return self._by_index(self.unadapted or zip(self.relevance, self.novelty, strict=True))

    def _by_index(self, scores: Iterable[tuple[float, float]]) -> dict[int, tuple[float, float]]:
        return dict(enumerate(scores) if self.indexes is None else zip(self.indexes, scores, strict=True))


def _scope(key: str) -> list[str]:
    return [scope_label(key)]


def _scope_and_document(key: str, tweet: TweetIds | None = None) -> list[str]:
    label, document = split_key(key)
    return [label, *labels.document(DocRef.from_key(document), tweet)]


def _quoted(lines: Iterable[Line | Moved | EarlierSentence], others: Iterable[DocRef] = ()) -> list[str]:
    return [label for ref in {*(line.document for line in lines), *others} for label in labels.document(ref)]


def _without_paces(state: dict[str, Any]) -> dict[str, Any]:
    held = (line for pace in state.pop("paces", {}).values() for line in pace.get("held", ()))
    return state | {"once_held": [line["document"] for line in held]}


def _per_article(name: str, row: type[V]) -> Table[V]:
    return Table(name, row, cached=0, per=_scope_and_document, keep=lambda config: config.retain_articles)


STORIES: Table[NoveltyState] = Table(
    "novelty.stories",
    NoveltyState,
    per=_scope,
    quotes=lambda _, state: _quoted((*state.summary, *state.revisions), state.once_held),
    migrations=(_without_paces,),
    keep=lambda config: config.most_stories,
)
WATCHES = replace(STORIES, name="novelty.watches", keep=None)  # a watch is never evicted
ADAPTERS: Table[Adapters] = Table("novelty.adapters", Adapters, per=_scope)
PASSAGES = _per_article("novelty.passages", Passage)
FADED: Table[Faded] = Table("novelty.faded", Faded, cached=0, per=lambda label: [label])
UPDATES: Table[Update] = Table(
    "novelty.updates",
    Update,
    cached=0,
    per=lambda key: [split_key(key)[0]],
    quotes=lambda _, update: _quoted((*update.news, *update.added, *update.removed)),
    keep=lambda config: config.retain_articles,
)
ARTICLES = _per_article("novelty.articles", Judgement)  # as their stories score them
WATCHED = _per_article("novelty.watched", Judgement)  # as watches score them
TWEETS: Table[Judgement] = Table(
    "novelty.tweets",
    Judgement,
    cached=0,
    belongs_to=lambda key, row: _scope_and_document(key, row.posted or TweetIds()),
    keep=lambda config: config.retain_tweets,
)
# The sentences of an article that the entailment model has judged, by the fingerprints of their texts.
CONTRADICTIONS: Table[dict[int, Contradiction]] = replace(
    _per_article("novelty.contradictions", dict[int, Contradiction]),
    quotes=lambda _, row: _quoted(found.earlier for found in row.values() if found.earlier),
)
ALL = (STORIES, WATCHES, ADAPTERS, PASSAGES, FADED, UPDATES, ARTICLES, WATCHED, TWEETS, CONTRADICTIONS)


def judgement_table(scope: str, kind: str) -> Table[Judgement]:
    """The table that holds a scope's scores for a document of this kind."""
    return WATCHED if is_watch(scope) else TWEETS if kind == "tweet" else ARTICLES
