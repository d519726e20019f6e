"""Turns what a Python program publishes into input records."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from agents.core import raw_json
from agents.core.errors import InvalidArgument
from newsloom.readers.columns import Columns
from newsloom.readers.files import Unreadable
from newsloom.readers.inputs import find_sources, read_sources
from newsloom.readers.records import Checked, Defaults, records_of


def read_records(records: Any, defaults: Defaults, warn: Callable[[str], None]) -> Iterator[Checked]:
    """`records` is a DataFrame, a dictionary, a path or a URL, or an iterable of the last three."""
    if hasattr(records, "iterrows"):
        records = raw_json.loads(records.to_json(orient="records", date_format="iso"))
    items = [records] if isinstance(records, str | os.PathLike | Mapping) else records
    if not isinstance(items, Iterable):
        raise InvalidArgument("`records` must be dictionaries, a DataFrame, paths or URLs.")
    columns = Columns("`records`", defaults)
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            yield from read_sources(find_sources([os.fspath(item)]), defaults, warn)
        else:
            for row in columns.of_json(_as_json(item)):
                yield from records_of(row, f"record {number}", defaults)
    columns.check_all_found()


def _as_json(item: object) -> raw_json.JsonObject | Unreadable:
    if not isinstance(item, Mapping):
        return Unreadable(repr(item), "it must be a dictionary")
    try:
        row = msgspec.to_builtins(dict(item), enc_hook=_plain, str_keys=True)
    except (TypeError, ValueError, RecursionError) as error:
        return Unreadable(type(item).__name__, f"it cannot be written as JSON: {error}")
    return {name: value for name, value in row.items() if value == value}  # pandas has NaN for an empty cell


def _plain(value: Any) -> object:
    """For the times of pandas and the numbers of NumPy."""
    for method in ("isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"it holds a {type(value).__name__}")
