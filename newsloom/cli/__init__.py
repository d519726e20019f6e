"""The command line. Its modules import anything heavy inside the commands, so that --help is instant."""

import gc
import os
import sys

import typer

from stream.errors import UserError
from stream.lifetime import skip_last_collection

try:
    gc.disable()  # importing makes no garbage, and looking for some takes a tenth of a command's time
    import newsloom.client  # noqa: F401 (it loads the analyses that other packages add)
except UserError as error:
    sys.exit(f"newsloom: {error}")

from newsloom.cli import (
    admin,
    alerts,
    analyze,
    assistant,
    chains,
    corrections,
    credibility,
    deliveries,
    depth,
    developments,
    languages,
    novelty,
    opinion,
    polarization,
    publish,
    queries,
    reports,
    search,
    service,
    stories,
)
from newsloom.cli.evaluate import evaluate
from newsloom.cli.terminal import say

app = typer.Typer(
    help="Follows streams of news and tweets: stories, what is new in them, and who is against whom.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    analyze,
    service,
    admin,
    publish,
    alerts,
    developments,
    reports,
    stories,
    novelty,
    chains,
    credibility,
    polarization,
    opinion,
    depth,
    search,
    corrections,
    languages,
    assistant,
):
    app.add_typer(module.commands)
app.add_typer(deliveries.commands, name="deliveries")
app.add_typer(evaluate, name="evaluate")
app.add_typer(queries.commands, name="query")
gc.enable()


def main() -> None:
    # The service scales by processes. Thread pools in each would only fight over the cores.
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    gc.freeze()
    gc.set_threshold(20_000)  # a query decodes many rows, which form no cycles
    skip_last_collection()
    try:
        app(prog_name="newsloom")
    except UserError as error:
        say(" ".join([f"newsloom: {error}", *getattr(error, "__notes__", ())]))
        sys.exit(1)
    except OSError as error:
        say(f"newsloom: {error.filename}: {error.strerror}" if error.filename else f"newsloom: {error}")
        sys.exit(1)
