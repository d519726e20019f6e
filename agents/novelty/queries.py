"""Sentence scores, running summaries, and what has changed in them."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from agents.core.errors import NotFound
from agents.core.identity import DocRef, iso_time
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.novelty import tables
from agents.novelty.model import THRESHOLD
from agents.novelty.tables import Judgement, Line, Moved, NoveltyState, row_key, story_scope, watch_scope
from agents.text.hashes import fingerprint32


class SentenceScore(Struct):
    """A user's label overrules `relevant` or `novel`."""

    index: int
    text: str
    relevance: float
    relevant: bool
    novelty: float
    novel: bool


class SummaryLine(Struct):
    text: str
    document: DocRef
    url: str | None
    at: str
    style: Literal["fact", "opinion"] | None
    sources: int  # how many independent publishers have said it


class NewsLine(SummaryLine):
    marks: list[tuple[int, int]]
    importance: float


class RemovedLine(Struct):
    text: str
    document: DocRef
    reason: str


class AddedLine(RemovedLine):
    replaces: list[str]


class Changes(Struct):
    """What the articles published after a time brought to a story or a watch."""

    since: str
    news: list[NewsLine]  # their important new sentences, in time order
    added: list[AddedLine]  # this and the next are the summary's net change
    removed: list[RemovedLine]
    complete: bool  # false if the kept updates do not reach back that far


def sentences(state: State, source: str, id: str, *, watch: str | None = None) -> list[SentenceScore]:
    """List a document's sentences with their scores, as its story or a watch sees them."""
    row = state.document(DocRef(source, id))
    if not watch or watch == row.story:
        scope, judge = story_scope(row.story), "its story"
    else:
        scope, judge = watch_scope(watch), "that watch"
    table = tables.judgement_table(scope, row.document.kind)
    if not (judgement := state.view.get(table, row_key(scope, row.document.ref.key))):
        raise NotFound(f"judgement of it by {judge}")
    return _scores(row, judgement)


def sentence_scores(state: State, documents: Mapping[str, DocumentRow]) -> dict[str, list[SentenceScore]]:
    """The scores of many documents. A document whose edit has not been scored yet is left out."""
    found = {}
    for kind, table in (("article", tables.ARTICLES), ("tweet", tables.TWEETS)):
        keys = {row_key(story_scope(r.story), k): k for k, r in documents.items() if r.document.kind == kind}
        for key, judgement in state.view.many(table, list(keys)).items():
            row = documents[keys[key]]
            if len(judgement.scores()) == len(row.document.sentences):
                found[keys[key]] = _scores(row, judgement)
    return found


def summaries(state: State, stories: list[str]) -> dict[str, list[SummaryLine]]:
    rows = state.view.many(tables.STORIES, [story_scope(story) for story in stories])
    return {story: summary_of(rows.get(story_scope(story), NoveltyState())) for story in stories}


def summary_of(row: NoveltyState) -> list[SummaryLine]:
    """The summary, with its best line first."""
    return [build(SummaryLine, line, **_provenance(line)) for line in row.summary]


def story_changes(state: State, story: str, since: float) -> Changes:
    key = story_scope(story)
    return _changes(state, key, state.view.get(tables.STORIES, key) or NoveltyState(), since)


def watch_changes(state: State, watch: str, since: float) -> Changes:
    return _changes(state, *watch_state(state, watch), since)


def watch_state(state: State, watch: str) -> tuple[str, NoveltyState]:
    """A watch's scope and state. A watch with the id of a story is that story's topic, and shares them."""
    own = state.view.get(tables.WATCHES, watch_scope(watch))
    if own and not own.articles and (story := state.view.get(tables.STORIES, story_scope(watch))):
        return story_scope(watch), story
    return watch_scope(watch), own or NoveltyState()


def summary_change(added: list[Moved], removed: list[Moved]) -> tuple[list[AddedLine], list[RemovedLine]]:
    """The added and the removed lines as users read them."""

    def replaced_by(new: Moved) -> list[str]:
        return [old.text for old in removed if old.replaced_by == fingerprint32(new.text)]

    return (
        [AddedLine(new.text, new.document, new.reason, replaced_by(new)) for new in added],
        [RemovedLine(old.text, old.document, old.reason) for old in removed],
    )


def _scores(row: DocumentRow, judgement: Judgement) -> list[SentenceScore]:
    def scored(label: str, index: int, score: float) -> tuple[float, bool]:
        return score, judgement.labels.get(f"{label} {index}", score >= THRESHOLD)

    columns = zip(row.document.sentences, judgement.scores(), strict=False)
    return [
        SentenceScore(i, sentence.text, *scored("relevant", i, relevance), *scored("novel", i, novelty))
        for i, (sentence, (relevance, novelty)) in enumerate(columns)
    ]


def _changes(state: State, key: str, row: NoveltyState, since: float) -> Changes:
    numbers = range(row.updates)[-tables.MAX_UPDATES :]
    kept = list(state.view.many(tables.UPDATES, [row_key(key, number) for number in numbers]).values())
    updates = [update for update in kept if update.time > since]
    added: dict[str, Moved] = {}
    removed: dict[str, Moved] = {}
    for update in updates:
        for moved in update.removed:
            if not added.pop(moved.text, None):
                removed[moved.text] = moved
        added |= {moved.text: moved for moved in update.added if not removed.pop(moved.text, None)}
    current = {line.text for line in row.summary}
    net = summary_change([moved for moved in added.values() if moved.text in current], list(removed.values()))
    news = sorted((line for update in updates for line in update.news), key=lambda line: line.time)
    return Changes(
        iso_time(since),
        [build(NewsLine, line, **_provenance(line)) for line in news],
        *net,
        complete=len(kept) == row.updates or len(updates) < len(kept),
    )


def _provenance(line: Line) -> dict[str, object]:
    return {"at": iso_time(line.time), "sources": len(line.voices)}
