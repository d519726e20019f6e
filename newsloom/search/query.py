"""What a search asks for: a query, and the filters that are given beside it."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from agents.core.errors import InvalidArgument
from agents.core.identity import DAY
from agents.core.watches import Node
from agents.text.query.grammar import joined, parse_query
from stream.errors import Rejection, UserError

QUERY_HELP = (
    'Words, "phrases", prefix*, =Exact, AND, OR, NOT, NEAR/5, title:, entity:, source:, lang:, kind:.'
)


@dataclass(frozen=True)
class Search:
    """With no query, every document matches. Times are Unix seconds."""

    query: Node | None = None
    since: int | None = None
    until: int | None = None
    zone: tzinfo = UTC  # in which a document that has only a date begins that day
    ranked: bool = True  # if not, any order will do, which is much quicker

    def time_sql(self, bound: int | None) -> str:
        """A document's time, for comparing with a bound. A bare date is stored as midnight in UTC."""
        offset = datetime.fromtimestamp(bound or 0, self.zone).utcoffset()
        return f"time - (time % {DAY} = 0) * {int(offset.total_seconds())}" if offset else "time"


def parsed(query: str, error: type[UserError] = InvalidArgument, *, narrows: bool = False) -> Node:
    try:
        return parse_query(query, narrows=narrows)
    except Rejection as rejection:
        raise error(f"{str(rejection).replace('the', 'The', 1)}.") from None


def combined(query: str, *others: Node, **fields: str | None) -> Node | None:
    """A query, and with it `others` and the fields that have a value, as in `lang="en"`."""
    parts = [parsed(query, UserError)] if query.strip() else []
    for field, value in fields.items():
        if value and (value := value.strip()):
            parts.append(Node(field, [value]))  # type: ignore[arg-type]
    return joined("and", [*parts, *others]) if parts or others else None
