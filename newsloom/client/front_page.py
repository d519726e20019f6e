"""The methods of a client that tell what has not been read yet, and keep what has.

What has been read is kept in the engine's notes, so every browser sees the same, and a rebuild keeps it.
"""

import time
from typing import Annotated

from msgspec import Struct

from agents.alerts.queries import mutes
from agents.alerts.tables import mute_key
from agents.core.corrections import Move
from agents.core.identity import DAY, DocRef, iso_time, stable_id
from agents.core.query import Arg, OptionalLimit, build
from agents.developments.queries import Development, developments_of
from agents.developments.tables import ARTICLES, BY_DAY, DEVELOPMENTS
from agents.disputes.queries import Dispute, story_disputes
from agents.facts.queries import Fact, fact_of, story_series
from agents.stories.history import HISTORY
from agents.stories.queries import infos
from newsloom.client.base import BaseClient, checked

Ids = Annotated[list[str], Arg("Developments' ids.")]
Days = Annotated[int, Arg("How far back from the latest news. 0 takes in all.", 0, 36_500)]
Watch = Annotated[str | None, Arg("Only those with a report that matches this watch.")]
DAYS = 7
NOTES = "read"  # by development, the hashes of the reports that were read; empty if it was marked unread


class FrontPage(Struct):
    since: str | None  # the start of the period
    unread: list[str]  # this and the next are developments' ids, the most important first
    read: list[str]
    muted: int  # unread ones of the period that are left out, since all their reports are muted
    older: int  # unread ones from before the period


class Card(Development):
    """A development, with what a reader needs beside it."""

    story_title: str
    disputes: list[Dispute]  # those in which one of its reports takes part
    updates: list[Fact]  # the current facts that have overtaken a figure in its sentence
    read: bool
    new_reports: int  # since it was read


class FrontPageClient(BaseClient):
    @checked
    def front_page(self, *, days: Days = DAYS, watch: Watch = None) -> FrontPage:
        """Sort the latest developments into those that you have read and those that you have not."""
        listed = {id: entry for _, row in self.state.view.rows(BY_DAY) for id, entry in row.items()}
        listed = {id: entry for id, entry in listed.items() if not watch or watch in entry.watches}
        latest = min(max((entry.time for entry in listed.values()), default=0), int(time.time()))
        start = latest - days * DAY if days and listed else None
        ranked = sorted(listed, key=lambda id: (-listed[id].importance, listed[id].time, id))
        recent, read = [id for id in ranked if start is None or listed[id].time >= start], self._read().keys()
        muted = self._muted([id for id in recent if id not in read])
        return FrontPage(
            since=None if start is None else iso_time(start),
            unread=[id for id in recent if id not in read and id not in muted],
            read=[id for id in recent if id in read],
            muted=len(muted),
            older=len(listed.keys() - read - set(recent)),
        )

    @checked
    def cards(self, ids: Ids) -> list[Card]:
        """Show developments as the front page does. One that has gone is left out."""
        state, read = self.state, self._read()
        found = developments_of(state, list(state.view.many(DEVELOPMENTS, ids).values()))
        stories = list({story: None for each in found for story in each.stories})
        titles, disputes = (
            {row.id: row.title for row in infos(state, stories)},
            story_disputes(state, stories),
        )
        facts = {story: [*map(fact_of, series)] for story, series in story_series(state, stories).items()}
        return [
            build(
                Card,
                each,
                story_title=titles.get(each.story, ""),
                disputes=[d for s in each.stories for d in disputes[s] if _involves(d, each.documents)],
                updates=[fact for fact in facts.get(each.story, ()) if fact.overtakes(each.text, each.title)],
                read=each.id in read,
                new_reports=sum(_hash(r) not in read[each.id] for r in each.documents)
                if each.id in read
                else 0,
            )
            for each in found
        ]

    @checked
    def unread(self, *, days: Days = DAYS, watch: Watch = None, limit: OptionalLimit = None) -> list[Card]:
        """List the latest developments that nobody has marked as read, the most important first."""
        return self.cards(self.front_page(days=days, watch=watch).unread[:limit])

    @checked
    def mark_read(self, ids: Ids, *, undo: Annotated[bool, Arg("Mark them unread.")] = False) -> int:
        """Mark developments as read, for every browser. Gives how many of them exist."""
        notes, view = self.engine.notes(NOTES), self.state.view
        rows = view.many(DEVELOPMENTS, ids)
        reports = {id: " ".join(_hash(report.document) for report in row.reports) for id, row in rows.items()}
        notes.update(dict.fromkeys(rows, "") if undo else reports)
        # Only once there are surely some to drop, since during a rebuild most developments are missing.
        if len(notes) > 2 * self.settings.retain_articles:
            for id in set(notes) - set(view.keys(DEVELOPMENTS)):
                notes.pop(id, None)
        return len(rows)

    def _read(self) -> dict[str, str]:
        """The reports that each read development had then. A read report stays read if it is moved."""
        notes, view = dict(self.engine.notes(NOTES).items()), self.state.view
        moved = [row.correction.document for _, row in view.rows(HISTORY) if isinstance(row.correction, Move)]
        seen = set(" ".join(notes.values()).split()) if moved else set()
        for placed in view.many(ARTICLES, [ref.key for ref in moved if _hash(ref) in seen]).values():
            if placed.development:
                notes.setdefault(placed.development, _hash(placed.article.document))
        return {id: reports for id, reports in notes.items() if reports}

    def _muted(self, ids: list[str]) -> set[str]:
        muted = {mute_key(mute.what, mute.name) for mute in mutes(self.state) if mute.what != "entity"}
        return {
            id
            for id, row in self.state.view.many(DEVELOPMENTS, ids if muted else []).items()
            if all(
                muted & {mute_key("story", report.story), mute_key("source", report.document.source)}
                for report in row.reports
            )
        }


def _hash(report: DocRef) -> str:
    return stable_id(report.key)[:8]


def _involves(dispute: Dispute, documents: list[DocRef]) -> bool:
    return any(report.document in documents for claim in dispute.claims for report in claim.reports)
