"""How a table is declared: what its rows belong to, and how many it keeps."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeVar

import stream.tables
from stream.tables import V

P = TypeVar("P")
Owner = Literal["story", "document", "source", "watch"]


@dataclass(frozen=True)
class Table(stream.tables.Table[V]):
    """A table whose rows are evicted, expired, merged and forgotten as its declaration says.

    Where each key is a story's id, a document's key, a source's name or a watch's id, `per` is enough:

        ARTICLES = Table("tally.articles", int, per="story")

    Otherwise, functions describe a row by the labels that `agents.core.labels` makes. A table with
    `belongs_to`, `quotes` or `groups` has all its rows read at start-up, which `per` does not need.
    """

    _: KW_ONLY
    # What a row belongs to, judged from its key. The row is deleted when any of those ends.
    per: Owner | Callable[[str], Iterable[str]] | None = None
    # The same, for owners that only the row itself names.
    belongs_to: Callable[[str, V], Iterable[str]] | None = None
    # The documents whose words or names a row holds. When one of them goes, the row is redacted.
    quotes: Callable[[str, V], Iterable[str]] | None = None
    # Further labels by which the agent finds rows. They have no effect of their own.
    groups: Callable[[str, V], Iterable[str]] | None = None
    # The most rows in a partition: a number, or a function of the settings. If `per` is one of the
    # four words, the default follows the retention. Otherwise the agent itself must bound the table.
    keep: int | Callable[[Any], int] | None = None
    # Whether a backfill's rows are evicted before live ones. That costs a second write for each of them.
    backfill_first: bool = True

    def part(self, fields: type[P]) -> stream.tables.Table[P]:
        """For reading only the fields of this struct, which is several times quicker than whole rows."""
        return stream.tables.Table(self.name, fields, migrations=self.migrations)

    def capacity(self, config: Any) -> int | None:
        keep = self.keep or (_DEFAULT_CAPACITY.get(self.per) if isinstance(self.per, str) else None)
        return keep(config) if callable(keep) else keep


_DEFAULT_CAPACITY: dict[str, Callable[[Any], int]] = {
    "story": lambda config: config.most_stories,
    "document": lambda config: config.retain_articles + config.retain_tweets,
    "source": lambda config: config.retain_sources,
}
