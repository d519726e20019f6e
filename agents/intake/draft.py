"""Text that is being edited, with entities that follow the edits."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec import structs

from agents.core.inputs import GivenEntity

Edit = tuple[int, int, str]  # start, end, and what takes the place


@dataclass
class Draft:
    text: str
    entities: list[GivenEntity] = field(default_factory=list)

    def replace(self, pattern: re.Pattern[str], new: str | Callable[[str], str]) -> None:
        matches = pattern.finditer(self.text)
        self.edit((m.start(), m.end(), new if isinstance(new, str) else new(m[0])) for m in matches)

    def edit(self, edits: Iterable[Edit]) -> None:
        """Apply edits that are in order and do not overlap. An entity that loses all its words goes."""
        pieces, starts, ends, shifts, at = [], [], [0], [0], 0
        for start, end, new in edits:
            pieces += [self.text[at:start], new]
            starts.append(start)
            ends.append(at := end)
            shifts.append(shifts[-1] + len(new) - (end - start))
        if not pieces:
            return
        self.text = "".join(pieces) + self.text[at:]
        moved = []
        for entity in self.entities:
            # Each end counts the edits that begin before it. From inside one, it moves to that edit's end.
            first, last = bisect_left(starts, entity.start), bisect_right(starts, entity.end - 1)
            start = max(entity.start, ends[first]) + shifts[first]
            end = max(entity.end, ends[last]) + shifts[last]
            words = self.text[start:end]
            if words.strip():
                start += len(words) - len(words.lstrip())
                moved.append(structs.replace(entity, start=start, end=start + len(words.strip())))
        self.entities = moved
