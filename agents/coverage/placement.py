"""Where the rows of coverage go when the partitions are raised."""

from collections.abc import Callable

from msgspec.structs import replace

from agents.core.placement import by_key
from agents.coverage.tables import DAYS, FOLLOWED, MATCHED, PAGES, STORY_TRENDS, WATCH_TRENDS, Matched
from stream.placement import Placement
from stream.view import View


def placements(view: View) -> list[Placement]:
    return [
        *(Placement(table, lambda _, row: list(row.watches), _own_matches) for table in MATCHED.values()),
        Placement(PAGES, lambda key, _: key.rsplit("\t", 2)[0]),
        Placement(DAYS, lambda key, _: key.rsplit("\t", 1)[0]),
        *by_key(FOLLOWED, WATCH_TRENDS, STORY_TRENDS),
    ]


def _own_matches(parts: list[Matched], owns: Callable[[str], bool]) -> Matched:
    """A document has a row in the partition of each watch that it matched."""
    own = [part for part in parts if any(map(owns, part.watches))]
    return replace(
        own[0], watches={id: match for part in own for id, match in part.watches.items() if owns(id)}
    )
