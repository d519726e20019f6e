"""Keeps a story's conflicts for the analysis that found them, and raises the alert for a new dispute."""

import re
from bisect import insort

from msgspec import structs

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert, Evidence, Gist
from agents.core.conflicts import Case, Conflict, Statement
from agents.core.events import DocumentAdded
from agents.core.identity import DAY, iso_time, stable_id
from agents.core.tables import Table
from agents.text.attribution import same_speaker, speaker_in
from agents.text.figures import TOLL_OF
from agents.text.hashes import fingerprint32
from agents.text.negation import DENIALS, NEGATING_TOKENS
from agents.text.stems import stemmer
from agents.text.words import WORD, word_set

MAX_CONFLICTS = 12  # of a story, in one table
MAX_CARRIERS = 8  # publishers of one claim
LEAD = 4  # a claim is important if an article has it among this many first sentences
SAME_TIME = DAY // 4  # of reports that are further apart, the later may simply know more
SURE = 0.9  # the score from which two sentences that neither deny nor count raise an alert
SHORT_WORD = 4  # letters; most words this short are function words
_CHANGED = re.compile(
    r"\b(?:[Nn]ow|[Ss]ince|[Ll]ater|no longer|again|r[io]sen?|fell|fallen|climbed|grown?|grew)\b"
)
_CORRECTS = re.compile(
    r"\bcorrection:|\b(?:earlier|previous) version\b|\bwe (?:wrongly|incorrectly|mistakenly)\b", re.IGNORECASE
)
_DENYING = DENIALS | NEGATING_TOKENS["en"] | {"t", "denied", "denies", "denying", "disputed", "rejected"}
_ALLEGING = word_set("accuse accusation allege allegation claim charge report")


def statement(event: DocumentAdded, text: str) -> Statement:
    document = event.document
    voice = fingerprint32(event.voice)
    return Statement(text=text, document=document.ref, time=document.time, voice=voice, url=document.url)


def attributed(said: Statement) -> Statement:
    return structs.replace(said, speaker=said.speaker or speaker_in(said.text))


def at_one_time(first: int, second: int) -> bool:
    """A bare date is stored as midnight. It may stand for any hour, so it does not show this."""
    return abs(second - first) <= SAME_TIME and bool(first % DAY and second % DAY)


def case_of(a: Statement, b: Statement, *, may_change: bool, cited: bool = False) -> Case:
    """Why two statements conflict.

    `may_change` says that the later could describe a later state, and `cited` that one of them is somebody
    else's word even if it has no `speaker`, as "he denied it" is.
    """
    if a.voice == b.voice and any(_CORRECTS.search(each.text) for each in (a, b)):
        return "correction"
    if a.speaker and b.speaker:
        return "update" if may_change or same_speaker(a.speaker, b.speaker) else "dispute"
    if may_change:
        return "update"
    return "correction" if a.voice == b.voice and not (cited or a.speaker or b.speaker) else "dispute"


class ConflictLog:
    """Build it in the agent's constructor, and list its table in the analysis's `tables`."""

    def __init__(self, agent: AnalysisAgent, table: Table[list[Conflict]]) -> None:
        self._agent, self._rows = agent, agent.table(table, redact=self._redact)

    def of(self, story: str) -> list[Conflict]:
        return self._rows.get(story, [])

    def add(self, event: DocumentAdded, found: Conflict, *, important: bool) -> None:
        """Record a conflict. If it shares a statement with a known one, it only adds to that one's sides."""
        conflicts = self.of(event.story.id)
        known = next((each for each in conflicts if each.continued_by(found)), None)
        if known is None:
            conflicts.append(known := found)
        else:
            turned = any(
                not {said.wording for said in ours}.isdisjoint(said.wording for said in theirs)
                for ours, theirs in zip(known.sides, reversed(found.sides), strict=True)
            )
            for side, new in zip(known.sides, found.sides[:: -1 if turned else 1], strict=True):
                for said in new:
                    _carry(side, said)
            known.settled_by = known.settled_by or found.settled_by
        if important and known.case == "dispute" and not (known.alerted or known.settled_by):
            known.alerted = True
            if not event.quiet:
                self._agent.alert(_alert(event, found), gist=_gist(event, found))
        if len(conflicts) > MAX_CONFLICTS:
            conflicts.remove(min(conflicts[:-1], key=lambda each: (each.case == "dispute", each.alerted)))
        self._rows[event.story.id] = conflicts

    def add_sentences(self, event: DocumentAdded, index: int, earlier: Statement, score: float) -> None:
        """Sentence `index` of the event's article conflicts with an earlier sentence of its story.

        Denials and tolls are left to the analyses that read them from the parse, so none is listed twice.
        """
        later = statement(event, event.document.sentences[index].text)
        words = [set(WORD.findall(said.text.lower())) for said in (earlier, later)]
        stem = stemmer("en")
        tolls = set(map(stem, TOLL_OF))
        if any(each & _DENYING for each in words) or all(
            tolls.intersection(map(stem, each)) for each in words
        ):
            return
        first, second = sorted(map(attributed, (earlier, later)), key=lambda said: said.time)
        cited = first.speaker and second.speaker
        apart = second.time - first.time > DAY if cited else not at_one_time(first.time, second.time)
        case = case_of(first, second, may_change=apart or bool(_CHANGED.search(second.text)))
        found = Conflict(case=case, claim=[first], counterclaim=[second], score=score)
        self.add(event, found, important=index < LEAD and score >= SURE)

    def follow(self, event: DocumentAdded) -> None:
        """Call it for each article: it may reprint a claim, or be an edit that has taken one out."""
        if not (conflicts := self.of(event.story.id)):
            return
        ref, texts = event.document.ref, "\n".join(sentence.text for sentence in event.document.with_title)
        own = statement(event, "")
        for conflict in (each for each in conflicts if each.case == "dispute"):
            if (last := conflict.settled_by) and last.document == ref and last.text not in texts:
                conflict.settled_by = None
            for side in conflict.sides:
                side[:] = [said for said in side if said.document != ref or said.text in texts]
                if same := next((said for said in side if said.text in texts), None):
                    _carry(side, structs.replace(own, text=same.text, speaker=same.speaker, marks=same.marks))
        self._save(event.story.id, conflicts)

    def _redact(self, story: str, conflicts: list[Conflict], what: labels.Removal) -> None:
        for conflict in conflicts:
            for side in conflict.sides:
                side[:] = [said for said in side if not labels.covers(what, said.document)]
            if conflict.settled_by and labels.covers(what, conflict.settled_by.document):
                conflict.settled_by = None
        self._save(story, conflicts)

    def _save(self, story: str, conflicts: list[Conflict]) -> None:
        if kept := [conflict for conflict in conflicts if all(conflict.sides)]:
            self._rows[story] = kept
        else:
            self._rows.discard(story)


def _carry(side: list[Statement], said: Statement) -> None:
    """A side has one statement from each publisher."""
    if len(side) < MAX_CARRIERS and all(other.voice != said.voice for other in side):
        insort(side, said, key=lambda each: each.time)


def _gist(event: DocumentAdded, conflict: Conflict) -> Gist | None:
    """The press recalls one denial in many stories, each time in other words, but with the same denier."""
    claim, denial = (side[0] for side in conflict.sides)
    if conflict.about or not denial.speaker:
        return None
    denier, stem = WORD.findall(denial.speaker.lower()), stemmer("en")
    words = {
        stem(word) for word in WORD.findall(f"{claim.text} {denial.text}".lower()) if len(word) > SHORT_WORD
    }
    words -= set(map(stem, (*denier, *_DENYING, *_ALLEGING)))
    return Gist(fingerprint32("".join(denier[-1:])), sorted(map(fingerprint32, words)), event.document.time)


def _alert(event: DocumentAdded, conflict: Conflict) -> Alert:
    quoted, story = [side[0] for side in conflict.sides], event.story
    who = f"Disputed by {quoted[1].speaker}" if quoted[1].speaker else "Reports disagree"
    watches = [watch.id for watch in (event.topic, *event.watches) if watch]
    sentences = (
        sentence for sentence in event.document.with_title if any(s.text in sentence.text for s in quoted)
    )
    return Alert(
        id=stable_id("contradiction", *(part for said in quoted for part in (said.document.key, said.text))),
        kind="contradiction",
        at=iso_time(event.document.time),
        score=round(conflict.score, 4),
        title=f"{who}: {story.title}",
        story=story.id,
        watch=next(iter(watches), None),
        watches=watches,
        source=event.document.ref.source,
        entities=list(dict.fromkeys(name for sentence in sentences for name in sentence.entities)),
        evidence=[Evidence(text=s.text, document=s.document, url=s.url, marks=s.marks) for s in quoted],
        cites=[story.title_from] if story.title_from else [],
        detail={"story_title": story.title, "speakers": [s.speaker for s in quoted], "about": conflict.about},
    )
