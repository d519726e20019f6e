"""The signed graph as arrays, at one moment, for finding camps. An edge's relation does not depend on it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from agents.polarization.pair import Relation
from agents.polarization.tables import Rules, parts
from agents.polarization.tally import Summary
from agents.text.vectors import Floats

Ints = NDArray[np.intp]

HALF_SURE = 2.0  # the evidence at which an edge counts half
AGREEMENT_EVIDENCE = 6.0  # the most evidence that agreement about third parties is worth
HALF_AGREED = 0.1  # the overlap at which it is worth half of that
SHARED_OPPONENTS = 2  # one is too few, since a prominent actor quarrels with many
ALLIED = ("for", "member")


@dataclass(frozen=True)
class Network:
    """Each array but `triangles` has one item for each edge."""

    ids: list[str]  # sorted
    keys: list[str]
    a: Ints  # indexes into `ids`
    b: Ints
    attitude: Floats  # the mean of all that was observed of the two, lists and membership included
    evidence: Floats
    affinity: Floats  # that mean, drawn towards how far the two agree about third parties
    triangles: Ints  # see `_triangles`

    @property
    def force(self) -> Floats:
        """The affinity, reduced for an edge with little evidence."""
        return self.affinity * self.evidence / (self.evidence + HALF_SURE)

    def totals(self, values: Floats) -> Floats:
        """For each entity, the sum over its edges."""
        size = len(self.ids)
        return (np.bincount(self.a, values, size) + np.bincount(self.b, values, size)).astype(np.float64)


def network(summaries: Mapping[str, Summary], rules: Rules, now: int, half_life: float) -> Network:
    keys = sorted(_shown(summaries, rules))
    ends = list(chain.from_iterable(map(parts, keys)))
    ids = sorted(set(ends))
    places = {entity: i for i, entity in enumerate(ids)}
    a, b = np.array([places[end] for end in ends], np.intp).reshape(-1, 2).T
    columns = np.fromiter(chain.from_iterable(summaries[key] for key in keys), np.float64)
    time, positive, positive_sum, negative, negative_sum = columns.reshape(-1, len(Summary._fields)).T
    attitude = (positive_sum + negative_sum) / np.maximum(positive + negative, 1e-9)
    evidence = (positive + negative) * 0.5 ** (np.maximum(now - time, 0) / half_life)
    degrees = np.bincount(np.concatenate([a, b]), minlength=len(ids))
    triangles = _triangles(a, b, degrees)
    return Network(
        ids,
        keys,
        a,
        b,
        attitude,
        evidence,
        _with_agreement(attitude, evidence, triangles, degrees),
        triangles,
    )


def camp_network(
    summaries: Mapping[str, Summary],
    relations: Mapping[str, Relation],
    rules: Rules,
    now: int,
    half_life: float,
) -> Network:
    """Rivals are listed together too, so a list counts only between two who share an ally or opponents."""
    allies, opponents = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    kept, listed = {}, []
    for key in _shown(summaries, rules):
        if (relation := relations[key]) == "listed":
            listed.append(key)
            continue
        kept[key] = summaries[key]
        if relation != "mixed":
            (a, b), others = parts(key), allies if relation in ALLIED else opponents
            others[a].add(b)
            others[b].add(a)
    for key in listed:
        a, b = parts(key)
        if not allies[a].isdisjoint(allies[b]) or len(opponents[a] & opponents[b]) >= SHARED_OPPONENTS:
            kept[key] = summaries[key]
    return network(kept, Rules(), now, half_life)


def _shown(keys: Mapping[str, Summary], rules: Rules) -> list[str]:
    hidden, rejected = set(rules.hidden), set(rules.rejected)
    return [k for k in keys if k not in rejected and (not hidden or hidden.isdisjoint(parts(k)))]


def _triangles(a: Ints, b: Ints, degrees: Ints) -> Ints:
    """The corners, and the edges opposite them. Each has three rows, and a column for every triangle.

    Every edge is taken to leave its end of lower degree, and two edges that leave one entity make a triangle
    if a third joins their far ends. So few edges leave a hub, and few pairs are tried.
    """
    size, flipped = len(degrees), degrees[a] > degrees[b]
    near, far = np.where(flipped, b, a), np.where(flipped, a, b)
    order = near.argsort(kind="stable")
    later = near[order].searchsorted(near[order], side="right") - np.arange(len(a)) - 1
    places = np.arange(len(a)).repeat(later)
    steps = np.arange(len(places)) - (later.cumsum() - later).repeat(later) + 1
    first, second = order[places], order[places + steps]
    codes, wanted = (
        a * size + b,
        np.minimum(far[first], far[second]) * size + np.maximum(far[first], far[second]),
    )
    by_code = codes.argsort()
    third = by_code.take(codes[by_code].searchsorted(wanted), mode="clip")
    first, second, third = (edges[codes[third] == wanted] for edges in (first, second, third))
    return np.array([[near[first], far[first], far[second]], [third, second, first]])


def _with_agreement(attitude: Floats, evidence: Floats, triangles: Ints, degrees: Ints) -> Floats:
    """Blend each attitude with how far its two entities back and attack the same third parties."""
    corners, opposite = triangles
    signed = (attitude * evidence / (evidence + HALF_SURE))[opposite]
    # Everyone has a view of a hub, so sharing one says less.
    shared = (signed[[1, 2, 0]] * signed[[2, 0, 1]] / np.log2(2 + degrees)[corners]).ravel()
    agreed, overlap = (np.bincount(opposite.ravel(), each, len(attitude)) for each in (shared, abs(shared)))
    worth = AGREEMENT_EVIDENCE / (overlap + HALF_AGREED)
    blended: Floats = (evidence * attitude + worth * agreed) / np.maximum(evidence + worth * overlap, 1e-9)
    return blended
