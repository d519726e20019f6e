"""An aiokafka assignor that shares partitions among the workers by the weight of their topics."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment, ConsumerProtocolMemberMetadata

Assignment = dict[str, dict[str, list[int]]]  # each worker's partitions of each topic


def assign_partitions(
    subscribed: Mapping[str, Iterable[str]], partitions: Mapping[str, int], weights: Mapping[str, float]
) -> Assignment:
    """Each topic is spread evenly, and the rest goes by load. Ties go to the worker listed first.

    Topics of one partition are placed first, so the heaviest of them stays with the first worker.
    """
    shares: Assignment = {worker: defaultdict(list) for worker in subscribed}
    load, count = dict.fromkeys(subscribed, 0.0), Counter[str]()
    for topic in sorted(partitions, key=lambda t: (partitions[t] > 1, -weights.get(t, 0), t)):
        readers = [worker for worker, topics in subscribed.items() if topic in topics]
        for partition in range(partitions[topic]):
            worker = min(readers, key=lambda w: (len(shares[w].get(topic, ())), load[w], count[w]))
            shares[worker][topic].append(partition)
            load[worker] += weights.get(topic, 0) / partitions[topic]
            count[worker] += 1
    return shares


class WeightedAssignor:
    """Lists the oldest worker first, so that the largest state stays where it is already loaded."""

    name, version = "newsloom", 0

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights, self._since = weights, time.time_ns().to_bytes(8)

    def metadata(self, topics: Iterable[str]) -> ConsumerProtocolMemberMetadata:
        return ConsumerProtocolMemberMetadata(self.version, list(topics), self._since)

    def assign(
        self, cluster: Any, members: Mapping[str, ConsumerProtocolMemberMetadata]
    ) -> dict[str, ConsumerProtocolMemberAssignment]:
        by_age = sorted(members, key=lambda member: members[member].user_data)
        subscribed = {member: members[member].subscription for member in by_age}
        topics = set[str]().union(*subscribed.values())
        partitions = {topic: len(cluster.partitions_for_topic(topic) or ()) for topic in topics}
        return {
            member: ConsumerProtocolMemberAssignment(self.version, sorted(share.items()), b"")
            for member, share in assign_partitions(subscribed, partitions, self._weights).items()
        }

    def on_assignment(self, assignment: ConsumerProtocolMemberAssignment) -> None:
        pass
