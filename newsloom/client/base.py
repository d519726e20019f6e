"""A client's connection, and how a query becomes one of its methods."""

import inspect
import logging
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, overload

from agents.alerts.queries import Kinds
from agents.core.errors import InvalidArgument
from agents.core.query import Results, parameters
from agents.core.state import State
from agents.registry import ALERT_KINDS
from newsloom import connection
from newsloom.search.hits import index_path, matching_keys
from newsloom.search.index import SearchIndex
from newsloom.search.query import parsed
from newsloom.settings import PREFIX, Settings, load_settings
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.engine import Engine

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[Concatenate[Any, P], T]
_OPENING = threading.Lock()


@dataclass(frozen=True)
class Reporter:
    """Where a client's warnings and progress go. By default, warnings are logged and progress is dropped."""

    warn: Callable[[str], None] = lambda text: logging.getLogger("newsloom").warning(text)
    progress: Callable[[str], AbstractContextManager[Callable[[int], None]]] = lambda _: nullcontext(
        lambda _: None
    )


class BaseClient:
    settings: Settings
    reporter: Reporter
    engine: Engine
    embedded: bool

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        engine: Engine | None = None,
        reporter: Reporter | None = None,
        **overrides: object,
    ) -> None:
        """Other keywords overrule the environment's settings, as in `Client(prefix="staging")`."""
        if settings and overrides:
            raise InvalidArgument("Give either a `Settings` object or single settings, not both.")
        self.settings, self.reporter = settings or settings_with(overrides), reporter or Reporter()
        self._resources, self._cache = ExitStack(), dict[Any, Any]()
        self.engine = engine or self._resources.enter_context(connection.connect(self.settings))
        self.embedded = isinstance(self.engine, EmbeddedEngine)

    @property
    def state(self) -> State:
        """What a query takes as its first argument."""
        return State(self.engine, self.settings, self._cache, self._matching, self._refreshed_index)

    def search_index(self) -> SearchIndex:
        """The index that `search` brings up to date and reads. It is opened at its first use."""
        with _OPENING:
            if SearchIndex not in self._cache:
                opened = SearchIndex(self.engine, None if self.embedded else index_path(self.settings))
                self._cache[SearchIndex] = self._resources.enter_context(closing(opened))
        index: SearchIndex = self._cache[SearchIndex]
        return index

    def _refreshed_index(self) -> SearchIndex:
        with self.reporter.progress("Indexing") as advance:
            self.search_index().refresh(advance)
        return self.search_index()

    def _matching(self, query: str, among: list[str] | None) -> list[str]:
        tree = parsed(query, narrows=True)  # a bad query is refused before any indexing
        return matching_keys(self._refreshed_index(), self.engine.view, tree, among)

    def close(self) -> None:
        """Close the connections that this client opened. A `with` block does so as it ends."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def settings_with(overrides: dict[str, object]) -> Settings:
    """They are checked as environment variables are."""
    if unknown := overrides.keys() - {field.name for field in fields(Settings)}:
        raise InvalidArgument(f"There is no setting {min(unknown)}. `newsloom settings` lists them.")
    texts = {key: str(v) if isinstance(v, str | Path) else encode(v).decode() for key, v in overrides.items()}
    return load_settings({**os.environ, **{PREFIX + name.upper(): text for name, text in texts.items()}})


@overload
def query(function: Callable[Concatenate[State, P], list[T]]) -> Method[P, Results[T]]: ...
@overload
def query(function: Callable[Concatenate[State, P], T]) -> Method[P, T]: ...
def query(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a query a method of a client, with the same signature and docstring."""
    return checked(wraps(function)(lambda client, /, *args, **kw: function(client.state, *args, **kw)))


@overload
def checked(method: Method[P, list[T]]) -> Method[P, Results[T]]: ...
@overload
def checked(method: Method[P, T]) -> Method[P, T]: ...
def checked(method: Callable[..., Any]) -> Callable[..., Any]:
    """Checks a method's arguments against their declarations, and gives a list back as `Results`."""

    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(method).bind(*args, **kwargs)
        for name, parameter in parameters(method).items():
            if name in bound.arguments:
                value = bound.arguments[name] = parameter.check(bound.arguments[name])
                if parameter.declared.annotation is Kinds:
                    _check_kinds([value] if isinstance(value, str) else value or [])
        result = method(*bound.args, **bound.kwargs)
        return Results(result) if type(result) is list else result

    return call


def _check_kinds(kinds: list[str]) -> None:
    if unknown := set(kinds) - set(ALERT_KINDS):
        raise InvalidArgument(f"`kind` is {min(unknown)!r}, but must be one of {', '.join(ALERT_KINDS)}.")
