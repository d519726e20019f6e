"""The order of input across partitions and workers.

An instruction is a record of an input topic that is not partitioned. It waits for all input that arrived
before it, and all that arrived after it waits for it. Other records do not wait for one another.
"""

from dataclasses import dataclass

from stream.agent import Stage
from stream.topics import Message

Source = tuple[str, int]  # an input topic, without the prefix, and a partition
# Milliseconds of arrival, then the rank of the topic and the partition to break ties.
Turn = tuple[float, int, int]
NEVER: Turn = (float("inf"), 0, 0)
# Of the records that may go in any order, one in this many keeps its place all the same. Otherwise, in a
# rebuild, they could run so far ahead of other input that a bounded table had evicted them when it came.
MAX_AHEAD_RECORDS = 10_000


@dataclass
class Barrier:
    """Holds back other input while one partition has an instruction pending."""

    turn: Turn  # the instruction's turn; later records of other partitions wait for it
    end: int  # the partition's instructions may run only below this offset
    until: Turn  # and only before this turn, which is that of the earliest record pending elsewhere


@dataclass
class Order:
    stage: Stage
    barriers: dict[Source, Barrier] | None = None  # None until they are read, and again when no input comes

    def __post_init__(self) -> None:
        self._topics = {topic.name: topic for topic in self.stage.topics}
        ranked = sorted(self.stage.topics, key=lambda topic: topic.partitioned)
        self._ranks = {topic.name: rank for rank, topic in enumerate(ranked)}
        self.ordered_topics = {topic.name for topic in ranked if not topic.partitioned}

    def is_instruction(self, topic: str, offset: int, value: bytes) -> bool:
        if topic not in self.ordered_topics:
            return False
        return (offset + 1) % MAX_AHEAD_RECORDS == 0 or not self._topics[topic].any_order(value)

    def turn(self, source: Source, milliseconds: int) -> Turn:
        return milliseconds, self._ranks[source[0]], source[1]

    def is_unseen(self, message: Message) -> bool:
        """Whether it cannot run until the barriers are read again."""
        if self.barriers is None:
            return True
        barrier = self.barriers.get((message.topic, message.partition))
        return (not barrier or message.offset >= barrier.end) and self.is_instruction(
            message.topic, message.offset, message.value
        )

    def allows(self, message: Message) -> bool:
        barriers, source = self.barriers, (message.topic, message.partition)
        if barriers is None:
            return not self.ordered_topics
        turn = self.turn(source, round(message.arrived * 1000))
        if self.is_instruction(message.topic, message.offset, message.value):
            barrier = barriers.get(source)
            return barrier is not None and message.offset < barrier.end and turn < barrier.until
        return all(turn < barrier.turn for other, barrier in barriers.items() if other != source)
