"""How a query declares its arguments and builds its result.

A query is a function `name(state, ...)` with typed arguments and a typed result. `Client` makes a method of
it, and the API and the command line make a route and a command of that. In a command, the arguments
before `*` are positional and the rest are options.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

import msgspec
import orjson

from agents.core.errors import InvalidArgument
from agents.core.extras import require_extra
from stream.codec import encode

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)


@dataclass(frozen=True)
class Arg:
    """Describes an argument, as in `Annotated[int, Arg("How many.", least=1)]`."""

    help: str | None = None
    least: float | None = None
    most: float | None = None
    max_length: int | None = None
    parsed: bool = False  # the query parses it, and the API and the command line pass it on as text


Limit = Annotated[int, Arg("How many.", least=1)]
OptionalLimit = Annotated[int | None, Arg("How many.", least=1)]
Offset = Annotated[int, Arg("How many to skip.", least=0)]


class Parameter(NamedTuple):
    declared: inspect.Parameter
    type: Any
    arg: Arg

    def check(self, value: Any) -> Any:
        """The value as the declared type. Raises `InvalidArgument`."""
        name, least, most = self.declared.name, self.arg.least, self.arg.most
        try:
            value = value if self.arg.parsed else msgspec.convert(value, self.type)
        except msgspec.ValidationError as error:
            raise InvalidArgument(f"`{name}` is wrong: {error}.") from None
        if value is not None and least is not None and not value >= least:
            raise InvalidArgument(f"`{name}` is {value}, but must be at least {least}.")
        if value is not None and most is not None and not value <= most:
            raise InvalidArgument(f"`{name}` is {value}, but must be at most {most}.")
        if self.arg.max_length and len(value or ()) > self.arg.max_length:
            raise InvalidArgument(f"`{name}` may have a length of {self.arg.max_length:,} at most.")
        return value


@cache
def parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Those of a query or a method, without the first, which is the state or the client."""
    found = {}
    for declared in list(inspect.signature(function, eval_str=True).parameters.values())[1:]:
        hint = declared.annotation
        kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        arg = next((note for note in notes if isinstance(note, Arg)), Arg())
        found[declared.name] = Parameter(declared, kind, arg)
    return found


def declare(function: Any, declared: dict[str, tuple[Any, Any]]) -> None:
    """Gives a function that takes `**keywords` a signature, from each one's annotation and default."""
    only = inspect.Parameter.KEYWORD_ONLY
    listed = [inspect.Parameter(name, only, annotation=a, default=d) for name, (a, d) in declared.items()]
    function.__signature__ = inspect.Signature(listed)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in listed}


class Results(list[T]):
    """A list of results. `counts` holds figures about the whole, such as the `total` before paging."""

    def __init__(self, rows: Iterable[T] = (), **counts: int) -> None:
        super().__init__(rows)
        self.counts: dict[str, Any] = counts

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each result. A nested field becomes a column such as `opinion.mean`."""
        require_extra("pandas", "`to_pandas()`")
        import pandas

        return pandas.json_normalize(orjson.loads(encode(self)))


def build(kind: type[S], source: object, /, **fields: Any) -> S:
    """A result with these fields. The others are copied from the attributes of `source` of the same name."""
    names = (name for name in kind.__struct_fields__ if name not in fields and hasattr(source, name))
    return kind(**{name: getattr(source, name) for name in names}, **fields)
