"""Finds two events inside one story.

An event's first article may join a look-alike, and a long-running topic creeps into one story a day at a
time. Neither shows in one article, but both do once there are a few of each.
"""

from collections.abc import Sequence

import numpy as np

from agents.records.identity import DAY
from agents.stories.tables import Card

MIN_PART = 3  # articles
MAX_TIES = 0.7  # the likeness between the parts, over that within them
FADING_DAYS = 10


def parts_of(cards: Sequence[Card]) -> tuple[list[int], list[int]] | None:
    """The best spectral cut of the articles by their key terms and times, if it is a clear one.

    Each part is of ascending indexes, and the first holds the first article.
    """
    count = len(cards)
    if count < 2 * MIN_PART:
        return None
    terms, columns = np.unique([key for card in cards for key in card.keys], return_inverse=True)
    holds = np.zeros((count, len(terms)))
    holds[np.repeat(np.arange(count), [len(card.keys) for card in cards]), columns] = 1
    days = np.array([card.time / DAY if card.dated else np.nan for card in cards])
    likeness = (holds @ holds.T + 0.01) / (1 + np.nan_to_num(np.abs(days[:, None] - days)) / FADING_DAYS)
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
