"""`mcp`: the server for a user's assistant."""

from typing import Annotated

import anyio
import typer

from newsloom.cli.commands import CorpusOption, DatesOption, analysed, opened
from newsloom.settings import load_settings
from newsloom.wiring import topology

commands = typer.Typer()


@commands.command()
def mcp(
    allow_changes: Annotated[
        bool, typer.Option("--allow-changes", help="Let it set watches and mutes, and correct stories.")
    ] = False,
    corpus: CorpusOption = None,
    dates: DatesOption = None,
) -> None:
    """Let an assistant read the service: a Model Context Protocol server on standard input and output."""
    from newsloom.assistant.server import create_server, serve_stdio

    everything = topology(load_settings().keeping_everything())
    with analysed(corpus, everything, 1, date_order=dates) if corpus else opened() as client:
        anyio.run(serve_stdio, create_server(client, allow_changes=allow_changes))
