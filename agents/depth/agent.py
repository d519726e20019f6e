"""Compares each tweet with its subject's reference, and alerts on groups that say what it lacks."""

from collections.abc import Sequence
from itertools import chain

from msgspec import structs

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.corrections import DeleteAccount, DeletePost, Forget
from agents.core.events import (
    DeleteNotice,
    DocumentAdded,
    DocumentRemoved,
    Event,
    Forgotten,
    ReferenceAdded,
    StoryExpired,
    StoryMerged,
)
from agents.core.identity import REFERENCE_SOURCE, DocRef, TweetIds, stable_id
from agents.depth import grouping, tables
from agents.depth.alert import alert_of
from agents.depth.contradiction import Judge
from agents.depth.findings import Findings
from agents.depth.records import FEATURES, DepthConfig, DepthFeatures
from agents.depth.reference_index import ReferenceIndex
from agents.depth.references import References
from agents.depth.stance import stance_of
from agents.depth.tables import ArticleTerms, Finding, ScoredTweet, Statement, topic_of, tweet_key
from agents.depth.terms import of_subject
from agents.depth.windows import Windows
from stream.agent import Context


class DepthAgent(AnalysisAgent):
    def __init__(self, context: Context, config: DepthConfig) -> None:
        super().__init__(context, config)
        self._config = config
        self._subjects, self._judge = self.table(tables.SUBJECTS), Judge(config.cache)
        self._references = References(self.storage, self._subjects, lambda topic: self._findings.drop(topic))
        self._tweets = self.table(tables.TWEETS, lambda key, *_: self._on_tweet_deleted(key))
        self._windows = Windows(self.storage, config.depth_window)
        self._findings: Findings = Findings(
            self.storage, config, lambda t: self._references.get(t) or (), self._judge.contradicts
        )

    def process(self, record: Event) -> None:
        self._judge.next_record()
        # Others' reposts do not name a deleted account, so they are found through its tweets.
        if isinstance(record, DeleteNotice) and isinstance(record.what, DeleteAccount):
            for key in self._tweets.owned_by(labels.target(record.what)):
                self.storage.forget(DeletePost(id=tables.topic_and_document(key)[1].id))
        super().process(record)

    def on_document(self, event: DocumentAdded) -> None:
        features = FEATURES.required(event.document)
        if event.document.kind == "tweet":
            self._add_tweet(event, features)
            return
        skipped = set(event.boilerplate)
        article = ArticleTerms(
            story=event.story.id,
            lang=event.document.lang,
            sentences=["" if i in skipped else lemmas for i, lemmas in enumerate(features.sentences)],
            negations=features.negations,
            denials=features.denials,
            quoted=features.quoted,
        )
        self._findings.add_article(event.document.ref, article)

    def on_reference(self, event: ReferenceAdded) -> None:
        for topic in self._references.put(event):
            if reference := self._references.get(topic):
                self._rescore(topic, reference)

    def _rescore(self, topic: str, reference: ReferenceIndex) -> None:
        for key in self._tweets.group(f"unscored {topic}"):
            terms = self._tweets[key].terms.split()
            self._tweets[key] = structs.replace(self._tweets[key], depth=reference.depth(terms))
        for tweet in self._windows.of(topic):
            self._windows.put(topic, structs.replace(tweet, depth=reference.depth(tweet.terms.split())))
        self._findings.rescore(topic, reference)
        candidates = [tweet for tweet in self._windows.of(topic) if grouping.is_candidate(tweet)]
        for finding in self._cluster(topic, candidates, reference):
            if not all(member.backfill for member in finding.members):
                self._alert_once(finding, finding.at)

    def on_document_removed(self, event: DocumentRemoved) -> None:
        self._remove(event.document)

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        if isinstance(event, StoryMerged):
            self._findings.rename_story(event.story, event.into)

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        if isinstance(event, Forgotten) and event.what.source == REFERENCE_SOURCE:
            self._references.forget(event.what.id, event.asked)

    def _add_tweet(self, event: DocumentAdded, features: DepthFeatures) -> None:
        document, subject = event.document, event.subject or ""
        topic = topic_of(subject, document.lang)
        first = tables.Subject(name=subject, lang=document.lang)
        key, reference = tweet_key(topic, document.ref), self._references.get(topic, first)
        depth = reference.depth(features.terms.split()) if reference else None
        if event.edit:
            self._remove(document.ref)
        post = document.tweet_ids or TweetIds()
        if event.duplicate_of and not post.repost_of:  # its terms are its original's, and must go with that
            post = structs.replace(post, repost_of=event.duplicate_of.id)
        self._tweets[key] = ScoredTweet(story=event.story.id, terms=features.terms, depth=depth, post=post)
        if event.duplicate_of or document.repost_of:
            return
        counted = self._subjects.get(topic) or first
        counted.tweets += not event.edit
        self._subjects[topic] = counted
        tweet = self._statement(event, features, depth)
        if document.reply_to and document.lang == "en":
            self._take_side(topic, tweet, document.reply_to)
        if not (tweet.explains or tweet.denies or tweet.negated or tweet.reply_to):
            return
        if finding := self._findings.add_tweet(topic, tweet):
            changed = [finding]
        else:
            self._windows.put(topic, tweet)
            changed = []
            if reference and grouping.is_candidate(tweet):
                near = grouping.neighbourhood(tweet, self._windows.of(topic), self._config.depth_min_voices)
                changed = self._cluster(topic, near, reference)
        if not event.quiet:
            for finding in changed:
                self._alert_once(finding, document.time)

    def _take_side(self, topic: str, reply: Statement, answered: str) -> None:
        """Judge a reply against the tweet that it answers, if that is in a finding or may come to be."""
        members = (member for finding in self._findings.of(f"topic {topic}") for member in finding.members)
        for tweet in chain(members, filter(grouping.is_candidate, self._windows.of(topic))):
            if tweet.document.id == answered:
                if stance := stance_of(reply.text, tweet.text, self._judge.contradicts):
                    reply.reply_to, reply.denies = answered, stance == "denies"
                return

    def _statement(self, event: DocumentAdded, features: DepthFeatures, depth: float | None) -> Statement:
        document, words = event.document, features.nouns_and_verbs.split()
        named = of_subject(words, event.subject or "", document.lang)
        learned = features.explanatory or 0
        return Statement(
            document=document.ref,
            story=event.story.id,
            voice=stable_id(event.voice)[:10],
            time=document.time,
            text=document.sentences[0].text,
            url=document.url,
            terms=features.terms,
            nouns_and_verbs=[word for word in words if word not in named],
            negated=features.negated.split(),
            explains=features.broken_rules == [] or learned > self._config.depth_min_explanatory,
            denies=bool(features.denials),
            backfill=document.backfill,
            depth=depth,
            post=document.tweet_ids or TweetIds(),
        )

    def _cluster(self, topic: str, tweets: Sequence[Statement], reference: ReferenceIndex) -> list[Finding]:
        window, found = self._windows.of(topic), []
        for group in grouping.deep_groups(tweets, window, reference, self._config.depth_min_voices):
            finding = Finding(
                id="",
                topic=topic,
                subject=reference.subject,
                lang=reference.lang,
                at=max(tweet.time for tweet in group),
                members=sorted(group, key=lambda tweet: (tweet.time, tweet.document)),
            )
            if taken := self._findings.create(finding, window):
                found.append(finding)
                for tweet in taken:
                    self._windows.pop(tweet_key(topic, tweet.document))
        return found

    def _alert_once(self, finding: Finding, at: int) -> None:
        if finding.alerted or finding.disputed or not finding.standing:
            return
        finding.alerted = True
        self._findings.save(finding)
        self.alert(alert_of(finding, at), {member.document.key: member.post for member in finding.members})

    def _remove(self, document: DocRef) -> None:
        """Remove a document from every table, including the findings, which belong to no one story."""
        self.storage.forget(Forget(source=document.source, id=document.id))

    def _on_tweet_deleted(self, key: str) -> None:
        topic, _ = tables.topic_and_document(key)
        self._windows.pop(key)
        if not (self._tweets.has(f"scored {topic}") or self._tweets.has(f"unscored {topic}")):
            self._subjects.discard(topic)  # the subject's name may be the tweet's own words
