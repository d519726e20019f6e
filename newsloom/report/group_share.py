"""How many of a story's voices a group of sources would supply by chance."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray


class GroupShare:
    """How many of a story's voices come from one group, if each voice's odds follow only from its size.

    Given the story's number of voices, this is a conditional Bernoulli distribution (Chen and Liu, 1997).
    """

    def __init__(self, sizes: Counter[tuple[str, str]], group: str, most: int) -> None:
        self._inside = _log_sums([n for (name, _), n in sizes.items() if name == group], most)
        self._outside = _log_sums([n for (name, _), n in sizes.items() if name != group], most)
        self._known: dict[int, tuple[float, list[float]]] = {}

    def of(self, total: int) -> tuple[float, list[float]]:
        """The expected number, and for each number the chance of no more than that."""
        if total not in self._known:
            logs = self._inside[: total + 1] + self._outside[total::-1]
            chances = np.exp(logs - np.logaddexp.reduce(logs))
            self._known[total] = float(chances @ np.arange(total + 1)), np.cumsum(chances).tolist()
        return self._known[total]


def _log_sums(weights: list[int], most: int) -> NDArray[np.float64]:
    """For each k up to `most`, the log of the sum of the products of every k weights."""
    sums = np.full(most + 1, -np.inf)
    sums[0] = 0
    for weight in np.log(weights):
        sums[1:] = np.logaddexp(sums[1:], sums[:-1] + weight)
    return sums
