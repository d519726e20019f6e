"""Judges each tweet against its subject's reference, and alerts on groups that say what it lacks."""

from collections.abc import Container, Sequence

from msgspec import structs

from agents.core.agent import AnalysisAgent
from agents.core.corrections import DeleteAccount, DeletePost, Forget
from agents.core.events import (
    DeleteNotice,
    DocumentAdded,
    DocumentRemoved,
    Forgotten,
    ReferenceAdded,
    StoryExpired,
    StoryMerged,
)
from agents.core.grouped import Grouped
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.mentions import Removal, mentions_of
from agents.core.shelf import Shelf
from agents.depth import grouping
from agents.depth.alert import alert_of
from agents.depth.config import DepthConfig
from agents.depth.findings import Findings
from agents.depth.knowledge import Knowledge
from agents.depth.records import FEATURES, DepthFeatures
from agents.depth.references import References
from agents.depth.tables import (
    SUBJECTS,
    TWEETS,
    Finding,
    Judged,
    Report,
    Subject,
    Witness,
    topic_and_document,
    topic_of,
    tweet_key,
)
from agents.depth.terms import of_subject
from agents.depth.windows import Windows
from stream.agent import Context

MAX_SUBJECTS = 2_000
REFERENCE_SOURCE = "reference"  # under which users forget a reference, with its subject as the id


def _groups(key: str, tweet: Judged) -> list[str]:
    topic, _ = topic_and_document(key)
    waiting = [f"waiting {topic}"] if tweet.depth is None else []
    return [f"story {tweet.story}", f"topic {topic}", *waiting]


def _mentions(key: str, tweet: Judged) -> list[str]:
    return mentions_of(topic_and_document(key)[1], tweet.post)


class DepthAgent(AnalysisAgent):
    def __init__(self, context: Context, config: DepthConfig) -> None:
        super().__init__(context, config)
        self._config = config
        self._references = References(context, self._drop_findings)
        self._subjects = Shelf(context, SUBJECTS, MAX_SUBJECTS)
        self._tweets = Grouped(context, TWEETS, config.retain_tweets, _groups, self._clear_after, _mentions)
        self._windows = Windows(context, config.depth_window)
        self._findings = Findings(context, config, self._known_terms)

    def on_document(self, event: DocumentAdded) -> None:
        reading = FEATURES.of(event.document)
        assert reading
        if event.document.kind == "tweet":
            self._take_tweet(event, reading)
            return
        skipped = {*event.boilerplate, *reading.denials}
        report = Report(
            story=event.story.id,
            lang=event.document.lang,
            sentences=["" if i in skipped else lemmas for i, lemmas in enumerate(reading.sentences)],
            negations=reading.negations,
        )
        self._findings.report(event.document.ref, report, event.document.backfill)

    def on_reference(self, event: ReferenceAdded) -> None:
        topic = topic_of(event.subject, event.lang)
        if not (knowledge := self._references.put(topic, event)):
            return
        for key in self._tweets.index.members(f"waiting {topic}"):
            tweet = self._tweets.rows[key]
            self._tweets.put(key, structs.replace(tweet, depth=knowledge.depth(tweet.terms.split())))
        for witness in self._windows.of(topic):
            self._windows.put(topic, structs.replace(witness, depth=knowledge.depth(witness.terms.split())))
        self._findings.rejudge(topic, knowledge)
        candidates = [witness for witness in self._windows.of(topic) if grouping.is_candidate(witness)]
        for finding in self._cluster(topic, candidates, knowledge):
            if not all(member.backfill for member in finding.members):
                self._tell(finding, finding.at)

    def on_document_removed(self, event: DocumentRemoved) -> None:
        self._take_out(event.document)

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        assert isinstance(event, StoryMerged)
        for key in self._tweets.index.members(f"story {event.story}"):
            self._tweets.pop(key)
        self._findings.rename_story(event.story, event.into)

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        if isinstance(event, DeleteNotice):
            self.on_delete_notice(event)
            return
        what = event.what
        self._withdraw(what)
        if what.source == REFERENCE_SOURCE:
            self._references.forget(what.id, event.asked)

    def on_delete_notice(self, event: DeleteNotice) -> None:
        posts = [topic_and_document(key)[1].id for key in self._tweets.rows.mentioning(event.what)]
        self._withdraw(event.what)
        if isinstance(event.what, DeleteAccount):  # others' reposts do not name the account
            for post in posts:
                self._withdraw(DeletePost(id=post))

    def _take_tweet(self, event: DocumentAdded, reading: DepthFeatures) -> None:
        document, subject = event.document, event.subject or ""
        topic = topic_of(subject, document.lang)
        key, knowledge = tweet_key(topic, document.ref), self._references.get(topic)
        depth = knowledge.depth(reading.terms.split()) if knowledge else None
        if event.edit:
            self._take_out(document.ref)
        post = document.posted or TweetIds()
        if event.duplicate_of and not post.repost_of:  # its terms are its original's, and must go with that
            post = structs.replace(post, repost_of=event.duplicate_of.id)
        judged = Judged(story=event.story.id, terms=reading.terms, depth=depth, post=post)
        self._tweets.put(key, judged, document.backfill)
        if event.duplicate_of or document.repost_of:
            return
        self._count_subject(topic, event)
        witness = self._witness(event, reading, depth)
        if not (witness.explains or witness.denies or witness.negated):
            return
        if finding := self._findings.hear(topic, witness):
            changed = [finding]
        else:
            self._windows.put(topic, witness)
            changed = []
            if knowledge and grouping.is_candidate(witness):
                near = grouping.neighbourhood(witness, self._windows.of(topic), self._config.depth_min_voices)
                changed = self._cluster(topic, near, knowledge)
        if not event.quiet:
            for finding in changed:
                self._tell(finding, document.time)

    def _count_subject(self, topic: str, event: DocumentAdded) -> None:
        document = event.document
        subject = self._subjects.get(topic) or Subject(name=event.subject or "", lang=document.lang)
        subject.tweets += not event.edit
        self._subjects.put(topic, subject, document.backfill)

    def _witness(self, event: DocumentAdded, reading: DepthFeatures, depth: float | None) -> Witness:
        document, words = event.document, reading.nouns_and_verbs.split()
        named = of_subject(words, event.subject or "", document.lang)
        learned = reading.explanatory or 0
        return Witness(
            document=document.ref,
            story=event.story.id,
            voice=stable_id(event.voice)[:10],
            time=document.time,
            text=document.sentences[0].text,
            url=document.url,
            terms=reading.terms,
            nouns_and_verbs=[word for word in words if word not in named],
            negated=reading.negated.split(),
            explains=reading.broken_rules == [] or learned > self._config.depth_min_explanatory,
            denies=bool(reading.denials),
            backfill=document.backfill,
            depth=depth,
            post=document.posted or TweetIds(),
        )

    def _cluster(self, topic: str, tweets: Sequence[Witness], knowledge: Knowledge) -> list[Finding]:
        window, found = self._windows.of(topic), []
        for group in grouping.deep_groups(tweets, window, knowledge, self._config.depth_min_voices):
            finding = Finding(
                id="",
                topic=topic,
                subject=knowledge.subject,
                lang=knowledge.lang,
                at=max(tweet.time for tweet in group),
                members=sorted(group, key=lambda tweet: (tweet.time, tweet.document)),
            )
            if taken := self._findings.found(finding, window):
                found.append(finding)
                for tweet in taken:
                    self._windows.pop(tweet_key(topic, tweet.document))
        return found

    def _tell(self, finding: Finding, at: int) -> None:
        if finding.alerted or finding.disputed or not finding.standing:
            return
        finding.alerted = True
        self._findings.save(finding)
        self.alert(alert_of(finding, at), {member.document.key: member.post for member in finding.members})

    def _take_out(self, document: DocRef) -> None:
        self._withdraw(Forget(source=document.source, id=document.id))

    def _withdraw(self, what: Removal) -> None:
        for key in self._tweets.rows.mentioning(what):
            self._tweets.pop(key)
        self._findings.withdraw(what)

    def _clear_after(self, tweet: str) -> None:
        topic, _ = topic_and_document(tweet)
        self._windows.pop(tweet)
        if f"topic {topic}" not in self._tweets.index:
            self._subjects.pop(topic, None)  # its name may be the tweet's own words

    def _known_terms(self, topic: str) -> Container[str]:
        return self._references.get(topic) or ()

    def _drop_findings(self, topic: str) -> None:
        self._findings.drop(topic)
