"""`query`: one command for each query of the analyses that other packages add."""

from collections.abc import Iterator
from typing import Any

import msgspec
import typer
from rich.console import RenderableType

from newsloom.cli.commands import command
from newsloom.cli.terminal import table
from newsloom.client import ADDED_QUERIES

commands = typer.Typer(help="Run a query of an analysis that another package adds.", no_args_is_help=True)


def _cells(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A nested field gets a column of its own, such as `document.id`."""
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _as_table(result: Any) -> RenderableType:
    listed = msgspec.to_builtins(list(result) if isinstance(result, list) else [result])
    rows = [dict(_cells(row)) if isinstance(row, dict) else {"value": row} for row in listed]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return table(columns, ([row.get(name) for name in columns] for row in rows)) if rows else "No results."


for method in ADDED_QUERIES:
    command(commands, method, method.__name__)(_as_table)
