"""Decides which recent development, if any, an article reports."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from math import log, log1p, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from agents.core.documents import Document
from agents.core.identity import DAY, UNKNOWN_SOURCE
from agents.developments import terms
from agents.developments.index import WINDOW, Index, Neighbour
from agents.developments.model import Linear, Model, Signals
from agents.developments.records import ArticleFeatures, Profile
from agents.text.encoder import DIMENSIONS, SCALE, packed, unpacked
from agents.text.hashes import fingerprint
from agents.text.multilingual import shrinkage
from agents.text.nearest import Allowed

MEANING = "meaning"
CANDIDATES = 10
BODY_SENTENCES, OPENING_SENTENCES = 15, 5
EARLIER, EARLIER_BY = 5, DAY // 2  # how many earlier developments tell which words are no longer news
THRESHOLD = -0.8  # in log odds; under 0 since a repeated alert costs more than a report filed too readily
SIZE_BONUS = 0.6  # a development with many reports is the likelier to get another
COMMENT_WINDOW = 2 * DAY
MIN_TWEET_SHARE = 0.5
MIN_TURN_REPORT = 0.8
LATER_TURN = -2.0  # not fitted: keeps one day of a running story apart from the next, in like words
# Two languages share no words to compare. See training/cards/multilingual.md.
ACROSS_LANGUAGES = Linear(-8.4, {"meaning": 14.3, "gap": -3.1})


class Match(NamedTuple):
    key: str
    score: float  # log odds that the article reports this development

    @property
    def same(self) -> bool:
        return self.score > THRESHOLD


def place(
    document: Document,
    features: ArticleFeatures,
    idf: Mapping[str, float],
    index: Index,
    model: Model,
    boilerplate: Collection[int] = (),
    allowed: Allowed = bool,
) -> tuple[Profile, list[Match]]:
    """The article's profile, and the developments nearest to it, the best first. Changes nothing."""
    kept = [s for at, s in enumerate(document.sentences) if at not in boilerplate] or document.sentences
    headline = document.title or kept[0]
    sentences = [s.terms for s in ([headline] if document.title else []) + kept[:BODY_SENTENCES]]
    slots, weights = terms.hashed(terms.weighted(sentences, idf))
    space = MEANING if document.vector else document.lang
    vector = document.vector or packed(terms.sketch(slots, weights, DIMENSIONS))
    near = index.near(space, vector, document.time)

    # Words that the story already had yesterday say little about which of today's turns this is.
    earlier = index.entries(near.best(EARLIER, until=document.time - EARLIER_BY))
    weights /= 1 + terms.holders(slots, [neighbour.profiles[0].body for neighbour in earlier])
    head_slots, head_weights = terms.hashed({term: idf.get(term, 1) for term in headline.terms})
    profile = Profile(
        time=document.time,
        space=space,
        lang=document.lang,
        vector=vector,
        source=0 if document.ref.source == UNKNOWN_SOURCE else fingerprint(document.ref.source),
        report=features.report,
        day=features.day,
        body=terms.stored(slots, weights / (np.linalg.norm(weights) or 1)),
        headline=terms.stored(head_slots, head_weights / (head_weights.sum() or 1)),
        opening=terms.present(term for found in sentences[: OPENING_SENTENCES + 1] for term in found),
    )
    return profile, _scored(profile, index.entries(near.best(CANDIDATES, allowed=allowed)), model)


def nearest(
    profile: Profile, index: Index, model: Model, allowed: Allowed = bool, window: int = WINDOW
) -> list[Match]:
    """The entries of an index that are nearest to a profile that was made earlier, the best first."""
    near = index.near(profile.space, profile.vector, profile.time, window)
    return _scored(profile, index.entries(near.best(CANDIDATES, allowed=allowed)), model)


def fits_better(profile: Profile, founder: Profile, peers: Sequence[Profile], model: Model) -> bool:
    """Whether an article belongs with a new development's founder, more than with its present peers."""
    scores = _scored(profile, [Neighbour("new", [founder]), Neighbour("own", peers)], model)
    return scores[0].key == "new" and scores[0].same


def is_later_turn(profile: Profile, founder: Profile) -> bool:
    """Whether it is a report of something that happened on a day after the founder's was published."""
    later = profile.day is not None and founder.day is not None and profile.day > founder.time // DAY
    return later and profile.report >= MIN_TURN_REPORT


def tweet_subject(tweet: Document, founders: Mapping[str, Profile]) -> str | None:
    """Of a few developments, such as its story's, the one whose headline a tweet repeats most of."""
    words = terms.present(term for sentence in tweet.sentences for term in sentence.terms)
    shares = terms.dots(words, [profile.headline for profile in founders.values()])
    share, key = max(zip(shares.tolist(), founders, strict=True), default=(0, None))
    return key if share >= MIN_TWEET_SHARE else None


def pair_signals(ours: Profile, others: Sequence[Profile]) -> list[Signals]:
    vectors = unpacked(b"".join(other.vector for other in others)).reshape(-1, DIMENSIONS)
    meaning = (vectors @ unpacked(ours.vector) / SCALE**2).tolist()
    words = terms.dots(ours.body, [other.body for other in others]).tolist()
    covered = terms.dots(ours.headline, [other.opening for other in others])
    headlines = ((covered + terms.dots(ours.opening, [other.headline for other in others])) / 2).tolist()
    return [
        {
            "meaning": meaning[at],
            "words": sqrt(words[at]),
            "headlines": headlines[at],
            "gap": log1p(abs(ours.time - other.time) / DAY),
            "same_day": ours.day is not None and ours.day == other.day,
            "other_day": None not in (ours.day, other.day) and ours.day != other.day,
            "both_report": ours.report * other.report,
            "same_source": ours.source == other.source != 0,
        }
        for at, other in enumerate(others)
    ]


def _logit(model: Model, ours: Profile, other: Profile, signals: Signals) -> float:
    if ours.lang != other.lang:
        meaning = signals["meaning"] / shrinkage(ours.lang, other.lang)
        days = max(abs(ours.time - other.time) / DAY - 0.5, 0)  # it was fitted on dates without hours
        return ACROSS_LANGUAGES.logit({"meaning": meaning, "gap": log1p(days)})
    return (model.same if ours.space == MEANING and ours.lang == "en" else model.same_by_words).logit(signals)


def _scored(profile: Profile, candidates: Sequence[Neighbour], model: Model) -> list[Match]:
    if not candidates:
        return []
    others = [p for c in candidates for p in c.profiles]
    logits = map(partial(_logit, model, profile), others, pair_signals(profile, others))
    matches = []
    for key, profiles in candidates:
        found = [next(logits) for _ in profiles]
        score = fmean(found)
        if all(each.lang != profile.lang for each in profiles):  # some pairs of languages are read poorly
            score = (score + max(found)) / 2
        score += SIZE_BONUS * log(len(profiles))
        matches.append(Match(key, score + LATER_TURN * is_later_turn(profile, profiles[0])))
    return sorted(matches, key=lambda match: (-match.score, match.key))
