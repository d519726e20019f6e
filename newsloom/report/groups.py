"""Sorts sources into groups by the columns of the user's source list."""

import re
from collections import Counter
from functools import cache

from agents.core.errors import InvalidArgument
from agents.core.sources import ATTRIBUTES, PUBLISHERS, REACH, SourceAttributes, owner_of, row_of
from agents.core.state import State

MAX_NUMBERS = 8  # a column with more different numbers than this is grouped by their size
_NUMBER = re.compile(r"(\d{1,3}(?:[ ,.'’]\d{3})+|\d{1,15})(?:[.,](\d{1,15}))? ?(k|m|mn|million|bn|billion)?")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[Ee]\+?[01]?\d")
_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}


def source_list(state: State) -> list[SourceAttributes]:
    """List what you have loaded about your sources, by name."""
    return sorted((row for _, row in state.view.rows(ATTRIBUTES)), key=lambda row: row.source.casefold())


def number_of(text: str) -> float | None:
    """Reads 1200000, 1,200,000, 1.200.000, 1.2E+06 and 1.2M alike."""
    if _EXPONENT.fullmatch(text):
        return float(text.replace(",", "."))
    if not (found := _NUMBER.fullmatch(" ".join(text.lower().split()))):
        return None
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")) * _SCALES.get((found[3] or " ")[0], 1)


class SourceGroups:
    """The source list, read once for a query."""

    def __init__(self, state: State) -> None:
        self._rows, self._publishers = dict(state.view.rows(ATTRIBUTES)), dict(state.view.rows(PUBLISHERS))
        values: dict[str, Counter[str]] = {}
        for row in self._rows.values():
            for column, value in row.attributes.items():
                values.setdefault(column, Counter())[value] += 1
        self.columns = list(values)
        self._names = {column: _group_names(column, counts) for column, counts in values.items()}
        self.of, self._owner = cache(self._groups), cache(lambda source: owner_of(self._rows, source))

    def column(self, name: str) -> str:
        """A column as the list spells it. Raises `InvalidArgument`."""
        if (column := "_".join(name.lower().split())) in self.columns:
            return column
        known = f"Its columns are {', '.join(self.columns)}." if self.columns else "It is empty."
        raise InvalidArgument(
            f"The source list has no column {name!r}. {known} `newsloom sources load FILE` fills it."
        )

    def voice(self, source: str, otherwise: str) -> str:
        return self._publishers.get(source) or self._owner(source) or otherwise

    def reach(self, source: str) -> float | None:
        return number_of(self._row(source).attributes.get(REACH, ""))

    def _row(self, source: str) -> SourceAttributes:
        return row_of(self._rows, source) or SourceAttributes(source, {})

    def _groups(self, source: str) -> dict[str, str]:
        return {column: self._names[column][value] for column, value in self._row(source).attributes.items()}


def _group_names(column: str, counts: Counter[str]) -> dict[str, str]:
    """The group of each value. Values that differ only in case go by the commonest spelling."""
    spellings = {value.casefold(): value for value, _ in reversed(counts.most_common())}
    names = {value: spellings[value.casefold()] for value in counts}
    numbers = {value: number for value in counts if (number := number_of(value)) is not None}
    if column == REACH or len(numbers) > max(MAX_NUMBERS, len(counts) / 2):
        for value, number in numbers.items():
            low = 10 ** (len(str(int(number))) - 1)
            names[value] = f"{low:,} to {10 * low - 1:,}" if low > 1 else "under 10"
    return names
