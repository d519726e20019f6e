"""Sentence scores, running summaries, and what has changed in them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from agents.core.errors import NotFound
from agents.core.identity import DocRef, iso_time
from agents.core.languages import language_for_reader
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.novelty import tables
from agents.novelty.lines import MAX_VOICES
from agents.novelty.model import THRESHOLD
from agents.novelty.summary import led_by
from agents.novelty.tables import (
    Contradiction,
    EarlierSentence,
    Judgement,
    Line,
    Moved,
    NoveltyState,
    row_key,
    story_scope,
    watch_scope,
)
from agents.text.hashes import fingerprint32

Updated = list[tuple[Line, Line]]  # each line that keeps its place, and the line to show there


class SentenceScore(Struct):
    """A user's label overrules `relevant` or `novel`."""

    index: int
    text: str
    relevance: float
    relevant: bool
    novelty: float
    novel: bool
    contradiction: float | None  # None if the entailment model has not judged the sentence
    contradicts: EarlierSentence | None


class Quotation(Struct):
    text: str
    document: DocRef
    url: str | None
    at: str
    lang: str
    style: Literal["fact", "opinion"] | None
    sources: int  # how many independent publishers have said it


class SummaryLine(Quotation):
    development: str | None  # the id of the one that it tells, if it leads a story's summary


class NewsLine(Quotation):
    marks: list[tuple[int, int]]
    importance: float


class MainDevelopment(NamedTuple):
    id: str
    reports: list[DocRef]
    voices: int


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
    found = state.view.get(tables.CONTRADICTIONS, row_key(story_scope(row.story), row.document.ref.key))
    return _scores(row, judgement, found or {})


def sentence_scores(state: State, documents: Mapping[str, DocumentRow]) -> dict[str, list[SentenceScore]]:
    """The scores of many documents. A document whose edit has not been scored yet is left out."""
    found = {}
    for kind, table in (("article", tables.ARTICLES), ("tweet", tables.TWEETS)):
        keys = {row_key(story_scope(r.story), k): k for k, r in documents.items() if r.document.kind == kind}
        contradictions = state.view.many(tables.CONTRADICTIONS, list(keys)) if kind == "article" else {}
        for key, judgement in state.view.many(table, list(keys)).items():
            row = documents[keys[key]]
            if len(judgement.scores()) == len(row.document.sentences):
                found[keys[key]] = _scores(row, judgement, contradictions.get(key, {}))
    return found


def summaries(
    state: State,
    main: Mapping[str, list[MainDevelopment]],
    size: int,
    updated: Callable[[str, list[Line]], Updated],
) -> dict[str, list[SummaryLine]]:
    """The summary of each story in `main`, led by those developments.

    `updated` is given a story's id and its lines, and brings their figures up to date.
    """
    rows = state.view.many(tables.STORIES, [story_scope(story) for story in main])
    keys = {
        (story, each.id): [row_key(story_scope(story), report.key) for report in each.reports]
        for story, developments in main.items()
        for each in developments
    }
    judged, found = state.view.many(tables.ARTICLES, list(chain.from_iterable(keys.values()))), {}
    for story, developments in main.items():
        row = rows.get(story_scope(story), NoveltyState())
        leads = [
            [lead for key in keys[story, each.id] if key in judged and (lead := judged[key].lead)]
            for each in developments
        ]
        leads = [_for_reader(lines, state) for lines in leads]
        told = {line.text: each for each, lines in zip(developments, leads, strict=True) for line in lines}
        first = led_by(leads, row, size)
        lines = updated(story, first)
        kept = [old for old, _ in lines]
        if len(kept) < len(first):  # other reports' leads take the places that were freed
            spare = [lead for lead in chain(*leads) if updated(story, [lead]) == [(lead, lead)]]
            lines = updated(story, led_by([spare] * size, row, len(first), kept))
        found[story] = [_summary_line(new, told.get(old.text) if old in kept else None) for old, new in lines]
    return found


def _for_reader(leads: list[Line], state: State) -> list[Line]:
    lang = language_for_reader((lead.lang for lead in leads), state.settings)
    return [lead for lead in leads if lead.lang == lang]


def summary_of(lines: list[Line]) -> list[SummaryLine]:
    """A watch's summary, with its best line first."""
    return [_summary_line(line, None) for line in lines]


def story_changes(state: State, story: str, since: float, shown: Sequence[SummaryLine] = ()) -> Changes:
    """`shown` is the summary as the reader sees it, if that is not the running one."""
    key = story_scope(story)
    return _changes(state, key, state.view.get(tables.STORIES, key) or NoveltyState(), since, shown)


def watch_changes(state: State, watch: str, since: float, shown: Sequence[SummaryLine] = ()) -> Changes:
    return _changes(state, *watch_state(state, watch), since, shown)


def watch_state(state: State, watch: str) -> tuple[str, NoveltyState]:
    """A watch's scope and state. A watch with the id of a story is that story's topic, and shares them."""
    own = state.view.get(tables.WATCHES, watch_scope(watch))
    if own and not own.articles and (story := state.view.get(tables.STORIES, story_scope(watch))):
        return story_scope(watch), story
    return watch_scope(watch), own or NoveltyState()


def _summary_change(added: list[Moved], removed: list[Moved]) -> tuple[list[AddedLine], list[RemovedLine]]:
    """The added and the removed lines as users read them."""

    def replaced_by(new: Moved) -> list[str]:
        return [old.text for old in removed if old.replaced_by == fingerprint32(new.text)]

    return (
        [AddedLine(new.text, new.document, new.reason, replaced_by(new)) for new in added],
        [RemovedLine(old.text, old.document, old.reason) for old in removed],
    )


def _scores(
    row: DocumentRow, judgement: Judgement, contradictions: dict[int, Contradiction]
) -> list[SentenceScore]:
    def scored(label: str, index: int, score: float) -> tuple[float, bool]:
        return score, judgement.labels.get(f"{label} {index}", score >= THRESHOLD)

    def contradiction(text: str) -> tuple[float | None, EarlierSentence | None]:
        found = contradictions.get(fingerprint32(text)) if contradictions else None
        return (found.score, found.earlier) if found else (None, None)

    columns = zip(row.document.sentences, judgement.scores(), strict=False)
    return [
        SentenceScore(
            i,
            sentence.text,
            *scored("relevant", i, relevance),
            *scored("novel", i, novelty),
            *contradiction(sentence.text),
        )
        for i, (sentence, (relevance, novelty)) in enumerate(columns)
    ]


def _changes(
    state: State, key: str, row: NoveltyState, since: float, shown: Sequence[SummaryLine]
) -> Changes:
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
    current = {line.text for line in shown} or {line.text for line in row.summary}
    for line in shown:
        if line.development and line.at > iso_time(since):
            added.setdefault(line.text, Moved(line.text, line.document, "new information"))
    net = _summary_change(
        [moved for moved in added.values() if moved.text in current],
        [moved for moved in removed.values() if moved.text not in current],
    )
    news = sorted((line for update in updates for line in update.news), key=lambda line: line.time)
    return Changes(
        iso_time(since),
        [build(NewsLine, line, **_provenance(line)) for line in news],
        *net,
        complete=len(kept) == row.updates or len(updates) < len(kept),
    )


def _summary_line(line: Line, told: MainDevelopment | None) -> SummaryLine:
    sources = min(max(len(line.voices), told.voices if told else 0), MAX_VOICES)
    return build(SummaryLine, line, at=iso_time(line.time), sources=sources, development=told and told.id)


def _provenance(line: Line) -> dict[str, object]:
    return {"at": iso_time(line.time), "sources": len(line.voices)}
