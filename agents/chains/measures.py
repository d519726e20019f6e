"""Computes a chain's coherence, minedge and dispersion, and the words that explain each link."""

import numpy as np

from agents.chains import minedge
from agents.chains.coherence import Bags, Similarities, coherence
from agents.chains.dispersion import chain_weights, dispersion, soergel
from agents.chains.options import THETA
from agents.chains.records import Link, Measures

LINK_WORDS = 5


def measure(
    bags: Bags, *, k_total: float | None = None, k_trans: float | None = None, theta: float = THETA
) -> Measures:
    """Measure the articles of `bags` in their order. Minedge's budgets default to `minedge.budgets`."""
    scored = coherence(Similarities.of(bags))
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
            strength=round(scored.strengths[i], 3),
            words=bags.heaviest(bags.weights[i] * bags.weights[i + 1], LINK_WORDS),
            active=bags.heaviest(carried[i], LINK_WORDS),
            repeat=scored.repeats[i],
        )
        for i in range(len(influence))
    ]
    return Measures(
        coherence=round(scored.value, 6),
        minedge=round(solution.minedge, 6),
        dispersion=round(dispersion(soergel(chain_weights(bags.counts)), theta), 6),
        links=links,
    )
