"""Keeps each story's shares of sentiment, learns from feedback, and alerts when opinion shifts."""

from bisect import bisect_left, insort

from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert, Evidence
from agents.core.documents import Document
from agents.core.events import (
    DeleteNotice,
    DocumentAdded,
    DocumentRemoved,
    FeedbackGiven,
    Forgotten,
    StoryExpired,
    StoryMerged,
)
from agents.core.identity import DAY, DocRef, TweetIds, iso_time, stable_id
from agents.core.mentions import IndexedRows, Removal, mentions_of
from agents.core.shelf import Shelf
from agents.opinion import shifts
from agents.opinion.config import OpinionConfig
from agents.opinion.feedback import Corrections
from agents.opinion.records import FEATURES, SENTIMENTS, strongest
from agents.opinion.tables import (
    LESSONS,
    TALLIES,
    VERDICTS,
    Lesson,
    Shift,
    Tally,
    Verdict,
    story_and_document,
    verdict_key,
)
from agents.text.classifier import softmax
from stream.agent import Context

MAX_LESSONS = 10_000
QUOTED_CHARACTERS = 400
QUOTED_TWEETS = 3
LATE = DAY  # a tweet so far behind its story's latest says nothing of the present mood

Said = list[tuple[int, str, str]]  # one voice's tweets in order: time, verdict key, sentiment counted


class OpinionAgent(AnalysisAgent):
    def __init__(self, context: Context, config: OpinionConfig) -> None:
        super().__init__(context, config)
        self._config, self._corrections = config, Corrections()
        self._verdicts = Shelf(context, VERDICTS, config.retain_tweets, self._expire, _verdict_mentions)
        self._tallies = Shelf(context, TALLIES, config.most_stories, lambda story, _: self._drop(story))
        self._lessons = IndexedRows(
            context, LESSONS, _lesson_mentions, MAX_LESSONS, lambda _, old: self._corrections.remove(old)
        )
        # By story, then by voice. Reposts are under None.
        self._said: dict[str, dict[str | None, Said]] = {}
        for key, verdict in self._verdicts.scan():
            self._index(key, verdict)
        for _, lesson in self._lessons.scan():
            self._corrections.add(lesson)

    def on_document(self, event: DocumentAdded) -> None:
        document, story = event.document, event.story.id
        key = verdict_key(story, document.ref.key)
        sentiment, score = self._judge(document)
        verdict = self._verdicts.get(key) or Verdict(
            sentiment=sentiment,
            score=score,
            counted=sentiment,
            time=document.time,
            voice=None if event.duplicate_of or document.repost_of else stable_id(event.voice)[:10],
            post=document.posted or TweetIds(),
        )
        verdict.sentiment, verdict.score = sentiment, score
        if verdict.voice:
            verdict.text, verdict.url = document.sentences[0].text[:QUOTED_CHARACTERS], document.url
        if key in self._verdicts:
            self._verdicts[key] = verdict
        elif not event.edit or event.moved:
            tally = self._tallies.get(story) or Tally()
            self._count(tally, key, verdict, document.backfill)
            self._follow(tally, verdict, event)

    def on_feedback(self, event: FeedbackGiven) -> None:
        document, label = event.document, str(event.feedback.value)
        if not document or label not in SENTIMENTS:
            return
        if not event.again:
            self._learn(document, label)
        key = verdict_key(event.story, document.ref.key)
        if verdict := self._verdicts.get(key):
            tally = self._tallies[event.story]
            self._unindex(key, verdict, tally)
            tally.reach[verdict.counted] -= 1
            tally.reposts -= verdict.voice is None
            verdict.sentiment, verdict.counted, verdict.score = label, label, 1.0
            self._count(tally, key, verdict, document.backfill)
            self._refresh(tally, event.story, verdict.voice)

    def on_document_removed(self, event: DocumentRemoved) -> None:
        self._retract(verdict_key(event.story, event.document.key))

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        self._tallies.pop(event.story, None)
        self._drop(event.story)

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        if isinstance(event, DeleteNotice):
            self.on_delete_notice(event)
            return
        self._withdraw(event.what)

    def on_delete_notice(self, event: DeleteNotice) -> None:
        self._withdraw(event.what)

    def _withdraw(self, what: Removal) -> None:
        for key in self._verdicts.mentioning(what):
            self._retract(key)
        for key in self._lessons.mentioning(what):
            self._unlearn(key)

    def _judge(self, document: Document) -> tuple[str, float]:
        if lesson := self._lessons.get(document.ref.key):
            return lesson.label, 1.0
        text = document.sentences[0].text
        logits = self._corrections.corrected(FEATURES.required(document).logits, text, document.lang)
        return strongest(logits), round(max(softmax(logits)), 3)

    def _learn(self, document: Document, label: str) -> None:
        self._unlearn(document.ref.key)
        lesson = Lesson(label=label, features=[], steps=[])
        if reading := FEATURES.of(document):
            lesson = self._corrections.lesson(
                reading.logits, document.sentences[0].text, document.lang, label
            )
        lesson.post = document.posted or TweetIds()
        self._corrections.add(lesson)
        self._lessons[document.ref.key] = lesson

    def _unlearn(self, document: str) -> None:
        if lesson := self._lessons.pop(document, None):
            self._corrections.remove(lesson)

    def _count(self, tally: Tally, key: str, verdict: Verdict, backfill: bool) -> None:
        tally.reach[verdict.counted] += 1
        tally.reposts += verdict.voice is None
        self._index(key, verdict, tally)
        self._tallies.put(story_and_document(key)[0], tally, backfill)
        self._verdicts.put(key, verdict, backfill)

    def _retract(self, key: str) -> None:
        if verdict := self._verdicts.pop(key, None):
            story, _ = story_and_document(key)
            tally = self._tallies[story]
            tally.reach[verdict.counted] -= 1
            tally.reposts -= verdict.voice is None
            self._unindex(key, verdict, tally)
            self._refresh(tally, story, verdict.voice)

    def _refresh(self, tally: Tally, story: str, voice: str | None) -> None:
        """Save a tally after one of a voice's tweets was relabelled or taken out."""
        if voice is not None and voice in tally.recent:
            if said := self._said.get(story, {}).get(voice):
                tally.recent[voice] = said[-1][2]
            else:
                del tally.recent[voice]
        if any(tally.reach.values()):
            self._tallies[story] = tally
        else:
            del self._tallies[story]

    def _expire(self, key: str, verdict: Verdict) -> None:
        """Counts are all-time, so they keep the tweet, unless an earlier one now speaks for its voice."""
        story, _ = story_and_document(key)
        said = self._said[story][verdict.voice]
        if verdict.voice and len(said) > 1 and said[-1][1] == key:
            tally = self._tallies[story]
            self._unindex(key, verdict, tally)
            self._tallies[story] = tally
        else:
            self._unindex(key, verdict)

    def _drop(self, story: str) -> None:
        for said in self._said.pop(story, {}).values():
            for _, key, _ in said:
                del self._verdicts[key]

    def _index(self, key: str, verdict: Verdict, tally: Tally | None = None) -> None:
        said = self._said.setdefault(story_and_document(key)[0], {}).setdefault(verdict.voice, [])
        before = said[-1:]
        insort(said, (verdict.time, key, verdict.counted))
        if tally and verdict.voice:
            _change_vote(tally, before, said[-1:])

    def _unindex(self, key: str, verdict: Verdict, tally: Tally | None = None) -> None:
        story, _ = story_and_document(key)
        said = self._said[story][verdict.voice]
        before = said[-1:]
        del said[bisect_left(said, (verdict.time, key))]
        if tally and verdict.voice:
            _change_vote(tally, before, said[-1:])
        if not said:
            del self._said[story][verdict.voice]
        if not self._said[story]:
            del self._said[story]

    def _follow(self, tally: Tally, verdict: Verdict, event: DocumentAdded) -> None:
        if verdict.voice is None or verdict.time < tally.latest - LATE:
            return
        if event.quiet and verdict.time < tally.latest:
            return
        tally.latest = max(tally.latest, verdict.time)
        window = self._config.opinion_window
        shifts.hear(tally, verdict.voice, verdict.counted, window)
        if shift := shifts.find_shift(tally, window, self._config.opinion_min_shift):
            if not event.quiet:
                self._tell(tally, shift, event)
            shifts.start_anew(tally, shift)
        self._tallies[event.story.id] = tally

    def _tell(self, tally: Tally, shift: Shift, event: DocumentAdded) -> None:
        story, said = event.story, self._said[event.story.id]
        keys = [said[voice][-1][1] for voice in tally.recent if voice in said]
        agreeing = [(key, v) for key in keys if (v := self._verdicts[key]).sentiment == shift.towards]
        clearest = sorted(agreeing, key=lambda pair: -pair[1].score)[:QUOTED_TWEETS]
        was, now = shift.before[shift.towards], shift.after[shift.towards]
        alert = Alert(
            id=stable_id("opinion", story.id, event.document.ref.key),
            kind="opinion",
            at=iso_time(event.document.time),
            score=round(shifts.distance(shift.before, shift.after), 3),
            title=f"{shift.towards.capitalize()} voices rose from {was:.0%} to {now:.0%}: {story.title}",
            story=story.id,
            evidence=[Evidence(text=v.text, document=_document_of(key), url=v.url) for key, v in clearest],
            cites=[story.title_from] if story.title_from else [],
            detail={
                "towards": shift.towards,
                "before": shift.before,
                "after": shift.after,
                "voices": sum(tally.voices.values()),
                "reach": sum(tally.reach.values()),
            },
        )
        self.alert(alert, {_document_of(key).key: verdict.post for key, verdict in clearest})


def _verdict_mentions(key: str, verdict: Verdict) -> list[str]:
    return mentions_of(_document_of(key), verdict.post)


def _lesson_mentions(key: str, lesson: Lesson) -> list[str]:
    return mentions_of(DocRef.from_key(key), lesson.post)


def _document_of(key: str) -> DocRef:
    return DocRef.from_key(story_and_document(key)[1])


def _change_vote(tally: Tally, before: Said, after: Said) -> None:
    for _, _, sentiment in before:
        tally.voices[sentiment] -= 1
    for _, _, sentiment in after:
        tally.voices[sentiment] += 1
