"""How likely a document, or a story, is to tell of the same event as each candidate story.

After Miranda et al. (2018) and Saravanakumar et al. (2021): similarities in several TF-IDF views and
in time, weighed by a small learned model.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from agents.records.identity import DAY
from agents.stories.corpus import Frequencies
from agents.stories.fingerprints import Floats
from agents.stories.profile import BODY, HOLDERS, LEAD, NAMES, Profile

MODEL = Path(__file__).with_name("model.json")
BRIEF_TERMS = 25  # a text with fewer is a headline or a tweet, whose similarities run on another scale
UNDATED_GAP_DAYS = 2.0
FEATURES = (
    "body",
    "lead",
    "names",
    "lead_in_body",
    "rare",
    "own_terms",
    "own_names",
    "names_found",
    "names_recalled",
    "shared",
    "core_missed",
    "core_added",
    "lead_found",
    "lead_recalled",
    "top_missed",
    "top_added",
    "near",
    "gap",
    "age",
    "size",
    "query_size",
    "rival",
    "crowd",
)


class Weights(msgspec.Struct):
    """A logistic model. The candidate that it scores highest wins, and a new story scores 0."""

    bias: float
    features: dict[str, float]


class Model(msgspec.Struct):
    full: Weights
    brief: Weights
    merge: Weights


@cache
def shipped_model() -> Model:
    return msgspec.json.decode(MODEL.read_bytes(), type=Model)


def is_brief(query: Profile, story: Profile) -> bool:
    return min(_length(query), _length(story)) < BRIEF_TERMS


def scores(
    model: Model, query: Profile, stories: Sequence[Profile], frequencies: Frequencies, merging: bool
) -> list[float]:
    """The log odds for each story."""
    results = []
    for story, row in zip(stories, features(query, stories, frequencies).tolist(), strict=True):
        weights = model.brief if is_brief(query, story) else model.merge if merging else model.full
        results.append(
            weights.bias + sum(weights.features.get(n, 0) * v for n, v in zip(FEATURES, row, strict=True))
        )
    return results


def features(query: Profile, stories: Sequence[Profile], frequencies: Frequencies) -> Floats:
    """A row for each story, a column for each of `FEATURES`. No profile is empty."""
    terms = np.concatenate([story.terms for story in stories])
    weights = np.concatenate([story.weights for story in stories], axis=1)
    starts = np.cumsum([0] + [len(story.terms) for story in stories[:-1]])
    idf = frequencies.idf(terms, query.lang)
    theirs = weights[:HOLDERS] * idf
    theirs_norm = np.sqrt(np.add.reduceat(theirs * theirs, starts, axis=1)) + 1e-9
    query_idf = frequencies.idf(query.terms, query.lang)
    ours = query.weights[:HOLDERS] * query_idf
    ours /= np.sqrt((ours * ours).sum(axis=1, keepdims=True)) + 1e-9

    places = np.minimum(np.searchsorted(query.terms, terms), len(query.terms) - 1)
    shared = np.flatnonzero(query.terms[places] == terms)
    owner = np.searchsorted(starts, shared, side="right") - 1
    a, b = ours[:, places[shared]], theirs[:, shared] / theirs_norm[:, owner]
    holders = weights[HOLDERS, shared]
    sizes = np.array([story.size for story in stories], np.float64)
    # How much of a term's use in the whole corpus is in these two: all, for the name of a victim.
    own = np.minimum(
        (holders + query.weights[HOLDERS, places[shared]]) / (frequencies.of(terms[shared]) + 1), 1
    )
    own *= holders / sizes[owner]
    everyone = np.repeat(np.arange(len(stories)), [len(story.terms) for story in stories])
    core = (theirs[BODY] / theirs_norm[BODY, everyone]) ** 2 * (weights[HOLDERS] - 1) / sizes[everyone]
    query_core = ours[BODY] ** 2 * (query.weights[HOLDERS] - 1) / query.size
    tm = theirs[NAMES] / theirs_norm[NAMES, everyone]
    tm[shared] *= 1 - query.weights[HOLDERS, places[shared]] / query.size
    qm = np.tile(ours[NAMES], (len(stories), 1))
    qm[owner, places[shared]] *= 1 - holders / sizes[owner]
    products = np.array(
        (
            a[BODY] * b[BODY],
            a[LEAD] * b[LEAD],
            a[NAMES] * b[NAMES],
            (a[LEAD] * b[BODY] + a[BODY] * b[LEAD]) / 2,
            a[BODY] * b[BODY] * own,
            own,
            own * (a[NAMES] > 0) * (b[NAMES] > 0),
            a[NAMES] * a[NAMES],
            b[NAMES] * b[NAMES],
            np.ones(len(shared)),
            core[shared] * query.weights[HOLDERS, places[shared]] / query.size,
            query_core[places[shared]] * holders / sizes[owner],
            a[LEAD] * a[LEAD],
            b[LEAD] * b[LEAD],
        )
    )
    sums = products @ (owner[:, None] == np.arange(len(stories)))
    body = sums[0]
    ranked = np.sort(np.append(body, (0.0, 0.0, 0.0, 0.0)))[::-1]
    gap, age = np.array([days_apart(query, story) for story in stories]).T
    return np.array(
        (
            *np.sqrt(sums[:5]),
            *np.log1p(sums[5:7]),
            *sums[7:9],
            np.log1p(sums[9]),
            np.add.reduceat(core, starts) - sums[10],
            query_core.sum() - sums[11],
            sums[12],
            sums[13],
            np.maximum.reduceat(tm, starts),
            qm.max(axis=1),
            np.exp(-gap * gap / 18),  # a Gaussian with a deviation of three days
            np.log1p(gap),
            np.log1p(age),
            np.log(sizes),
            np.full(len(stories), np.log(query.size)),
            np.sqrt(np.where(body == ranked[0], ranked[1], ranked[0])),
            np.full(len(stories), np.sqrt(ranked[2:5].mean())),
        )
    ).T


def days_apart(a: Profile, b: Profile) -> tuple[float, float]:
    """Between their spans of time, and between their centres."""
    gap, age = max(a.first - b.last, b.first - a.last, 0) / DAY, abs(a.centre - b.centre) / DAY
    if a.dated != b.dated:
        return min(gap, UNDATED_GAP_DAYS), min(age, UNDATED_GAP_DAYS)
    return gap, age


def _length(profile: Profile) -> float:
    """The terms in one of its documents."""
    return float(profile.weights[HOLDERS].sum()) / profile.size
