"""Makes HTTP routes of the methods of `Client`, and describes every reply in OpenAPI."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, get_args, get_origin

import msgspec
from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import UNSET, Struct, UnsetType

from agents.alerts.queries import Kinds
from agents.core.query import Parameter, Results, declare, parameters
from agents.registry import AlertKind
from newsloom.web.backend import Back, Backend
from newsloom.web.replies import MAX_PAGE, download, reply
from stream.errors import UserError

T = TypeVar("T")
COMPONENTS: dict[str, Any] = {}  # the schemas that routes refer to, by name
PageSize = Annotated[int, Query(ge=1, le=MAX_PAGE)]
PageOffset = Annotated[int, Query(ge=0, le=10_000_000, description="The `next` of the page before.")]
# A query string holds only text, and lists of it.
_AS_TEXT = {"articles": list[str]}


class Items(Struct, Generic[T]):
    items: Sequence[T]


class Page(Struct, Generic[T]):
    items: Sequence[T]
    next: int | None  # the `offset` of the page after this one
    total: int | UnsetType = UNSET
    read: int | UnsetType = UNSET  # of a watch's preview: how many documents were read
    judged: int | UnsetType = UNSET  # how many of its matches were judged
    about: int | UnsetType = UNSET  # and how many of those are about its subject
    note: str | UnsetType = UNSET


class File(NamedTuple):
    """A format in which a route gives its result as a download."""

    name: str
    media_type: str
    write: Callable[[Any], str | bytes]
    implied: Mapping[str, Any] = {}  # the arguments that this format needs

    def of(self, result: Any) -> Response:
        content = self.write(result)
        return download(content.encode() if isinstance(content, str) else content, self.name, self.media_type)


def schema_of(*kinds: Any) -> dict[str, Any]:
    """The schema of a value of any one of these types."""
    schemas, named = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    for name, schema in named.items():
        if COMPONENTS.setdefault(name, schema) != schema:
            raise UserError(f"Two types of the API are named {name}. Rename the one that your analysis adds.")
    return {"anyOf": list(schemas)} if schemas[1:] else schemas[0]


def returns(*kinds: Any, status: int = 200, files: Sequence[str] = ()) -> dict[str, Any]:
    """A route's keywords: it replies with JSON of one of these types, or with one of these media types."""
    content = {"application/json": {"schema": schema_of(*kinds)}} if kinds else {}
    content |= {media_type: {"schema": {"type": "string"}} for media_type in files}
    return {"status_code": status, "response_class": Response, "responses": {status: {"content": content}}}


def page_of(rows: Results[T], limit: int, offset: int, **more: Any) -> Page[T]:
    """One page out of all the rows."""
    following = offset + limit if rows[offset + limit :] else None
    return Page(rows[offset:][:limit], following, total=len(rows), **rows.counts, **more)


def route(
    router: APIRouter,
    path: str,
    method: Callable[..., Any],
    name: str,
    *,
    threads: str = "",
    paged: bool = True,
    max_limit: int = MAX_PAGE,
    aliases: dict[str, str] | None = None,
    defaults: dict[str, Any] | None = None,
    note: str | UnsetType = UNSET,
    files: dict[str, File] | None = None,
) -> None:
    """Adds a GET route with the method's arguments and docstring.

    A list is given in pages; if not `paged`, any result is given as `items`. `threads` names the backend's
    threads for work that may take long. `files` are the values of `format` besides `json`.
    """
    own, result = parameters(method), inspect.signature(method, eval_str=True).return_annotation
    is_list = get_origin(result) is list
    item = get_args(result)[0] if is_list else result
    declared = {key: _declared(own[key], (aliases or {}).get(key), max_limit) for key in own}
    declared |= {key: (declared[key][0], value) for key, value in (defaults or {}).items()}
    declared |= {"limit": (PageSize, 50), "offset": (PageOffset, 0)} if is_list and paged else {}
    files = files or {}
    declared |= {"format": (Literal["json", *files], "json")} if files else {}

    def respond(backend: Backend, given: dict[str, Any]) -> Response:
        if files and (file := files.get(given.pop("format"))):
            return file.of(method(backend.client, **{**given, **file.implied}))
        return reply(answer(backend, given))

    def answer(backend: Backend, given: dict[str, Any]) -> object:
        if not (is_list and paged):
            found = method(backend.client, **given)
            return found if paged else Items(found if is_list else [found])
        limit, offset = given.pop("limit"), given.pop("offset")
        if "limit" not in own:
            return page_of(method(backend.client, **given), limit, offset, note=note)
        # One row more tells whether another page follows.
        if "offset" in own:
            found = rows = method(backend.client, **given, limit=limit + 1, offset=offset)
        else:
            rows = (found := method(backend.client, **given, limit=offset + limit + 1))[offset:]
        return Page(rows[:limit], offset + limit if rows[limit:] else None, **found.counts)

    async def endpoint(backend: Backend, **given: Any) -> Response:
        run = getattr(backend, threads).run if threads else run_in_threadpool
        response: Response = await run(respond, backend, given)
        return response

    declare(endpoint, declared | {"backend": (Back, inspect.Parameter.empty)})
    wrapper: Any = Page if is_list and paged else None if paged else Items
    described = returns(
        wrapper[item] if wrapper else item, files=[file.media_type for file in files.values()]
    )
    router.get(path, name=name, description=inspect.getdoc(method), **described)(endpoint)


def _declared(parameter: Parameter, alias: str | None, max_limit: int) -> tuple[Any, Any]:
    arg, name = parameter.arg, parameter.declared.name
    kind = str | None if arg.parsed else _AS_TEXT.get(name, parameter.type)
    kind = list[AlertKind] | None if parameter.declared.annotation is Kinds else kind
    most = max_limit if name == "limit" else arg.most
    query = Query(alias=alias, description=arg.help, ge=arg.least, le=most, max_length=arg.max_length)
    return Annotated[kind, query], parameter.declared.default
