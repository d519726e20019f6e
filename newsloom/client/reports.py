"""The methods of a client for coverage reports and the source list."""

from os import PathLike
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from agents.core.query import Arg
from agents.core.sources import ATTRIBUTES, MAX_DESCRIBED, SourceAttributes, row_of, source_key
from agents.core.stories import STORIES
from newsloom.client.base import BaseClient, checked, query
from newsloom.connection import apply
from newsloom.readers.files import Upload
from newsloom.report import blind_spots, coverage, groups
from stream.errors import UserError


class LoadedSources(Struct):
    sources: int
    columns: list[str]
    removed: int
    unseen: list[str]  # those of the file that have no article in any story so far


class ReportingClient(BaseClient):
    report = query(coverage.report)
    mentions = query(coverage.mentions)
    blind_spots = query(blind_spots.blind_spots)
    source_list = query(groups.source_list)

    @checked
    def load_sources(
        self,
        file: Annotated[str | PathLike[str] | Upload, Arg("A CSV, .xlsx or .ods file.", parsed=True)],
        *,
        replace: Annotated[bool, Arg("Also drop the sources that the file does not list.")] = False,
    ) -> LoadedSources:
        """Load what you know of your sources: a column `source`, and any others, such as `owner`.

        Reports and stories then break down by each column, and the sources of one owner count as one voice.
        """
        from newsloom.report import source_list

        view = self.state.view
        rows = source_list.read_source_list(file if isinstance(file, Upload) else Path(file))
        given, stored = {source_key(row.source): row for row in rows}, dict(view.rows(ATTRIBUTES))
        others = [SourceAttributes(row.source, {}) for key, row in stored.items() if key not in given]
        if not replace and len(rows) + len(others) > MAX_DESCRIBED:
            raise UserError(f"The list would have over {MAX_DESCRIBED:,} sources. Replace it instead.")
        removed = others if replace else []
        apply(self.engine, source_list.in_batches([*removed, *rows]))
        sources = {source for _, story in view.rows(STORIES) for source in story.sources}
        seen = {row.source for source in sources if (row := row_of(given, source))}
        columns = list(dict.fromkeys(column for row in rows for column in row.attributes))
        return LoadedSources(
            len(rows), columns, len(removed), [r.source for r in rows if r.source not in seen]
        )
