"""A list of watches as a spreadsheet."""

import re
from collections.abc import Iterable

from agents.core.inputs import Watch
from agents.core.watches import StandingQuery
from agents.intake.instructions import watch_of
from agents.text.query.grammar import parse_query
from newsloom.readers.files import Source, short_name
from newsloom.readers.rows import read_rows
from newsloom.readers.table_writer import TableFormat, write_table
from stream.errors import Rejection, UserError

MAX_WATCHES = 10_000
FAULTS_SHOWN = 5
_ID_CHARACTERS = 40
# Each column, and the other names that it may have.
_COLUMNS = {
    "id": ("name", "watch", "watch_id", "watch_name"),
    "query": ("search", "boolean", "boolean_query", "keywords"),
    "alert_on": ("alerts_on",),
    "archive": ("from_archive",),
}


def default_id(query: str) -> str:
    return "-".join(re.findall(r"\w+", query.lower()))[:_ID_CHARACTERS].rstrip("-")


def write_watches(watches: Iterable[StandingQuery], format: TableFormat) -> bytes:
    rows = sorted((w.id, w.query, w.alert_on, "yes" if w.archive else "no") for w in watches)
    return write_table(list(_COLUMNS), rows, format)


def read_watches(source: Source) -> list[Watch]:
    """All of a file's watches, or a `UserError` that names the rows at fault."""
    watches, places, faults = list[Watch](), dict[str, str](), list[str]()
    for place, row in read_rows(source, [name for own, more in _COLUMNS.items() for name in (own, *more)]):
        cells = {own: row[name] for own, more in _COLUMNS.items() for name in (*more, own) if name in row}
        if "query" not in cells:
            raise UserError(f"{short_name(source)} has no column named query. It has {', '.join(row)}.")
        if len(watches) + len(faults) == MAX_WATCHES:
            raise UserError(f"{short_name(source)} has more than {MAX_WATCHES:,} watches.")
        query = cells["query"] or ""
        try:
            parse_query(str(query))
            watches.append(watch := watch_of(cells | {"id": cells.get("id") or default_id(str(query))}))
            if places.setdefault(watch.id, place) != place:
                raise Rejection(f"{places[watch.id]} has the id {watch.id} too; give each its own")
        except Rejection as rejection:
            faults.append(f"{place}: {rejection}.")
    if faults:
        more = [f"{len(faults):,} rows in all are at fault."] * (len(faults) > FAULTS_SHOWN)
        raise UserError("\n".join(["No watch was changed.", *faults[:FAULTS_SHOWN], *more]))
    if not watches:
        raise UserError(f"{short_name(source)} has no watches.")
    return watches
