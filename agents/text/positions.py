"""Finds tokens by what a column of a parse holds."""

from collections.abc import Container, Iterable


def positions(column: Iterable[str], wanted: Container[str]) -> list[int]:
    """The indexes of the wanted values.

    >>> positions(["a", "toll", "plan"], {"plan", "a"})
    [0, 2]
    """
    return [i for i, value in enumerate(column) if value in wanted]
