"""How likely a document, or a story, is to tell of the same event as each candidate story.

After Miranda et al. (2018) and Saravanakumar et al. (2021): similarities in several TF-IDF views, in
sentence vectors and in time, weighed by a small learned model.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

import msgspec
import numpy as np

from agents.core.identity import DAY
from agents.stories.corpus import Frequencies
from agents.stories.profile import BODY, HOLDERS, Profile
from agents.text.encoder import DIMENSIONS, unpacked
from agents.text.linear import Linear
from agents.text.multilingual import KNOWN

MODEL = Path(__file__).with_name("model.json")
BRIEF_TERMS = 25  # a text with fewer is a headline or a tweet, whose similarities run on another scale
NEAR_DAYS = 3
SMALL, LARGE = 3, 8  # articles; size beyond LARGE makes a story no likelier
UNDATED_GAP_DAYS = 2.0
MIN_CROWD = 0.15  # a young stream has few candidates, which does not make a weak match any better
TIGHT = 0.67  # the share of an event's documents that hold a term of its centre, by the terms' weights
MOSTLY_NAMES = 0.8  # of the cosine of two texts; on one event, other words make up more of it
ALIKE = 0.65  # the median cosine of an article's sentence vector with that of its own story


class Scorers(msgspec.Struct):
    """The story with the highest logit wins. A new story has a logit of 0."""

    full: Linear
    brief: Linear
    merge: Linear


class Model(msgspec.Struct):
    by_meaning: Scorers  # where both sides have a sentence vector
    by_words: Scorers  # for tweets, rare languages, and stories that 0.1.0 began or a user merged


@cache
def shipped_model() -> Model:
    return msgspec.json.decode(MODEL.read_bytes(), type=Model)


def is_brief(query: Profile, story: Profile) -> bool:
    return query.length < BRIEF_TERMS or story.length < BRIEF_TERMS


def scores(
    model: Model,
    query: Profile,
    stories: Sequence[Profile],
    frequencies: Frequencies,
    *,
    merging: bool = False,
) -> list[float]:
    """The log odds for each story."""
    results = []
    for story, row in zip(stories, features(query, stories, frequencies), strict=True):
        by_meaning = query.vector and story.vector and query.lang in KNOWN
        scorers = model.by_meaning if by_meaning else model.by_words
        linear = scorers.brief if is_brief(query, story) else scorers.merge if merging else scorers.full
        results.append(linear.logit(map(row.__getitem__, linear.weights)))
    return results


def features(query: Profile, stories: Sequence[Profile], frequencies: Frequencies) -> list[dict[str, float]]:
    overlaps = _overlaps(query, stories, frequencies)
    runners_up = sorted([overlap[0] for overlap in overlaps], reverse=True)[2:5]
    crowd = max(math.sqrt(sum(runners_up) / 3), MIN_CROWD)
    rows = [_features(query, story, overlap, crowd) for story, overlap in zip(stories, overlaps, strict=True)]
    if query.vector:
        youth = frequencies.prior_share(query.lang)
        for row, meaning in zip(rows, _cosines(query, stories), strict=True):
            row["meaning"] = meaning
            # A young corpus takes every name for a rare one. Vectors need no counts, so they matter more.
            row["young_distance"] = youth * (1 - meaning)
            # Two events in one town share its name, and little else.
            row["names_alone"] = max(row["names_share"] - MOSTLY_NAMES, 0) * max(ALIKE - meaning, 0)
    return rows


def _cosines(query: Profile, stories: Sequence[Profile]) -> list[float]:
    """The cosine of the query's sentence vector with each story's, or 0 for a story that has none."""
    joined = b"".join(profile.vector or bytes(DIMENSIONS) for profile in (query, *stories))
    vectors = unpacked(joined).reshape(-1, DIMENSIONS)
    ours, *theirs = (vectors * vectors).sum(axis=1).tolist()
    products = (vectors[1:] @ vectors[0]).tolist()
    return [product / math.sqrt(ours * square or 1) for product, square in zip(products, theirs, strict=True)]


def _features(query: Profile, story: Profile, overlap: list[float], crowd: float) -> dict[str, float]:
    body, lead, found, recalled, own, missed, added, shared, named, tightness = overlap
    gap, age = days_apart(query, story)
    big, late = math.log(max(story.size / SMALL, 1)), math.log(max(age / NEAR_DAYS, 1))
    return {
        "body": math.sqrt(body),  # the cosine of the whole texts
        "lead": math.sqrt(lead),  # of each one's title and lead with the other's whole text
        "crowd": crowd,  # of the query with the lesser candidates
        "names_found": found,  # the share of the query's names that the story has
        "names_recalled": recalled,  # and the reverse
        "own_names": math.log1p(own),  # shared names that little else in the corpus has
        "names_share": named / (body + 1e-9),  # how much of the texts' cosine is due to names
        "core_missed": missed,  # what the story's documents agree on, and the query lacks
        "core_added": added,  # and the reverse
        "shared": math.log1p(shared),
        "lone": float(shared < 2),
        "near": math.exp(-((gap / NEAR_DAYS) ** 2) / 2),
        "age": math.log1p(age),
        "size": math.log(min(story.size, LARGE)),
        "query_size": math.log(query.size),
        # An old story is likely a topic rather than an event, if it is big or one of many like it.
        "late_size": late * big,
        "late_crowd": late * crowd,
        "sprawl": big * max(TIGHT - tightness, 0),  # as is a big one whose documents have little in common
    }


def _overlaps(query: Profile, stories: Sequence[Profile], frequencies: Frequencies) -> list[list[float]]:
    """A row of sums over terms for each story. The arrays are small, so the cost is that of NumPy's calls."""
    profiles = [*stories, query]
    starts = np.array([0, *accumulate([len(story.terms) for story in stories])])
    terms = np.concatenate([profile.terms for profile in profiles])
    weights = np.concatenate([profile.weights for profile in profiles], axis=1)
    counts, end = frequencies.of(terms), starts[-1]
    weights[:HOLDERS] *= frequencies.idf_at(counts, query.lang)
    squares = weights * weights
    squares[HOLDERS] = squares[BODY] * (weights[HOLDERS] - 1)  # the core: what its documents agree on
    totals = np.add.reduceat(squares, starts, axis=1)
    totals[:HOLDERS] += 1e-9

    # An item for each term that a story shares with the query, with the two sides' weights.
    shared, places = query.find(terms[:end])
    a_body, a_lead, a_names, in_query = weights[:, end:].take(places, axis=1)
    b_body, b_lead, b_names, in_story = weights.take(shared, axis=1)
    body, both = a_body * b_body, in_query * in_story
    # How much of a term's use in the whole corpus is in these two: all of it, for the name of a victim.
    own = np.minimum((in_query + in_story) / (counts[shared] + 1), 1) * in_story
    products = (
        body,
        a_lead * b_body,
        a_body * b_lead,
        a_names * a_names,
        b_names * b_names,
        own * (a_names * b_names > 0),
        b_body * b_body * (both - in_query),
        a_body * a_body * (both - in_story),
        None,  # which counts the shared terms
        body * (a_names + b_names > 0),
    )
    owner = starts[1:].searchsorted(shared, "right")
    sums = zip(*[np.bincount(owner, product, len(stories)).tolist() for product in products], strict=True)
    *theirs, ours = totals.T.tolist()
    return [
        _normalized(each, ours, its, query.size, story.size)
        for each, its, story in zip(sums, theirs, stories, strict=True)
    ]


def _normalized(
    sums: Sequence[float], ours: list[float], theirs: list[float], our_size: int, size: int
) -> list[float]:
    """Turns sums over shared terms into cosines and shares, given each side's sums of squares."""
    body, our_lead, their_lead, found, recalled, own, their_core, our_core, shared, named = sums
    (a_body, a_lead, a_names, a_core), (b_body, b_lead, b_names, b_core) = ours, theirs
    length = math.sqrt(a_body * b_body)
    return [
        body / length,
        (our_lead / math.sqrt(a_lead * b_body) + their_lead / math.sqrt(a_body * b_lead)) / 2,
        found / a_names,
        recalled / b_names,
        own / size,
        (b_core - their_core / our_size) / b_body / size,
        (a_core - our_core / size) / a_body / our_size,
        shared,
        named / length,
        (b_core / b_body + 1) / size,
    ]


def gap_days(a: Profile, b: Profile) -> float:
    """Between their spans of time."""
    days = (a.first - b.last if a.first > b.last else b.first - a.last if b.first > a.last else 0) / DAY
    return days if a.dated == b.dated else min(days, UNDATED_GAP_DAYS)


def days_apart(a: Profile, b: Profile) -> tuple[float, float]:
    """Between their spans of time, and between their centres."""
    age = abs(a.centre - b.centre) / DAY
    return gap_days(a, b), age if a.dated == b.dated else min(age, UNDATED_GAP_DAYS)
