"""All three measures of a chain, and the words behind them."""

import numpy as np

from agents.chains import minedge
from agents.chains.coherence import Bags, Likeness, coherence
from agents.chains.dispersion import chain_weights, dispersion, soergel
from agents.chains.options import THETA
from agents.chains.records import Link, Measures

LINK_WORDS = 5


def measure(
    bags: Bags,
    *,
    k_total: float | None = None,
    k_trans: float | None = None,
    theta: float = THETA,
) -> Measures:
    """Of the articles in `bags`, in that order. The budgets follow from their number unless given."""
    judged = coherence(Likeness.of(bags))
    total, trans = minedge.budgets(len(bags.counts))
    shared = np.flatnonzero((bags.counts > 0).sum(axis=0) > 1)
    influence = minedge.influences(bags.counts)[:, shared]
    solution = minedge.solve(
        influence, total if k_total is None else k_total, trans if k_trans is None else k_trans
    )
    carried = np.zeros((len(influence), len(bags.words)))
    carried[:, shared] = solution.activation * influence * (solution.activation > minedge.TOLERANCE)
    links = [
        Link(
            strength=round(judged.strengths[i], 3),
            words=bags.heaviest(bags.weights[i] * bags.weights[i + 1], LINK_WORDS),
            active=bags.heaviest(carried[i], LINK_WORDS),
            repeat=judged.repeats[i],
        )
        for i in range(len(influence))
    ]
    return Measures(
        coherence=round(judged.value, 6),
        minedge=round(solution.minedge, 6),
        dispersion=round(dispersion(soergel(chain_weights(bags.counts)), theta), 6),
        links=links,
    )
