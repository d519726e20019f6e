"""The rights that the service uses, and which of them Kafka grants."""

from typing import Any, NamedTuple

from aiokafka.errors import GroupAuthorizationFailedError, IncompatibleBrokerVersion, for_code
from aiokafka.protocol.admin import DescribeGroupsRequest_v3, DescribeGroupsResponse_v3
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Array, Boolean, Int16, Int32, Schema, String

from stream.kafka.cluster import Cluster
from stream.kafka.reports import Right

# Kafka's number for each operation, which is its bit in an answer.
_BITS = {
    "Read": 3,
    "Write": 4,
    "Create": 5,
    "Delete": 6,
    "Alter": 7,
    "DescribeConfigs": 10,
    "AlterConfigs": 11,
}
_TEXT, _NUMBERS = String("utf-8"), Array(Int32)


class Granted(NamedTuple):
    topics: dict[str, set[str]]
    group: set[str]


def rights(cluster: Cluster, erased: str) -> list[Right]:
    """`erased` is the topic from which forgotten records are deleted."""
    topics = f"{cluster.prefix}."
    return [
        Right("topic", topics, True, ("Read", "Write"), "to read and write records", required=True),
        Right("group", cluster.prefix, False, ("Read",), "to share out the partitions", required=True),
        Right(
            "topic", topics, True, ("DescribeConfigs",), "to check the topics and learn their message size"
        ),
        Right("topic", erased, False, ("Delete",), "to erase forgotten references"),
        Right("topic", erased, False, ("AlterConfigs",), "to free their files at once"),
    ]


async def granted(cluster: Cluster, admin: Any) -> Granted | None:
    """As Kafka itself reckons them (KIP-430). None if it does not tell."""
    try:
        metadata = await admin._send_request(_TopicOperations())
    except (IncompatibleBrokerVersion, NotImplementedError):
        return None
    masks = {name: mask for _, name, _, _, mask in metadata.topics if name.startswith(f"{cluster.prefix}.")}
    try:
        coordinator = await admin.find_coordinator(cluster.prefix)
        [(code, *_, group)] = (
            await admin._send_request(_GroupOperations(cluster.prefix), coordinator)
        ).groups
        if code:
            raise for_code(code)
    except GroupAuthorizationFailedError:
        group = 0
    if min([group, *masks.values()]) < 0:
        return None
    return Granted({name: _operations(mask) for name, mask in masks.items()}, _operations(group))


def _operations(mask: int) -> set[str]:
    return {operation for operation, bit in _BITS.items() if mask >> bit & 1}


# aiokafka stops at version 5 of the metadata request, and drops the operations from a group's description.
class _MetadataResponse(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 8
    _PARTITIONS = Array(
        ("error_code", Int16),
        *((name, Int32) for name in ("partition", "leader", "leader_epoch")),
        *((name, _NUMBERS) for name in ("replicas", "isr", "offline_replicas")),
    )
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", Array(("node_id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT))),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        (
            "topics",
            Array(
                ("error_code", Int16),
                ("topic", _TEXT),
                ("is_internal", Boolean),
                ("partitions", _PARTITIONS),
                ("operations", Int32),
            ),
        ),
        ("cluster_operations", Int32),
    )


class _MetadataRequest(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 3, 8, _MetadataResponse
    SCHEMA = Schema(
        ("topics", Array(_TEXT)),
        *((name, Boolean) for name in ("create", "cluster_operations", "topic_operations")),
    )


class _TopicOperations(Request[_MetadataRequest]):  # type: ignore[misc]
    API_KEY = 3

    def build(self, struct: Any) -> Any:
        return struct(None, False, False, True)


class _GroupsRequest(DescribeGroupsRequest_v3):  # type: ignore[misc]
    RESPONSE_TYPE = DescribeGroupsResponse_v3


class _GroupOperations(Request[_GroupsRequest]):  # type: ignore[misc]
    API_KEY = 15

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, struct: Any) -> Any:
        return struct([self._group], True)
