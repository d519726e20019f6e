"""Makes commands of the methods of `Client`."""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, TypeVar

import typer
from typer.models import ParameterInfo

from agents.core.errors import InvalidArgument
from agents.core.query import Parameter, declare, parameters
from newsloom.cli.terminal import JsonOption, print_json, progress, say, show
from newsloom.client import Client
from newsloom.client.base import Reporter
from newsloom.client.writing import DateOrder
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.agent import Topology
from stream.embedded import EmbeddedEngine
from stream.errors import UserError
from stream.lifetime import tune_garbage_collector

F = TypeVar("F", bound=Callable[..., Any])
REASONS_SHOWN = 3
TERMINAL = Reporter(say, progress)
CorpusOption = Annotated[
    list[str] | None,
    typer.Option(metavar="INPUT", help="Articles to use in place of the running service's. May be repeated."),
]
DatesOption = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")]


def topology_of(*agents: str) -> Topology:
    """The flow with only these agents, which keep everything."""
    whole = topology(load_settings().keeping_everything())
    return replace(whole, stages=tuple(stage for stage in whole.stages if stage.name in agents))


def analysed(
    inputs: list[str],
    flow: Topology,
    workers: int,
    on_failure: Callable[[UserError], None] | None = None,
    **defaults: Any,
) -> Client:
    """Runs files through a flow in this process, and mentions the first records that it rejected."""
    from newsloom.readers.inputs import read_inputs
    from newsloom.readers.records import Defaults

    tune_garbage_collector()
    with progress("Analysing") as advance:
        engine = EmbeddedEngine(flow, workers=workers, on_batch=advance)
        engine.send(read_inputs(inputs, Defaults(**defaults), say, on_failure))
    client = Client(engine=engine, reporter=TERMINAL)
    for record in client.rejected()[:REASONS_SHOWN]:
        say(f"Rejected {record.sender or 'by ' + record.agent}: {record.reason}")
    return client


@contextmanager
def opened(corpus: list[str] | None = None, dates: DateOrder | None = None, *agents: str) -> Iterator[Client]:
    """A client of the running service, or of the stories that a corpus makes, with these analyses."""
    if corpus:
        flow = topology_of("intake", "stories", "rejections", *agents)
        client = analysed(corpus, flow, os.cpu_count() or 1, date_order=dates)
        if not client.status().accepted:
            raise UserError("The corpus holds no article that could be read.")
    try:
        with client if corpus else Client(reporter=TERMINAL) as client:
            yield client
    except InvalidArgument as error:
        raise typer.BadParameter(
            re.sub(r"`(\w+)`", lambda m: "--" + m[1].replace("_", "-"), str(error))
        ) from None


def command(
    group: typer.Typer,
    method: Callable[..., Any],
    name: str = "",
    *,
    empty: str = "",
    corpus: tuple[str, ...] | None = None,
    shown: int | None = None,
    remark: Callable[..., None] = lambda result, **given: None,
    instead: Callable[..., bool] = lambda client, **given: False,
    implied: Callable[..., dict[str, Any]] = lambda **given: {},
    **changes: Any,
) -> Callable[[F], F]:
    """Adds a command with the method's arguments and `--json`. The decorated function presents its result.

    That function may take any of the arguments too, and options of its own. `empty` is said when there are
    no results. With `corpus`, the analyses that it needs, the command can run on files. `shown` is the
    default limit without `--json`. `remark` may say something of the result, with or without `--json`.
    `instead` lets an option ask for something else, and says whether it has shown that. `implied` gives
    the arguments that follow from the options.
    Other keywords give an argument another default or `typer.Option`.
    """

    def register(present: F) -> F:
        declared = _declarations(method, changes)
        taken = {key: parameter.declared for key, parameter in parameters(present).items()}
        declared |= {key: (p.annotation, p.default) for key, p in taken.items() if key not in declared}
        declared |= {} if corpus is None else {"corpus": (CorpusOption, None), "dates": (DatesOption, None)}

        def run(as_json: bool, **given: Any) -> None:
            if shown and not as_json:
                given["limit"] = given["limit"] or shown
            with opened(given.get("corpus"), given.get("dates"), *corpus or ()) as client:
                if instead(client, as_json=as_json, **given):
                    return
                found = _call(method, client, given | implied(**given))
            remark(found, **given)
            if empty and not found:
                say(empty)
            elif as_json:
                print_json(found[: given.get("limit")] if isinstance(found, list) else [found])
            else:
                parts = present(found, **{key: given[key] for key in taken})
                show(*parts if isinstance(parts, list | Iterator) else [parts])

        _add(
            group,
            name or present.__name__,
            run,
            declared | {"as_json": (JsonOption, False)},
            present.__doc__ or method.__doc__,
        )
        return present

    return register


def action(
    group: typer.Typer, method: Callable[..., Any], name: str = "", done: str = "Done.", **changes: Any
) -> None:
    """Adds a command that changes something. It says `done`, with the method's result in place of `{}`."""

    def run(**given: Any) -> None:
        with opened() as client:
            say(done.format(_call(method, client, given)))

    _add(group, name or method.__name__, run, _declarations(method, changes), method.__doc__)


def _call(method: Callable[..., Any], client: Client, given: dict[str, Any]) -> Any:
    if "query" in given:  # its words come as separate arguments
        given["query"] = " ".join(given["query"] or ())
    return method(client, **{key: given[key] for key in parameters(method) if key in given})


def _declarations(method: Callable[..., Any], changes: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each argument's annotation for Typer, and its default. A terminal has no pages, so no `offset`."""
    own = parameters(method).items()
    return {name: _declaration(parameter, changes.get(name)) for name, parameter in own if name != "offset"}


def _declaration(parameter: Parameter, change: Any) -> tuple[Any, Any]:
    declared, kind, arg = parameter
    if isinstance(change, ParameterInfo):
        change.help = arg.help
        return Annotated[kind, change], declared.default
    if declared.name == "query":
        return Annotated[list[str] | None, typer.Argument(metavar="QUERY", help=arg.help)], None
    about: dict[str, Any] = {"help": arg.help, "min": arg.least, "max": arg.most, "case_sensitive": False}
    if declared.kind is not declared.KEYWORD_ONLY:
        info = typer.Argument(**about)
    else:
        info = typer.Option(
            f"--{declared.name.replace('_', '-')}", metavar="TIME" if arg.parsed else None, **about
        )
    return Annotated[str | None if arg.parsed else kind, info], declared.default if change is None else change


def _add(
    group: typer.Typer, name: str, run: Any, declared: dict[str, tuple[Any, Any]], help: str | None
) -> None:
    """The name "." makes it what the group does when it is given no command."""

    def by_default(context: typer.Context, **given: Any) -> None:
        if not (chosen := context.invoked_subcommand):
            run(**given)
        elif any(value not in (declared[key][1], []) for key, value in given.items()):
            raise typer.BadParameter(f"give options after `{chosen}`, not before it.")

    target: Any = by_default if name == "." else run
    declare(target, declared | ({"context": (typer.Context, None)} if name == "." else {}))
    if name == ".":
        group.callback(invoke_without_command=True, help=inspect.cleandoc(help or ""))(target)
    else:
        group.command(name.replace("_", "-"), help=inspect.cleandoc(help or ""))(target)
