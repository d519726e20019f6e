"""The user's list of sources: reading it from a spreadsheet, and writing it to one."""

from collections.abc import Iterator

from agents.core.corrections import DescribeSources
from agents.core.sources import MAX_DESCRIBED, REACH, SourceAttributes, source_key
from agents.intake.fields import as_name
from agents.intake.instructions import source_attributes
from newsloom.readers.files import Source, short_name
from newsloom.readers.rows import read_rows
from newsloom.readers.table_writer import TableFormat, write_table
from newsloom.report.groups import number_of
from stream.codec import encode
from stream.errors import Rejection, UserError

NAME_COLUMNS = ("source", "source_name", "outlet", "publication", "name", "site", "domain")
_NO_VALUE = frozenset(("-", "–", "—", "?", "n/a", "#n/a"))
BATCH_BYTES = 200_000  # well within what Kafka takes as one record


def read_source_list(file: Source) -> list[SourceAttributes]:
    """Raises `UserError`, which names the row at fault. Rows for one source are joined, if they agree."""
    found: dict[str, SourceAttributes] = {}
    for place, row in read_rows(file, NAME_COLUMNS):
        cells = {"_".join(column.lower().split()): cell for column, cell in row.items()}
        if not (naming := next((column for column in NAME_COLUMNS if column in cells), None)):
            raise UserError(f"{place}: no column is named `source`. It has {', '.join(cells) or 'none'}.")
        try:
            name = as_name(cells.pop(naming) or "", naming)
            attributes = {c: v for c, v in source_attributes(cells).items() if v.lower() not in _NO_VALUE}
        except Rejection as rejection:
            raise UserError(f"{place}: {rejection}.") from None
        if REACH in attributes and number_of(attributes[REACH]) is None:
            raise UserError(
                f"{place}: `reach` is {attributes[REACH]!r}, but must be a number such as 120,000 or 1.2M."
            )
        known = found.setdefault(source_key(name), SourceAttributes(name, {})).attributes
        for column, value in attributes.items():
            if known.setdefault(column, value).casefold() != value.casefold():
                raise UserError(f"{place}: an earlier row gives {name} the {column} {known[column]!r}.")
        if len(found) > MAX_DESCRIBED:
            raise UserError(f"{short_name(file)} has over {MAX_DESCRIBED:,} sources, which is the limit.")
    if not any(row.attributes for row in found.values()):
        raise UserError(
            f"{short_name(file)} says nothing of any source. It needs a column `source`, and others such "
            "as `owner` or `country`."
        )
    return list(found.values())


def write_source_list(rows: list[SourceAttributes], format: TableFormat) -> bytes:
    columns = list(dict.fromkeys(column for row in rows for column in row.attributes))
    return write_table(
        ["source", *columns], ([r.source, *map(r.attributes.get, columns)] for r in rows), format
    )


def in_batches(rows: list[SourceAttributes]) -> Iterator[DescribeSources]:
    batch, size = dict[str, dict[str, str]](), 0
    for row in rows:
        if batch and size > BATCH_BYTES:
            yield DescribeSources(batch)
            batch, size = {}, 0
        batch[row.source], size = row.attributes, size + len(encode(row))
    if batch:
        yield DescribeSources(batch)
