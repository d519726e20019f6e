"""The signed graph as arrays, at one moment, for finding camps. An edge's relation does not depend on it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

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
    """Each array has one item for each edge."""

    ids: list[str]  # sorted
    keys: list[str]
    a: Ints  # indexes into `ids`
    b: Ints
    attitude: Floats  # the mean of all that was observed of the two, lists and membership included
    evidence: Floats
    affinity: Floats  # that mean, drawn towards how far the two agree about third parties

    @property
    def force(self) -> Floats:
        """The affinity, reduced for an edge with little evidence."""
        return self.affinity * self.evidence / (self.evidence + HALF_SURE)

    def matrix(self, values: Floats) -> sparse.csr_array:
        return _symmetric(self.a, self.b, values, len(self.ids))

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
    affinity = _with_agreement(a, b, attitude, evidence, len(ids)) if keys else attitude
    return Network(ids, keys, a, b, attitude, evidence, affinity)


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


def _with_agreement(a: Ints, b: Ints, attitude: Floats, evidence: Floats, size: int) -> Floats:
    """Blend each attitude with how far its two entities back and attack the same third parties."""
    signed = _symmetric(a, b, attitude * evidence / (evidence + HALF_SURE), size)
    # Everyone has a view of a hub, so sharing one says less.
    discounted = signed @ sparse.diags_array(1 / np.log2(2 + np.diff(signed.indptr)))
    agreed = (discounted @ signed)[a, b]
    # Changing the signs in place saves building both matrices again.
    discounted.data, signed.data = abs(discounted.data), abs(signed.data)
    overlap = (discounted @ signed)[a, b]
    worth = AGREEMENT_EVIDENCE / (overlap + HALF_AGREED)
    blended: Floats = (evidence * attitude + worth * agreed) / np.maximum(evidence + worth * overlap, 1e-9)
    return blended


def _symmetric(a: Ints, b: Ints, values: Floats, size: int) -> sparse.csr_array:
    places = (np.concatenate([a, b]), np.concatenate([b, a]))
    return sparse.csr_array((np.concatenate([values, values]), places), shape=(size, size))
