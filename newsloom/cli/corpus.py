"""The articles that a command works on: those of `--corpus`, or else the running service's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from agents.alerts.tables import REJECTED
from newsloom.cli.terminal import progress, say
from newsloom.connection import connect
from newsloom.readers.inputs import read_inputs
from newsloom.readers.records import Defaults
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.agent import Topology
from stream.embedded import EmbeddedEngine
from stream.errors import UserError
from stream.view import View


def topology_of(*agents: str) -> Topology:
    """The flow with only these agents, which keep everything."""
    whole = topology(load_settings().keeping_everything())
    return replace(whole, stages=tuple(stage for stage in whole.stages if stage.name in agents))


@contextmanager
def articles_of(corpus: list[str] | None, dates: str | None, *agents: str) -> Iterator[View]:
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
        engine.send(read_inputs(corpus, Defaults(date_order=dates), say))
    status = engine.status()
    if first := next((row for _, row in engine.view.rows(REJECTED)), None):
        say(f"{status.rejected:,} rejected from the corpus, the first at {first.sender}: {first.reason}")
    if not status.accepted:
        raise UserError("The corpus holds no article that could be read.")
    yield engine.view
