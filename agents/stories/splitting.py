"""Finds two events inside one story.

An event's first article may join a look-alike, and a long-running topic creeps into one story a day at a
time. Neither shows in one article, but both do once there are a few of each.
"""

from collections.abc import Sequence

import numpy as np

from agents.core.identity import DAY
from agents.stories.corpus import Frequencies
from agents.stories.profile import BODY, NAMES, Profile
from agents.stories.tables import DocumentEntry
from agents.text.vectors import Floats, Ids, unit_rows

MIN_PART = 3  # articles
MAX_TIES = 0.8  # the likeness between the parts, over that within them
FADING_DAYS = 10
ABSENT = 0.13  # the share of a part's articles that may mention the other's name in passing
# The share of their names that two parts of one article each would need to have to themselves, and
# how much less will do as the smaller part grows.
OWN_NAMES, EVIDENCE = 0.63, 0.11

Parts = tuple[list[int], list[int]]  # of ascending indexes; the first holds the first article


def may_hold_two(entries: Sequence[DocumentEntry]) -> bool:
    """A quick test on the key terms in memory, so that most stories' articles need not be read."""
    if len(entries) < 2 * MIN_PART:
        return False
    _, vectors = _matrix(
        [np.array(entry.keys) for entry in entries], [np.ones(len(entry.keys)) for entry in entries]
    )
    return _cut(_likeness(vectors, entries)) is not None


def events_in(
    profiles: Sequence[Profile], entries: Sequence[DocumentEntry], frequencies: Frequencies
) -> Parts | None:
    """Split the articles in two, if each group has its own names. A later turn of one event does not."""
    rows = [profile.terms for profile in profiles]
    terms, body = _matrix(rows, [profile.weights[BODY] for profile in profiles])
    _, names = _matrix(rows, [profile.weights[NAMES] for profile in profiles])
    idf = frequencies.idf(terms, profiles[0].lang)
    parts = _cut(_likeness((body + names) * idf, entries))
    if parts is None:
        return None
    holds = body > 0
    weights = idf * (2 * (names > 0).sum(axis=0) > holds.sum(axis=0))
    shares = []
    for part, other in (parts, parts[::-1]):
        holders = holds[part].sum(axis=0)
        agreed = holders * (holders - 1) * weights
        shares.append(agreed[holds[other].mean(axis=0) < ABSENT].sum() / (agreed.sum() + 1e-9))
    return parts if sum(shares) / 2 > OWN_NAMES - EVIDENCE * np.log(min(map(len, parts))) else None


def _matrix(terms: list[Ids], weights: list[Floats]) -> tuple[Ids, Floats]:
    """The distinct terms, and a row of their weights for each article."""
    distinct, columns = np.unique(np.concatenate(terms), return_inverse=True)
    vectors = np.zeros((len(terms), len(distinct)))
    vectors[np.repeat(np.arange(len(terms)), [len(row) for row in terms]), columns] = np.concatenate(weights)
    return distinct, vectors


def _likeness(vectors: Floats, entries: Sequence[DocumentEntry]) -> Floats:
    """The cosine of each two articles, fading with the time between them."""
    vectors = unit_rows(vectors)
    days = np.array([entry.time / DAY if entry.dated else np.nan for entry in entries])
    fading = 1 + np.nan_to_num(np.abs(days[:, None] - days)) / FADING_DAYS
    likeness: Floats = (vectors @ vectors.T + 0.001) / fading
    return likeness


def _cut(likeness: Floats) -> Parts | None:
    """The best spectral cut, if it is a clear one."""
    count = len(likeness)
    np.fill_diagonal(likeness, 0)
    root = np.sqrt(likeness.sum(axis=1))
    order = np.argsort(np.linalg.eigh(likeness / np.outer(root, root))[1][:, -2] / root, kind="stable")

    sums = likeness[order][:, order].cumsum(axis=0).cumsum(axis=1)
    left = np.arange(MIN_PART, count - MIN_PART + 1)
    right = count - left
    within_left = sums[left - 1, left - 1]
    between = sums[left - 1, -1] - within_left
    within_right = sums[-1, -1] - within_left - 2 * between
    within = np.sqrt(within_left / (left * (left - 1)) * within_right / (right * (right - 1)))
    ties = between / (left * right) / within
    if ties.min() > MAX_TIES:
        return None
    # Of the cuts that are clear, an even one is likelier to part two events than to shave off strays.
    cut = left[np.argmin(np.where(ties <= MAX_TIES, ties / (left * right) ** 0.15, np.inf))]
    first, second = sorted((sorted(order[:cut].tolist()), sorted(order[cut:].tolist())))
    return first, second
