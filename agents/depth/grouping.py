"""Steps 3 and 4 of the paper: from a window of tweets and a reference to cohesive, deep groups."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from agents.depth.bisection import Indexes, repeated_bisection
from agents.depth.claims import independent
from agents.depth.reference_index import DEEP, ReferenceIndex
from agents.depth.tables import Statement
from agents.text.vectors import cosines

MIN_SIMILARITY = 0.35  # the least mean cosine between a tweet and the others of its group
NEIGHBOURS = 24
TWEET_SHARE = 0.7  # the least share of tweets in a deep cluster; the rest are the reference's sentences
COMMON_SHARE, PRIOR_TWEETS = 0.1, 40  # a word in more of a window's tweets than this counts for less
LEAST_TERMS = 3  # the nouns and verbs that a tweet needs, besides its subject


def is_candidate(tweet: Statement) -> bool:
    long_enough = len(tweet.nouns_and_verbs) >= LEAST_TERMS
    return tweet.explains and long_enough and not tweet.denies and (tweet.depth or 0) >= DEEP


def similarity(a: Collection[str], b: Collection[str]) -> float:
    return len(set(a).intersection(b)) / math.sqrt(len(a) * len(b) or 1)


def neighbourhood(tweet: Statement, window: Iterable[Statement], voices: int) -> list[Statement]:
    """The part of the window whose clusters a new tweet can change. Empty if it can complete no group."""
    terms = set(tweet.nouns_and_verbs)
    near = [
        (shared / math.sqrt(len(terms) * len(other.nouns_and_verbs)), other)
        for other in window
        if (shared := len(terms.intersection(other.nouns_and_verbs))) > 1 and is_candidate(other)
    ]
    near.sort(key=lambda pair: -pair[0])
    close = [other for cosine, other in near[:NEIGHBOURS] if cosine >= MIN_SIMILARITY]
    if len(close) < voices or len(independent(close, voices)) < voices:
        return []
    return [other for _, other in near[:NEIGHBOURS]]


def deep_groups(
    tweets: Sequence[Statement], window: Sequence[Statement], reference: ReferenceIndex, voices: int
) -> list[list[Statement]]:
    """Mix `tweets` with as many of the page's sentences, and keep the clusters mostly of tweets."""
    if len(tweets) < voices:
        return []
    texts = [tweet.nouns_and_verbs for tweet in tweets]
    sentences = reference.nearest(dict.fromkeys(chain(*texts)), len(tweets))

    def tweets_in(cluster: Indexes) -> list[Statement]:
        return [tweets[i] for i in cluster.tolist() if i < len(tweets)]

    similar = cosines([*texts, *sentences], _weights(window))
    clusters = repeated_bisection(similar, MIN_SIMILARITY, lambda cluster: len(tweets_in(cluster)) >= voices)
    return [group for cluster in clusters if len(group := tweets_in(cluster)) >= TWEET_SHARE * len(cluster)]


def _weights(window: Sequence[Statement]) -> dict[str, float]:
    counts = Counter(chain.from_iterable(tweet.nouns_and_verbs for tweet in window))
    size = len(window) + PRIOR_TWEETS
    return {
        term: math.log(count / size) / math.log(COMMON_SHARE)
        for term, count in counts.items()
        if count > COMMON_SHARE * size
    }
