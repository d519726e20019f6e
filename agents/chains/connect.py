"""Connecting the dots: the most coherent chain in time order between two articles."""

import numpy as np

from agents.chains.coherence import NEAR, POWER, Likeness, coherence
from agents.chains.index import Corpus
from agents.chains.minedge import Matrix
from agents.chains.options import Connecting

POOL = 240  # articles among which the chain is sought
NEIGHBOURS = 10
SWAPS = 4  # articles tried at each place of a chain
WORTH_A_STEP = 0.01  # what one more article must add


def connect(corpus: Corpus, first: int, last: int, options: Connecting) -> list[int] | None:
    """None if no chain of such a length has every link at least `min_link` strong. `first` is the earlier.

    For each length, dynamic programming finds the best chain by the strengths of pairs alone. Its articles
    are then exchanged one at a time for as long as the whole grows more coherent.
    """
    pool = [first, *_between(corpus, first, last), last]
    likeness = Likeness.of(corpus.bags(pool))
    forward = np.triu(likeness.subject < NEAR, k=1)
    forward[0, -1] = True
    # The least sum of these is the greatest power mean of strengths.
    costs = np.where(forward, likeness.pair_strengths() ** POWER, np.inf)
    best, best_value = None, -np.inf
    for chain in _cheapest_chains(costs, options.min_length, options.max_length):
        chain, value = _improved(chain, likeness, costs, options.min_link)
        if value >= 0 and value - WORTH_A_STEP * len(chain) > best_value:
            best, best_value = chain, value - WORTH_A_STEP * len(chain)
    return best and [pool[at] for at in best]


def _between(corpus: Corpus, first: int, last: int) -> list[int]:
    """The likeliest stepping stones, in time order: those near both ends, and those near either."""
    times, articles = corpus.times, corpus.originals
    articles = articles[(times[articles] >= times[first]) & (times[articles] <= times[last])]
    articles = articles[(articles != first) & (articles != last)]
    if not len(articles):
        return []
    near = []
    for end in (first, last):
        direct = corpus.likeness_to([end])[articles]
        # Through its neighbours, an end reaches articles that share few words with it.
        neighbours = articles[np.argsort(-direct, kind="stable")[:NEIGHBOURS]]
        near.append(direct + corpus.likeness_to(neighbours.tolist())[articles])
    both, start, end_ = (np.argsort(np.argsort(-s, kind="stable")) for s in (near[0] * near[1], *near))
    chosen = np.argsort(np.minimum(both, 2 * np.minimum(start, end_)), kind="stable")[:POOL]
    # Articles of one instant, as when only days are known, may come in any order: take the useful one.
    progress = (near[1] - near[0])[chosen]
    return [int(at) for at in articles[chosen][np.lexsort((progress, times[articles[chosen]]))]]


def _cheapest_chains(costs: Matrix, min_length: int, max_length: int) -> list[list[int]]:
    """From the first row to the last, one for each number of articles that is possible."""
    steps: list[np.typing.NDArray[np.intp]] = []  # the best article before each, after so many links
    chains, total = [], costs[0]
    for length in range(2, max_length + 1):
        if length >= min_length and np.isfinite(total[-1]):
            backwards = [len(costs) - 1]
            for previous in reversed(steps):
                backwards.append(int(previous[backwards[-1]]))
            chains.append([0, *reversed(backwards)])
        through = total[:, None] + costs
        steps.append(through.argmin(axis=0))
        total = through.min(axis=0)
    return chains


def _improved(
    chain: list[int], likeness: Likeness, costs: Matrix, min_link: float
) -> tuple[list[int], float]:
    def worth(articles: list[int]) -> float:
        """Below 0 if its weakest link falls short. Coherence alone would pay for padding with easy links."""
        judged = coherence(likeness.among(articles))
        weakest = min(judged.strengths)
        return weakest - min_link if weakest < min_link else (judged.value + weakest) / 2

    value, before = worth(chain), -np.inf
    while value > before:
        before = value
        for at in range(1, len(chain) - 1):
            detour = costs[chain[at - 1]] + costs[:, chain[at + 1]]
            fit = likeness.particulars[chain[:at]].mean(axis=0) * likeness.particulars[chain[at + 1 :]].mean(
                0
            )
            possible = np.flatnonzero(np.isfinite(detour))
            for other in possible[np.argsort(-fit[possible], kind="stable")[:SWAPS]].tolist():
                changed = [*chain[:at], other, *chain[at + 1 :]]
                if (gained := worth(changed)) > value:
                    chain, value = changed, gained
    return chain, value
