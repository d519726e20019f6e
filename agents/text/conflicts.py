"""Keeps a story's conflicts for the analysis that found them."""

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.conflicts import Conflict, Statement
from agents.core.events import DocumentAdded
from agents.core.tables import Table
from agents.text.hashes import fingerprint32

MAX_CONFLICTS = 12  # of a story, in one table


def statement(event: DocumentAdded, text: str) -> Statement:
    document = event.document
    voice = fingerprint32(event.voice)
    return Statement(text=text, document=document.ref, time=document.time, voice=voice, url=document.url)


class ConflictLog:
    """Build it in the agent's constructor, and list its table in the analysis's `tables`."""

    def __init__(self, agent: AnalysisAgent, table: Table[list[Conflict]]) -> None:
        self._agent, self._rows = agent, agent.table(table, redact=self._redact)

    def add_sentences(self, event: DocumentAdded, index: int, earlier: Statement, score: float) -> None:
        """Sentence `index` of the event's article conflicts with an earlier sentence of its story."""
        later = statement(event, event.document.sentences[index].text)
        found = Conflict(case="dispute", claim=[earlier], counterclaim=[later], score=score)
        self._rows[event.story.id] = [*self._rows.get(event.story.id, []), found][-MAX_CONFLICTS:]

    def _redact(self, story: str, conflicts: list[Conflict], what: labels.Removal) -> None:
        kept = [c for c in conflicts if not any(labels.covers(what, s.document) for s in c.statements)]
        if kept:
            self._rows[story] = kept
        else:
            self._rows.discard(story)
