"""What the `chain` commands read: the user's chains, and articles from files or from the service."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from agents.alerts.tables import REJECTED
from agents.chains.options import MAX_CHAIN
from agents.records.identity import DocRef
from newsloom.cli.terminal import progress, say
from newsloom.connection import connect
from newsloom.readers.inputs import read_inputs
from newsloom.readers.rows import read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.agent import Topology
from stream.embedded import EmbeddedEngine
from stream.errors import UserError
from stream.view import View


class _Named(msgspec.Struct):
    id: str | int
    source: str | None = None


def read_chains(path: str) -> list[tuple[Any, list[str | DocRef]]]:
    """Each chain's id and its articles' names. A chain without an id gets its number."""
    chains = []
    for number, (place, row) in enumerate(read_rows(path, ("id", "articles")), 1):
        try:
            names = _names(row.get("articles"))
        except msgspec.MsgspecError:
            raise UserError(
                f'{place}: a chain needs a list of ids, as in {{"id": "c1", "articles": ["a", "b"]}}.'
            ) from None
        if len(names) > MAX_CHAIN:
            raise UserError(f"{place}: a chain may have {MAX_CHAIN} articles, not {len(names):,}. Split it.")
        chains.append((row.get("id", number), names))
    if not chains:
        raise UserError(f"{path} holds no chains.")
    return chains


def _names(articles: object) -> list[str | DocRef]:
    if isinstance(articles, str):  # a table's cell
        if articles.startswith("["):
            return _names(msgspec.json.decode(articles))
        separator = "[,;|\n]" if re.search("[,;|\n]", articles) else r"\s"
        return [name.strip() for name in re.split(separator, articles) if name.strip()]
    items = msgspec.convert(articles, list[str | int | _Named])
    named = (item if isinstance(item, _Named) else _Named(item) for item in items)
    return [DocRef(item.source, str(item.id)) if item.source else str(item.id) for item in named]


def topology_of(*agents: str) -> Topology:
    """The flow with only these agents, which keep everything."""
    whole = topology(load_settings().keeping_everything())
    return replace(whole, stages=tuple(stage for stage in whole.stages if stage.name in agents))


@contextmanager
def articles_of(corpus: list[str] | None, *agents: str) -> Iterator[View]:
    """The files' articles as `analyze` would file them, or without files the service's.

    `agents` are the analyses to run over the files.
    """
    if not corpus:
        with connect() as service:
            yield service.view
        return
    reading = topology_of("intake", "stories", "rejections", *agents)
    with progress("Reading") as advance:
        engine = EmbeddedEngine(reading, workers=os.cpu_count() or 1, on_batch=advance)
        engine.send(read_inputs(corpus))
    status = engine.status()
    if first := next((row for _, row in engine.view.rows(REJECTED)), None):
        say(f"{status.rejected:,} rejected from the corpus, the first at {first.sender}: {first.reason}")
    if not status.accepted:
        raise UserError("The corpus holds no article that could be read.")
    yield engine.view
