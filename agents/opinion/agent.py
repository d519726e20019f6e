"""Keeps each story's shares of sentiment, learns from feedback, and alerts when opinion shifts."""

from bisect import bisect_left, insort

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert, Evidence
from agents.core.documents import Document
from agents.core.events import DocumentAdded, FeedbackGiven
from agents.core.identity import DAY, TweetIds, iso_time, stable_id
from agents.core.storage import Cause
from agents.opinion import shifts, tables
from agents.opinion.feedback import FeedbackWeights
from agents.opinion.records import FEATURES, SENTIMENTS, OpinionConfig, strongest
from agents.opinion.tables import LabelUpdate, Shift, StoryOpinion, TweetSentiment, story_and_document
from agents.text.linear import softmax
from stream.agent import Context

QUOTED_CHARACTERS = 400
QUOTED_TWEETS = 3
LATE = DAY  # a tweet so far behind its story's latest is left out of the test for a shift


class OpinionAgent(AnalysisAgent):
    """A voice is an author in a story. It counts once, with the sentiment of its latest tweet."""

    def __init__(self, context: Context, config: OpinionConfig) -> None:
        super().__init__(context, config)
        self._config, self._weights = config, FeedbackWeights()
        self._tweets = self.table(tables.TWEET_SENTIMENTS, self._on_tweet_deleted)
        self._opinions = self.table(
            tables.STORY_OPINIONS, lambda story, *_: self.storage.expire(labels.story(story))
        )
        self._labels = self.table(tables.LABELS, lambda _, update, cause: self._weights.remove(update))
        # For each story and voice, its tweets in order of time, as (time, key, counted sentiment).
        self._timelines: dict[tuple[str, str | None], list[tuple[int, str, str]]] = {}
        for key, tweet in self._tweets.scan():
            self._update_timeline(key, tweet, +1)
        for _, update in self._labels.scan():
            self._weights.add(update)

    def on_document(self, event: DocumentAdded) -> None:
        document, story = event.document, event.story.id
        key = tables.tweet_key(story, document.ref.key)
        sentiment, score = self._classify(document)
        tweet = self._tweets.get(key) or TweetSentiment(
            sentiment=sentiment,
            score=score,
            counted=sentiment,
            time=document.time,
            voice=None if event.duplicate_of or document.repost_of else stable_id(event.voice)[:10],
            post=document.tweet_ids or TweetIds(),
        )
        tweet.sentiment, tweet.score = sentiment, score
        if tweet.voice:
            tweet.text, tweet.url = document.sentences[0].text[:QUOTED_CHARACTERS], document.url
        if key in self._tweets:
            self._tweets[key] = tweet
        elif not event.edit or event.moved:
            opinion = self._opinions.get(story) or StoryOpinion()
            self._count(opinion, key, tweet, +1)
            self._opinions[story], self._tweets[key] = opinion, tweet
            self._test_for_shift(opinion, tweet, event)

    def on_feedback(self, event: FeedbackGiven) -> None:
        document, label = event.document, str(event.feedback.value)
        if not document or label not in SENTIMENTS:
            return
        if not event.again:
            self._learn(document, label)
        key = tables.tweet_key(event.story, document.ref.key)
        if tweet := self._tweets.get(key):
            opinion = self._opinions[event.story]
            self._count(opinion, key, tweet, -1)
            tweet.sentiment, tweet.counted, tweet.score = label, label, 1.0
            self._count(opinion, key, tweet, +1)
            self._tweets[key] = tweet
            self._save_recounted(opinion, event.story, tweet.voice)

    def _classify(self, document: Document) -> tuple[str, float]:
        if update := self._labels.get(document.ref.key):
            return update.label, 1.0
        text = document.sentences[0].text
        logits = self._weights.corrected(FEATURES.required(document).logits, text, document.lang)
        return strongest(logits), round(max(softmax(logits)), 3)

    def _learn(self, document: Document, label: str) -> None:
        if earlier := self._labels.pop(document.ref.key, None):
            self._weights.remove(earlier)
        update = LabelUpdate(label=label, features=[], steps=[])
        if features := FEATURES.of(document):
            update = self._weights.update(features.logits, document.sentences[0].text, document.lang, label)
        update.post = document.tweet_ids or TweetIds()
        self._weights.add(update)
        self._labels[document.ref.key] = update

    def _on_tweet_deleted(self, key: str, tweet: TweetSentiment, cause: Cause) -> None:
        story, _ = story_and_document(key)
        timeline = self._timelines.get((story, tweet.voice), [])
        if cause in ("moved", "forgotten"):
            self._count(opinion := self._opinions[story], key, tweet, -1)
            self._save_recounted(opinion, story, tweet.voice)
        # Counts are all-time, so an evicted tweet stays in them, unless an earlier one takes over its vote.
        elif cause == "evicted" and len(timeline) > 1 and timeline[-1][1] == key:
            self._update_timeline(key, tweet, -1, opinion := self._opinions[story])
            self._opinions[story] = opinion
        else:
            self._update_timeline(key, tweet, -1)

    def _count(self, opinion: StoryOpinion, key: str, tweet: TweetSentiment, sign: int) -> None:
        """Add a tweet to its story's counts, or with a `sign` of -1 subtract it."""
        opinion.reach[tweet.counted] += sign
        opinion.reposts += sign * (tweet.voice is None)
        self._update_timeline(key, tweet, sign, opinion)

    def _update_timeline(
        self, key: str, tweet: TweetSentiment, sign: int, opinion: StoryOpinion | None = None
    ) -> None:
        """Add or remove a voice's tweet. In `opinion`, the voice's vote then follows its latest tweet."""
        if tweet.voice is None:
            return
        voice = story_and_document(key)[0], tweet.voice
        timeline = self._timelines.pop(voice, [])
        if opinion and timeline:
            opinion.voices[timeline[-1][2]] -= 1
        if sign > 0:
            insort(timeline, (tweet.time, key, tweet.counted))
        else:
            del timeline[bisect_left(timeline, (tweet.time, key))]
        if timeline:
            self._timelines[voice] = timeline
            if opinion:
                opinion.voices[timeline[-1][2]] += 1

    def _save_recounted(self, opinion: StoryOpinion, story: str, voice: str | None) -> None:
        """Save a story's opinion after one of a voice's tweets was relabelled or removed."""
        if voice is not None and voice in opinion.recent:
            if timeline := self._timelines.get((story, voice)):
                opinion.recent[voice] = timeline[-1][2]
            else:
                del opinion.recent[voice]
        if any(opinion.reach.values()):
            self._opinions[story] = opinion
        else:
            del self._opinions[story]

    def _test_for_shift(self, opinion: StoryOpinion, tweet: TweetSentiment, event: DocumentAdded) -> None:
        if tweet.voice is None or tweet.time < opinion.latest - (0 if event.quiet else LATE):
            return
        opinion.latest = max(opinion.latest, tweet.time)
        window = self._config.opinion_window
        shifts.add_voice(opinion, tweet.voice, tweet.counted, window)
        if shift := shifts.find_shift(opinion, window, self._config.opinion_min_shift):
            if not event.quiet:
                self._alert_on(shift, opinion, event)
            shifts.record_shift(opinion, shift)
        self._opinions[event.story.id] = opinion

    def _alert_on(self, shift: Shift, opinion: StoryOpinion, event: DocumentAdded) -> None:
        story = event.story
        keys = [line[-1][1] for voice in opinion.recent if (line := self._timelines.get((story.id, voice)))]
        latest = {story_and_document(key)[1]: self._tweets[key] for key in keys}
        agreeing = [(ref, tweet) for ref, tweet in latest.items() if tweet.sentiment == shift.towards]
        clearest = sorted(agreeing, key=lambda pair: -pair[1].score)[:QUOTED_TWEETS]
        was, now = shift.before[shift.towards], shift.after[shift.towards]
        alert = Alert(
            id=stable_id("opinion", story.id, event.document.ref.key),
            kind="opinion",
            at=iso_time(event.document.time),
            score=round(shifts.distance(shift.before, shift.after), 3),
            title=f"{shift.towards.capitalize()} voices rose from {was:.0%} to {now:.0%}: {story.title}",
            story=story.id,
            evidence=[Evidence(text=tweet.text, document=ref, url=tweet.url) for ref, tweet in clearest],
            cites=[story.title_from] if story.title_from else [],
            detail={
                "towards": shift.towards,
                "before": shift.before,
                "after": shift.after,
                "voices": sum(opinion.voices.values()),
                "reach": sum(opinion.reach.values()),
            },
        )
        self.alert(alert, {ref.key: tweet.post for ref, tweet in clearest})
