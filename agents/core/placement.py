"""Tells from a table's declaration where its rows go when the partitions are raised."""

from dataclasses import replace
from functools import partial
from typing import Any

from agents.core import labels
from agents.core.analysis import Analysis, by_source, by_story, resolved
from agents.core.identity import DocRef
from agents.core.stories import DOCUMENTS
from agents.core.tables import Table
from stream.errors import UserError
from stream.placement import Keys, Placement
from stream.view import View


def placements(analysis: Analysis, view: View) -> list[Placement]:
    """For each of an analysis's tables: what the analysis says, or else what follows from the declaration."""
    given = (
        {each.table.name: each for each in resolved(analysis.placements)(view)} if analysis.placements else {}
    )
    return [
        replace(
            given.get(table.name) or Placement(table, partial(_declared, analysis, table, view)),
            beside=[f"{table.name}-backfill", f"{table.name}-tweet-ids"],  # see `TableRows`
        )
        for table in analysis.tables
    ]


def everywhere(*tables: Table[Any]) -> list[Placement]:
    """For tables of which every partition has all the rows."""
    return [Placement(table, lambda key, row: None) for table in tables]


def by_key(*tables: Table[Any]) -> list[Placement]:
    """For tables whose rows have the same keys as the events that write them."""
    return [Placement(table, lambda key, row: key) for table in tables]


def _declared(analysis: Analysis, table: Table[Any], view: View, key: str, row: Any) -> Keys:
    owners = (
        [f"{table.per} {key}"] if isinstance(table.per, str) else list(table.per(key) if table.per else ())
    )
    owners += table.belongs_to(key, row) if table.belongs_to else ()
    if analysis.key is by_source and table.per == "document":
        return DocRef.from_key(key).source
    if analysis.key in (by_story, by_source):
        start = labels.story("") if analysis.key is by_story else labels.source("")
        if len(keys := {owner.removeprefix(start) for owner in owners if owner.startswith(start)}) == 1:
            return keys.pop()
        if table.per == "document":
            return document.story if (document := view.get(DOCUMENTS, key)) else []
    raise UserError(
        f"The analysis {analysis.name} does not say in which partition a row of {table.name} belongs. "
        "Its author must give it `placements`. The state is as it was."
    )
