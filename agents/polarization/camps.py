"""Finds fellowships by signed clustering, and the dipoles among them, as POLAR does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations
from math import sqrt
from random import Random
from threading import Lock

import igraph
import numpy as np

from agents.core.identity import stable_id
from agents.polarization.frustration import balance, frustration
from agents.polarization.network import ALLIED, Ints, Network
from agents.polarization.pair import Relation
from agents.polarization.tables import Dipole, Fellowship, pair_key

SEED = 7
NAMESAKES = 2  # the most members after whom a fellowship is named
PROMINENCE = 0.25
NAMESAKE_SHARE = 0.4  # of the leader's standing
NAMESAKE_RANK = 3  # a namesake who falls below this place in the fellowship is replaced
LEAST_NEGATIVE_EDGES = 2
# POLAR's thresholds, and the lower ones down to which a dipole that has formed is still followed.
NEGATIVE_SHARE, BALANCE = 0.5, 0.7
STANDING_NEGATIVE_SHARE, STANDING_BALANCE = 0.4, 0.55
BEYOND_CHANCE = 3.0  # standard deviations
CLEAR_ATTITUDE = 0.1
LEAST_PERFECT = 8  # corners of balanced triangles that pass without a test, if there is no other kind
_SEEDED = Lock()  # igraph has one source of random numbers for all threads


def fellowships(
    graph: Network, relations: Mapping[str, Relation], before: Mapping[str, Fellowship], resolution: float
) -> dict[str, Fellowship]:
    """Cluster by the Leiden algorithm (Traag, Waltman and van Eck, 2019) and the constant Potts model.

    It starts from the fellowships `before`, whose ids carry over.
    """
    if not graph.keys:
        return {}
    previous = {member: key for key, fellowship in before.items() for member in fellowship.members}
    numbers: dict[tuple[str, bool], int] = {}
    start = [numbers.setdefault((previous.get(e, e), e in previous), len(numbers)) for e in graph.ids]
    membership = leiden(graph, resolution, np.array(start, np.intp))
    clusters: defaultdict[int, list[str]] = defaultdict(list)
    # A member's standing comes from its edges within the fellowship, and a little from all its edges.
    within = np.equal(*membership[[graph.a, graph.b]])
    standing = graph.totals(graph.evidence * (PROMINENCE + within * graph.affinity))
    order = np.argsort(-standing, kind="stable")
    for place, cluster in zip(order.tolist(), membership[order].tolist(), strict=True):
        clusters[cluster].append(graph.ids[place])
    standings = dict(zip(graph.ids, standing.tolist(), strict=True))
    found = _identified([members for members in clusters.values() if len(members) > 1], before, previous)
    named = {key: fellowship.namesakes for key, fellowship in before.items()}
    return {
        key: Fellowship(ids, _namesakes(ids, named.get(key, []), standings, relations))
        for key, ids in found.items()
    }


def leiden(graph: Network, resolution: float, start: Ints) -> Ints:
    """The number of each entity's cluster.

    igraph can fail to divide a cluster that it starts from. So each is first clustered alone, and is left
    in pieces if they are joined by less than the resolution asks for each pair of entities.
    """
    ends, force = np.column_stack([graph.a, graph.b]), graph.force

    def cluster(edges: Ints, initial: list[int] | None) -> Ints:
        linked = igraph.Graph(len(start), ends[edges].tolist())
        with _SEEDED:
            igraph.set_random_number_generator(Random(SEED))
            found = linked.community_leiden(
                "CPM", force[edges].tolist(), resolution, initial_membership=initial
            )
        return np.array(found.membership, np.intp)

    inside = start[graph.a] == start[graph.b]
    pieces = cluster(np.flatnonzero(inside), None)
    cut = inside & (pieces[graph.a] != pieces[graph.b])
    sizes = np.bincount(start)
    parted = np.bincount(start, sizes[start] - np.bincount(pieces)[pieces]) / 2
    divides = np.bincount(start[graph.a[cut]], force[cut], len(sizes)) < resolution * parted
    _, numbers = np.unique(np.where(divides[start], len(sizes) + pieces, start), return_inverse=True)
    return cluster(np.arange(len(force)), numbers.tolist())


def dipoles(graph: Network, camps: Mapping[str, Fellowship]) -> Iterator[Dipole]:
    """The dipoles that pass the lower thresholds. `holds` tells which of them pass POLAR's."""
    keys = sorted(camps)
    number = {member: i for i, key in enumerate(keys) for member in camps[key].members}
    camp: Ints = np.array([number.get(entity, -1) for entity in graph.ids], np.intp)
    low, high = np.minimum(camp[graph.a], camp[graph.b]), np.maximum(camp[graph.a], camp[graph.b])
    signs = np.where(graph.affinity < 0, -1, 1)
    # Each pair of fellowships has a code, by which the edges are grouped.
    placed, pairs = np.flatnonzero(low >= 0), low * len(keys) + high
    placed = placed[np.argsort(pairs[placed], kind="stable")]
    codes, firsts, counts = np.unique(pairs[placed], return_index=True, return_counts=True)
    if not len(codes):
        return
    negatives = np.add.reduceat((signs[placed] < 0).astype(np.intp), firsts)
    opposed = (negatives >= LEAST_NEGATIVE_EDGES) & (negatives >= STANDING_NEGATIVE_SHARE * counts)

    def between(i: int, j: int) -> Ints:
        at = int(np.searchsorted(codes, i * len(keys) + j))
        found = at < len(codes) and codes[at] == i * len(keys) + j
        return placed[firsts[at] : firsts[at] + counts[at]] if found else placed[:0]

    for i, j in (divmod(code, len(keys)) for code in codes[opposed].tolist()):
        if i == j:
            continue
        across = between(i, j)
        edges = np.concatenate([between(i, i), between(j, j), across])
        a, b = graph.a[edges], graph.b[edges]
        nodes = np.union1d(a, b)
        start = dict(zip(nodes.tolist(), np.where(camp[nodes] == i, 1, -1).tolist(), strict=True))
        found = frustration(zip(a.tolist(), b.tolist(), signs[edges].tolist(), strict=True), start)
        negative = across[signs[across] < 0]
        if (balanced := balance(found.edges, len(edges))) >= STANDING_BALANCE:
            yield Dipole(
                a=keys[i],
                b=keys[j],
                negative_share=round(len(negative) / len(across), 3),
                balance=int(balanced * 1000 + 1e-6) / 1000,  # rounded down, so that it stays a lower bound
                frustration=found.edges,
                exact=found.exact,
                edges=len(edges),
                across=len(across),
                strength=round(float(-(graph.affinity * graph.evidence)[negative].sum()), 2),
            )


def holds(dipole: Dipole) -> bool:
    return dipole.negative_share >= NEGATIVE_SHARE and dipole.balance >= BALANCE


class Triangles:
    """Tells camps from chance. Clustering finds opposed groups even among random signs, but it cannot
    make their triangles balanced: those with two negative edges are then no commoner than those with one.
    """

    def __init__(self, graph: Network) -> None:
        self._places = {entity: i for i, entity in enumerate(graph.ids)}
        friends, foes = graph.attitude > CLEAR_ATTITUDE, graph.attitude < -CLEAR_ATTITUDE
        self._hostile = float(foes.sum() / max(1, foes.sum() + friends.sum()))
        # For each entity, its friends' foes: those that are its foes, its friends, and joined to it at all.
        corners, opposite = graph.triangles
        self._counts = np.zeros((3, len(graph.ids)))
        for to_friend, back in permutations((opposite[[1, 2, 0]], opposite[[2, 0, 1]])):
            paths = friends[to_friend] & foes[opposite]
            for counts, closed in zip(
                self._counts, (paths & foes[back], paths & friends[back], paths), strict=True
            ):
                counts += np.bincount(corners[closed], minlength=len(graph.ids))

    def confirm(self, members: list[str]) -> bool:
        """Whether the friends of these entities share their foes, rather than befriend them."""
        shared, befriended, joined = self._counts[:, [self._places[m] for m in members]].sum(axis=1).tolist()
        if shared >= LEAST_PERFECT and joined == shared:
            return True
        # Each triangle is met from two of its corners.
        count, chance = (shared + befriended) / 2, self._hostile
        spread = sqrt(count * chance * (1 - chance))
        return bool(spread > 0 and shared / 2 - count * chance >= BEYOND_CHANCE * spread)


def _identified(
    clusters: list[list[str]], before: Mapping[str, Fellowship], previous: Mapping[str, str]
) -> dict[str, list[str]]:
    """A fellowship's id goes to the cluster that has most of it, its leading members counting most."""
    overlaps: Counter[tuple[int, str]] = Counter()
    ranks = {member: rank for fellowship in before.values() for rank, member in enumerate(fellowship.members)}
    for i, members in enumerate(clusters):
        for member in members:
            if member in previous:
                overlaps[i, previous[member]] += 1 + 100 // (1 + ranks[member])
    successors: dict[int, str] = {}
    taken: set[str] = set()
    for (i, key), _ in overlaps.most_common():
        if i not in successors and key not in taken:
            successors[i] = key
            taken.add(key)
    return {successors.get(i) or stable_id(*members)[:8]: members for i, members in enumerate(clusters)}


def _namesakes(
    members: list[str], before: list[str], standings: Mapping[str, float], relations: Mapping[str, Relation]
) -> list[str]:
    """Choose whom a fellowship is named after. A name stays at half the standing needed to enter.

    Two rivals may share a fellowship through others, but its name would call them allies. So the second
    name must be of one who backs the first, or belongs to it.
    """
    least = NAMESAKE_SHARE * standings[members[0]]
    kept = [m for m in before if m in members[:NAMESAKE_RANK] and standings[m] >= least / 2]
    new = [members[0], *(m for m in members[1:NAMESAKES] if standings[m] >= least)]
    if any(standings[m] < standings[members[0]] / 2 for m in kept) and members[0] not in kept:
        kept = [members[0], max(kept, key=standings.__getitem__)]
    first, *others = dict.fromkeys([*kept, *new])
    allies = (other for other in others if relations.get(pair_key(first, other)) in ALLIED)
    return [first, *allies][:NAMESAKES]
