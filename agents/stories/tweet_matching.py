"""How likely an English tweet is to be about each story that has articles.

A tweet has too few words to be matched by those alone. So it is also compared by meaning, and by where the
earlier tweets with its hashtags went. See training/cards/tweet_stories.md.
"""

import math
from collections import Counter
from functools import cache, cached_property
from pathlib import Path

import msgspec
import numpy as np

from agents.core.documents import Document
from agents.core.stories import Story
from agents.stories.countries import countries_in, is_elsewhere
from agents.stories.hashtags import hashtag_signatures, without_hashtags
from agents.stories.matching import days_apart, features
from agents.stories.profile import NAMES, Profile
from agents.stories.store import StoryStore
from agents.stories.tweet_wording import wording_of
from agents.text.encoder import DIMENSIONS, unpacked
from agents.text.linear import Linear
from agents.text.vectors import Floats, term_ids, unit_rows
from agents.text.word_vectors import word_vectors, words_in

MODEL = Path(__file__).with_name("tweet_model.json")
TAGGED_TWEETS = 30  # the latest of each hashtag
TAGGED_STORIES = 4
PRIOR_TWEETS = 2  # so that one tweet does not decide where a hashtag belongs
OWN_HASHTAG = 0.4  # a hashtag that leads to a story this strongly counts in full
MERGE_ODDS = 1.0  # more than one tweet needs, since a merge moves many
WORD_IDF = 6.0  # a hashtag is an ordinary word if about one article in 400 has it

Features = dict[str, float]


class TweetModel(msgspec.Struct, dict=True):
    """A tweet joins a story if both logits are positive."""

    on_topic: Linear  # that it is about an event at all, and is not spam or chat
    same_event: Linear  # that its event is the story's
    wording: list[float]  # the weights of `wording_of`, which give the feature "informative"

    @cached_property
    def wording_weights(self) -> Floats:
        return np.array(self.wording)


@cache
def tweet_model() -> TweetModel:
    return msgspec.json.decode(MODEL.read_bytes(), type=TweetModel)


def best_of(rows: list[Features], names: list[str]) -> list[float]:
    return [max(row[name] for row in rows) for name in names]


class TweetMatcher:
    def __init__(self, store: StoryStore, cache_folder: Path) -> None:
        self.store, self._cache_folder = store, cache_folder

    def ranked(self, tweet: Document, query: Profile) -> list[tuple[float, str]]:
        """The likeliest stories with their log odds, the best first."""
        if tweet.lang != "en":
            return self.store.clusters.ranked(query, "article", closed_too=True)
        compared, model = self.compare(tweet, query), tweet_model()
        odds = {story: row["words"] for story, row in compared.items()}  # all that a story with no vector has
        if rows := {story: row for story, row in compared.items() if "meaning" in row}:
            same = {
                s: model.same_event.logit(row[n] for n in model.same_event.weights) for s, row in rows.items()
            }
            on_topic = model.on_topic.logit(best_of(list(rows.values()), list(model.on_topic.weights)))
            excess = max(max(same.values()) - on_topic, 0)
            odds |= {story: logit - excess for story, logit in same.items()}
        return sorted(((logit, story) for story, logit in odds.items()), reverse=True)

    def would_join(self, tweets: Story) -> bool:
        """Whether a story's most typical tweet would now join an article. Only English is judged."""
        key = tweets.headlines[0].document.key if tweets.headlines else ""
        if key not in self.store.archive.entries or (row := self.store.archive[key]).document.lang != "en":
            return True
        return any(odds > MERGE_ODDS for odds, _ in self.ranked(row.document, self.store.profile(row)))

    def compare(self, tweet: Document, query: Profile) -> dict[str, Features]:
        """The features of each candidate story. One that has no sentence vector gets only "words"."""
        index = self.store.clusters.index("article", "en")
        if not index.profiles or not len(query.terms):
            return {}
        shares = self._hashtag_shares(tweet)
        tagged = sorted(
            filter(index.profiles.__contains__, shares), key=lambda story: (-shares[story], story)
        )
        if not (names := list(dict.fromkeys([*index.candidates(query), *tagged[:TAGGED_STORIES]]))):
            return {}
        stories, brief = [index.profiles[name] for name in names], self.store.clusters.model.by_words.brief
        overlaps = features(query, stories, self.store.corpus.frequencies["article"])
        rows = [{"words": brief.logit(overlap[name] for name in brief.weights)} for overlap in overlaps]

        joined = b"".join(index.profiles[name].vector or bytes(DIMENSIONS) for name in (*names, *tagged))
        vectors = unit_rows(unpacked(joined).reshape(-1, DIMENSIONS).astype(np.float64))
        ours, theirs = vectors[: len(names)], vectors[len(names) :]
        text, embedder = " ".join(s.text for s in tweet.sentences), word_vectors(self._cache_folder)
        meaning, prose = (ours @ embedder.encode(each) for each in (text, without_hashtags(text)))
        # An event often has several stories, so a hashtag also speaks for those like its own.
        led = np.sqrt(np.maximum(ours @ theirs.T, 0) ** 2 @ np.array([shares[name] for name in tagged]))
        informative = float(wording_of(text, embedder) @ tweet_model().wording_weights)
        words, countries = set(words_in(text)), countries_in(words_in(text))
        # "Russian" also names Russia, and the reverse.
        spellings = term_ids(words | {f"{w}n" for w in words} | {w.removesuffix("n") for w in words}, "en")
        foreign = self._foreign_names(query)
        for i, (row, story) in enumerate(zip(rows, stories, strict=True)):
            if story.vector:
                hashtag, lacked = min(led[i] / OWN_HASHTAG, 1), np.delete(foreign, story.find(query.terms)[0])
                its_names = story.weights[NAMES]
                found = {
                    "meaning": meaning[i],
                    "prose": prose[i],
                    "informative": informative,
                    "hashtag": hashtag,
                    "main_name": its_names[story.find(spellings)[1]].max(initial=0) / (its_names.max() or 1),
                    "other_name": (1 - hashtag) * math.log1p(lacked.max(initial=0)),
                    "other_country": is_elsewhere(countries, story),
                    "days": math.log1p(days_apart(query, story)[0]),
                }
                row |= {name: round(float(value), 4) for name, value in found.items()}
        return dict(zip(names, rows, strict=True))

    def _hashtag_shares(self, tweet: Document) -> dict[str, float]:
        """Each story's largest share of the latest tweets with one of its hashtags."""
        archive, shares = self.store.archive, dict[str, float]()
        for tag, signature in hashtag_signatures(tweet).items():
            if self._is_a_word(tag):
                continue
            keys = archive.find(signature, limit=TAGGED_TWEETS)
            for story, count in Counter(archive.entries[key].story for key in keys).items():
                shares[story] = max(shares.get(story, 0), count / (len(keys) + PRIOR_TWEETS))
        return shares

    def _is_a_word(self, hashtag: str) -> bool:
        """Hashtags that articles use as words, such as #news and #floods, are on many events at once."""
        articles = self.store.corpus.frequencies["article"]
        ids = term_ids([hashtag, hashtag.removesuffix("s")], "en")
        return bool(((articles.of(ids) > 0) & (articles.idf(ids, "en") < WORD_IDF)).any())

    def _foreign_names(self, query: Profile) -> Floats:
        """For each name, its tweets for each article. It is high for an event that has no article yet."""
        tweets, articles = (
            self.store.corpus.frequencies[kind].of(query.terms) for kind in ("tweet", "article")
        )
        return np.asarray(tweets / (articles + 1) * (query.weights[NAMES] > 0))
