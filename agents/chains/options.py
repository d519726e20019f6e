"""What users may choose when they score or build chains."""

from typing import Literal

from msgspec import Struct

Step = Literal["occurrences", "documents"]
Pick = Literal["frequency", "nearest"]

THETA = 0.9  # the Soergel distance below which dispersion counts two articles as close
MAX_CHAIN = 200  # articles in a chain to score


class ConnectSearch(Struct, frozen=True, kw_only=True):
    """What counts as a chain between two articles."""

    min_length: int = 2
    max_length: int = 8
    min_link: float = 0.5


class LatticeSearch(Struct, frozen=True, kw_only=True):
    """The defaults are those of Tekir, Sezerer and Toprak (2017)."""

    words: int = 10
    support: float = 0.4
    step: Step = "occurrences"
    pick: Pick = "frequency"
    max_concepts: int = 2000
    in_time_order: bool = True


class CliqueSearch(Struct, frozen=True, kw_only=True):
    words: int = 10
    size: int = 3
    candidates: int = 10
    distance: float = 0.95
    max_length: int = 8
    max_concepts: int = 2000
