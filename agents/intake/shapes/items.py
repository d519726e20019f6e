"""The items of an API's reply, of which one may be faulty without harm to the others."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agents.core.raw_json import JsonObject
from stream.errors import Rejection

MALFORMED = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
NOTICES = ("delete_post", "delete_account", "edit_post")  # the corrections that may come among posts


class Faulty(NamedTuple):
    item: object
    reason: str


Item = JsonObject | Faulty


def notice(action: str, id: str) -> JsonObject:
    return {"kind": "correction", "action": action, "id": id}


def fault_in(service: str, error: Exception) -> str:
    fault = f"lacks {error}" if isinstance(error, KeyError) else "has a field of the wrong type"
    return f"it looks like a record from {service}, but {fault}"


def each(
    service: str, items: Iterable[object], read: Callable[[JsonObject], Iterable[Item]]
) -> Iterator[Item]:
    for item in items:
        try:
            yield from read(item) if isinstance(item, dict) else [Faulty(item, "it is not a JSON object")]
        except Rejection as rejection:
            yield Faulty(item, str(rejection))
        except MALFORMED as error:
            yield Faulty(item, fault_in(service, error))
