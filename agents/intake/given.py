"""Puts a user's own entities, given as character offsets, on a parse's tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from agents.intake.layout import blocks
from agents.intake.sentences import set_sentences
from agents.parsed import Parsed, Span


def place_entities(parsed: Parsed, given: Iterable[tuple[int, int, str]]) -> None:
    """Set the parse's entities. Each is widened to whole tokens and cut at its block's end.

    Sentences that an entity crosses are joined. Of two entities that overlap, the shorter is placed first,
    and the longer keeps its first free stretch.
    """
    ends = [start + len(word) for start, word in zip(parsed.starts, parsed.words, strict=True)]
    walls = [bisect_left(parsed.starts, block.end) for block in blocks(parsed.text)]
    taken = bytearray(len(ends))
    entities = []
    for begin, finish, label in sorted(given, key=lambda entity: entity[1] - entity[0]):
        last = bisect_left(parsed.starts, finish)
        start = taken.find(0, bisect_right(ends, begin), last)
        if start < 0 or finish <= begin:
            continue
        end = min(last, walls[bisect_right(walls, start)])
        if (other := taken.find(1, start, end)) >= 0:
            end = other
        taken[start:end] = b"\1" * (end - start)
        entities.append(Span(start, end, label))
    parsed.entities = sorted(entities, key=lambda entity: entity.start)
    inside = {token for entity in entities for token in range(entity.start + 1, entity.end)}
    set_sentences(parsed, [sentence.start for sentence in parsed.sentences if sentence.start not in inside])
