"""What administrative calls give. A client can import these without loading aiokafka."""

from msgspec import Struct


class Right(Struct, frozen=True):
    resource: str  # "topic" or "group"
    name: str
    prefixed: bool  # it covers every name that starts so
    operations: tuple[str, ...]
    purpose: str
    required: bool = False

    def covers(self, topic: str) -> bool:
        return self.resource == "topic" and (
            topic.startswith(self.name) if self.prefixed else topic == self.name
        )


class NeededTopic(Struct):
    name: str
    partitions: int
    replicas: int
    config: dict[str, str]
    exists: bool | None  # None if Kafka could not be asked


class SetUp(Struct):
    topics: list[NeededTopic]
    rights: list[Right]
    notes: list[str]  # what had to be assumed


class Raised(Struct):
    before: int
    after: int
    rows: int = 0  # in the new partitions
