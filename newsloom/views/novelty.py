"""Sentence scores, running summaries, and what has changed in them."""

from typing import Any

from agents.novelty import tables
from agents.novelty.model import THRESHOLD
from agents.novelty.summary import describe
from agents.novelty.tables import Judgement, Line, Moved, Thread, row_key, story_thread, watch_thread
from agents.records.identity import DocRef, iso_time
from agents.stories.tables import DOCUMENTS
from stream.view import View

Row = dict[str, Any]


def add_to_documents(view: View, documents: dict[str, Row]) -> None:
    """Gives each sentence `relevance`, `relevant`, `novelty` and `novel`. A user's label overrules a flag."""
    for kind, table in (("article", tables.ARTICLES), ("tweet", tables.TWEETS)):
        rows = {
            row_key(story_thread(d["story"]), key): d for key, d in documents.items() if d["kind"] == kind
        }
        for key, judgement in view.many(table, list(rows)).items():
            scores = _sentence_scores(judgement)
            if len(scores) == len(rows[key]["sentences"]):  # else an edit is still on its way to the agent
                for sentence, score in zip(rows[key]["sentences"], scores, strict=True):
                    sentence.update(score)


def judged_sentences(view: View, document: DocRef, watch_id: str | None = None) -> list[Row] | None:
    """A document's sentences with `index`, `text` and scores, as its story or a watch sees them."""
    if not (row := view.get(DOCUMENTS, document.key)):
        return None
    if watch_id is None or watch_id == row.story:
        table, thread = (
            tables.TWEETS if row.document.kind == "tweet" else tables.ARTICLES,
            story_thread(row.story),
        )
    else:
        table, thread = tables.WATCHED, watch_thread(watch_id)
    if not (judgement := view.get(table, row_key(thread, document.key))):
        return None
    scored = zip(row.document.sentences, _sentence_scores(judgement), strict=False)
    return [{"index": i, "text": sentence.text, **score} for i, (sentence, score) in enumerate(scored)]


def _sentence_scores(judgement: Judgement) -> list[Row]:
    labels = judgement.labels
    return [
        {
            "relevance": relevance,
            "relevant": labels.get(f"relevant {i}", relevance >= THRESHOLD),
            "novelty": novelty,
            "novel": labels.get(f"novel {i}", novelty >= THRESHOLD),
        }
        for i, (relevance, novelty) in enumerate(judgement.scores())
    ]


def add_to_stories(view: View, stories: dict[str, Row], *, detailed: bool) -> None:
    """Gives each story its `summary`, best first: `text`, `document`, `url`, `at`, `style` and `sources`
    (how many independent publishers have said it)."""
    threads = view.many(tables.STORY_THREADS, [story_thread(story_id) for story_id in stories])
    for story_id, story in stories.items():
        story["summary"] = summary_of(threads.get(story_thread(story_id)))


def summary_of(thread: Thread | None) -> list[Row]:
    return [_line(line) for line in thread.summary] if thread else []


def changes_since(view: View, story_id: str, since: float) -> Row:
    """What articles published after `since` (Unix seconds) brought to a story.

    `since`; `news`, their important new sentences in time order, each as a summary line with `marks` and
    `importance`; `added` and `removed`, the summary's net change, each with `text`, `document` and
    `reason`, an added one also with the texts that it `replaces`; and `complete`, which is false if the
    kept updates do not reach back that far.
    """
    return _changes(
        view, story_thread(story_id), view.get(tables.STORY_THREADS, story_thread(story_id)), since
    )


def watch_changes_since(view: View, watch_id: str, since: float) -> Row:
    """As `changes_since`, for a watch."""
    return _changes(view, *watch_thread_of(view, watch_id), since)


def watch_thread_of(view: View, watch_id: str) -> tuple[str, Thread | None]:
    """A watch's key and thread; the story's, if the watch is the topic of a story with its id."""
    thread = view.get(tables.WATCH_THREADS, watch_thread(watch_id))
    if thread and not thread.articles and (story := view.get(tables.STORY_THREADS, story_thread(watch_id))):
        return story_thread(watch_id), story
    return watch_thread(watch_id), thread


def _changes(view: View, name: str, thread: Thread | None, since: float) -> Row:
    thread = thread or Thread()
    kept = list(view.many(tables.UPDATES, thread.update_keys(name)).values())
    updates = [update for update in kept if update.time > since]
    added: dict[str, Moved] = {}
    removed: dict[str, Moved] = {}
    for update in updates:
        for moved in update.removed:
            if not added.pop(moved.text, None):
                removed[moved.text] = moved
        added |= {moved.text: moved for moved in update.added if not removed.pop(moved.text, None)}
    current = {line.text for line in thread.summary}
    news = sorted((line for update in updates for line in update.news), key=lambda line: line.time)
    return {
        "since": iso_time(since),
        "news": [_line(line) | {"marks": line.marks, "importance": line.importance} for line in news],
        **describe([moved for moved in added.values() if moved.text in current], list(removed.values())),
        "complete": len(kept) == thread.updates or len(updates) < len(kept),
    }


def _line(line: Line) -> Row:
    return {
        "text": line.text,
        "document": {"source": line.document.source, "id": line.document.id},
        "url": line.url,
        "at": iso_time(line.time),
        "style": line.style,
        "sources": len(line.voices),
    }
