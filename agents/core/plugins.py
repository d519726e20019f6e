"""Loads the analyses that other packages add, and checks that all of them fit together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, fields, is_dataclass
from importlib.metadata import EntryPoint
from typing import Any, Literal, get_args, get_origin, get_type_hints

from agents.core import topics
from agents.core.analysis import Analysis
from agents.core.query import parameters
from agents.core.settings import CommonConfig
from stream.errors import UserError
from stream.topics import Topic

_NAME = re.compile(r"[a-z][a-z0-9_]*")
# An analysis gives its name to an agent and to a topic.
_RESERVED = {"intake", "stories", "rejections"} | {t.name for t in vars(topics).values() if type(t) is Topic}


class PluginError(UserError):
    def __init__(self, package: str, fault: str) -> None:
        super().__init__(f"The package {package} cannot add its analysis: {fault}, or uninstall {package}.")


def load(entries: Iterable[EntryPoint], built_in: Sequence[Analysis]) -> dict[Analysis, str]:
    """Each added analysis and its package's name. One comes after all those that it `uses`."""
    added: dict[Analysis, str] = {}
    for entry in sorted(entries, key=lambda entry: (entry.name, entry.value)):
        package = entry.dist.name if entry.dist else entry.module
        try:
            analysis = entry.load()
            if not isinstance(analysis, Analysis):
                raise TypeError("it is not an `Analysis`")
            fault = fault_of(analysis, dict.fromkeys(built_in, "newsloom") | added) or _unfit_argument(
                analysis
            )
        except Exception as error:
            fault = f"{entry.value} failed to load ({type(error).__name__}: {error}). Repair it"
            raise PluginError(package, fault) from error
        if fault:
            raise PluginError(package, fault)
        added[analysis] = package
    ordered: dict[Analysis, str] = {}
    while waiting := [analysis for analysis in added if analysis not in ordered]:
        present = {analysis.name for analysis in (*built_in, *ordered)}
        if ready := [analysis for analysis in waiting if present.issuperset(analysis.uses)]:
            ordered |= {analysis: added[analysis] for analysis in ready}
            continue
        for analysis in waiting:
            if unknown := set(analysis.uses) - present - {other.name for other in waiting}:
                raise PluginError(added[analysis], f"it uses {min(unknown)}, which is missing. Install that")
        raise PluginError(added[waiting[0]], "its `uses` lead in a circle. Remove one of them")
    return ordered


def fault_of(analysis: Analysis, others: Mapping[Analysis, str]) -> str | None:
    """What is wrong with a declaration, and how to mend it. `others` gives each one's package."""
    for name in (analysis.name, *analysis.alert_kinds, *(log.name for log in analysis.changelogs)):
        if not _NAME.fullmatch(name):
            return f"{name!r} is not a name of lower-case letters, digits and _. Rename it"
    if analysis.name in _RESERVED:
        return f"newsloom has an agent or a topic named {analysis.name}. Rename the analysis"
    for table in analysis.tables:
        if not table.name.startswith(f"{analysis.name}."):
            return f"the table {table.name} could be another agent's. Name it {analysis.name}.SOMETHING"
    for changelog in analysis.changelogs:
        if changelog.name in _RESERVED:
            return f"newsloom has an agent or a topic named {changelog.name}. Rename the changelog"
        if changelog.table not in analysis.tables:
            return (
                f"the changelog {changelog.name} follows a table that is not its own. List that in `tables`"
            )
    for query in analysis.queries:
        if not get_type_hints(query).keys() >= {*parameters(query), "return"}:
            return f"the query {query.__name__} lacks a type. Annotate its arguments and its result"
    if analysis.config and not (
        "__dataclass_fields__" in vars(analysis.config)
        and issubclass(analysis.config, CommonConfig)
        and all("help" in field.metadata for field in own_settings(analysis))
    ):
        return "its `config` is wrong. Make it a frozen dataclass of `setting`s that extends `CommonConfig`"
    taken = {name: package for other, package in others.items() for name in _names(other)}
    for name in _names(analysis):
        if name in taken:
            return f"{taken[name]} already has the {name}. Rename it"
        taken[name] = "it"
    return None


def own_settings(analysis: Analysis) -> list[Field[Any]]:
    declared = fields(analysis.config) if is_dataclass(analysis.config) else ()
    return [field for field in declared if field not in fields(CommonConfig)]


def combined_config(analyses: Iterable[Analysis], *others: type) -> Any:
    """One dataclass with the settings of these analyses and those of other classes."""
    bases = (*others, *(analysis.config for analysis in analyses if analysis.config))
    combined: Any = dataclass(frozen=True, kw_only=True)(type("Config", bases, {}))
    hints = get_type_hints(combined)
    for field in fields(combined):  # `from __future__ import annotations` leaves a string here
        field.type = hints[field.name] if isinstance(field.type, str) else field.type
    return combined


def _unfit_argument(analysis: Analysis) -> str | None:
    """An added query becomes a command and a route unaided, so each argument must be writable as text."""
    for query in analysis.queries:
        for name, parameter in parameters(query).items():
            if name in ("as_json", "backend", "corpus", "dates"):
                return f"the commands or the API use `{name}` themselves. Rename it in {query.__name__}"
            if not (parameter.arg.parsed or _is_simple(parameter.type)):
                return f"`{name}` of {query.__name__} cannot be typed in. Make it text, a number or a list"
    return None


def _is_simple(kind: Any) -> bool:
    inner = [each for each in get_args(kind) if each is not type(None)]
    if get_origin(kind) is list or len(inner) == len(get_args(kind)) - 1 == 1:  # a list, or `X | None`
        return _is_simple(inner[0])
    return kind in (str, int, float, bool) or get_origin(kind) is Literal


def _names(analysis: Analysis) -> list[str]:
    return [
        f"analysis {analysis.name}",
        *(f"table {table.name}" for table in analysis.tables),
        *(f"setting {field.name}" for field in own_settings(analysis)),
        *(f"query {query.__name__}" for query in analysis.queries),
        *(f"changelog {changelog.name}" for changelog in analysis.changelogs),
        *(f"alert kind {kind}" for kind in analysis.alert_kinds),
    ]
