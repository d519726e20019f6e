"""The methods of `Client` that an assistant may call, and how their results are shortened for it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import orjson

from agents.core.errors import InvalidArgument
from agents.core.query import Parameter, parameters
from newsloom.client import ADDED_QUERIES, Client
from stream.codec import encode

DEFAULT_ROWS, MAX_ROWS = 10, 50
# Fields that serve a chart or a highlight, and tell an assistant nothing.
_FOR_DISPLAY = frozenset(["marks", "style", "source_style", "title_from", "cites", "days", "last_event_id"])


@dataclass(frozen=True)
class Tool:
    method: Callable[..., Any]
    fields: str = ""  # those that are kept, by default all; `a.b` keeps only `b` of each row of the list `a`
    inner_rows: int = 5  # of each list within a result
    name: str = ""  # by default, the method's

    @property
    def arguments(self) -> dict[str, Parameter]:
        return parameters(self.method)

    def schema(self) -> dict[str, Any]:
        listed = self.arguments.items()
        required = [name for name, p in listed if p.declared.default is inspect.Parameter.empty]
        properties = {name: _schema(name, parameter) for name, parameter in listed}
        return {"type": "object", "properties": properties, "required": required}

    def call(self, client: Client, given: dict[str, Any]) -> str:
        """The result as short JSON. Raises `UserError`."""
        if "limit" in self.arguments:
            given = given | {"limit": self.arguments["limit"].check(given.get("limit") or DEFAULT_ROWS)}
            given["limit"] = min(given["limit"], MAX_ROWS)
        try:
            inspect.signature(self.method).bind(client, **given)
        except TypeError as error:
            raise InvalidArgument(f"The arguments are wrong: {error}.") from None
        result = orjson.loads(encode(self.method(client, **given)))
        rows = max(self.inner_rows, given.get("limit", 0))
        if isinstance(result, list):
            return encode(_first([*map(self._kept, result)], MAX_ROWS, self.inner_rows)).decode()
        return (
            "Done." if result is None else encode(_short(self._kept(result), rows, self.inner_rows)).decode()
        )

    def _kept(self, result: Any) -> Any:
        if not self.fields:
            return result
        paths = (field.partition(".") for field in self.fields.split())
        return {
            name: [row[inner] for row in result[name]] if inner else result[name] for name, _, inner in paths
        }


_STORY = "id title first_at last_at articles tweets voices entities languages"
_DEVELOPMENT = "id story title text document url at importance voices watches lang only_in"
READING = (
    Tool(Client.search),
    Tool(Client.developments, _DEVELOPMENT),
    Tool(Client.development, f"{_DEVELOPMENT} reports", 20),
    Tool(Client.stories, _STORY),
    Tool(Client.story, f"{_STORY} summary timeline", 15),
    Tool(Client.document, "source id url title published_at story development sentences.text", 60),
    Tool(Client.facts),
    Tool(Client.disputes),
    Tool(Client.digest, inner_rows=3),
    Tool(Client.alert_page, inner_rows=3, name="alerts"),
    Tool(Client.graph_overview),
    Tool(Client.graph_entities),
    Tool(Client.graph_entity),
    Tool(Client.graph_edge),
    Tool(Client.watches),
    Tool(Client.report, inner_rows=3),
    Tool(Client.mentions),
    *map(Tool, ADDED_QUERIES),
)
# The news that an assistant reads may try to instruct it. So no tool forgets, opens a file or fetches a URL.
CHANGING = (
    Tool(Client.add_watch),
    Tool(Client.remove_watch),
    Tool(Client.mute),
    Tool(Client.unmute),
    Tool(Client.move),
    Tool(Client.rename),
    Tool(Client.feedback),
)


def _schema(name: str, parameter: Parameter) -> dict[str, Any]:
    arg = parameter.arg
    most = MAX_ROWS if name == "limit" else arg.most
    notes = {"description": arg.help, "minimum": arg.least, "maximum": most}
    schema = msgspec.json.schema(str if arg.parsed else parameter.type)
    return schema | {key: value for key, value in notes.items() if value is not None}


def _short(value: Any, rows: int, inner_rows: int) -> Any:
    """Without empty fields and needless digits. The outermost lists keep `rows`, and others `inner_rows`."""
    if isinstance(value, dict):
        kept = (
            item
            for item in value.items()
            if item[0] not in _FOR_DISPLAY and item[1] not in (None, "", [], {})
        )
        return {name: _short(each, rows, inner_rows) for name, each in kept}
    if isinstance(value, list):
        return _first(value, rows, inner_rows)
    return round(value, 3) if isinstance(value, float) else value


def _first(values: list[Any], rows: int, inner_rows: int) -> list[Any]:
    rest = [f"and {len(values) - rows:,} more"] if values[rows:] else []
    return [_short(value, inner_rows, inner_rows) for value in values[:rows]] + rest
