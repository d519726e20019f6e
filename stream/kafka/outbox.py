"""How a commit's outputs are written in an outbox: in parts of modest size, with each payload once."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Raw
from msgspec.structs import asdict

from stream.codec import decode, encode
from stream.topics import Output, T

PART_BYTES = 2**20  # every check of progress reads an outbox's first entry
PART_OUTPUTS = 5000


class _Stored(Output, kw_only=True):
    value: Raw = Raw()
    same_as: int | None = None  # in place of a value, the position of the earlier output that has it


def pack(outputs: Sequence[Output]) -> Iterator[bytes]:
    positions: dict[int, int] = {}  # by identity, since a task gives equal outputs the same payload
    stored = []
    for position, output in enumerate(outputs):
        fields = asdict(output)
        if (first := positions.setdefault(id(output.value), position)) != position:
            del fields["value"]
            fields["same_as"] = first
        stored.append((fields, len(fields.get("value", b""))))
    return map(encode, in_parts(stored))


def unpack(parts: Iterable[bytes]) -> list[Output]:
    outputs: list[Output] = []
    for part in parts:
        for stored in decode(part, list[_Stored]):
            fields = asdict(stored)
            if (first := fields.pop("same_as")) is not None:
                fields["value"] = outputs[first].value
            outputs.append(Output(**fields))
    return outputs


def in_parts(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Cut items, each given with its bytes, into runs that end once they reach `PART_BYTES`."""
    part: list[T] = []
    total = 0
    for item, size in sized:
        part.append(item)
        total += size
        if total >= PART_BYTES or len(part) >= PART_OUTPUTS:
            yield part
            part, total = [], 0
    if part:
        yield part
