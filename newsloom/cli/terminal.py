"""What commands print. Data goes to standard output; progress and messages go to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from stream.codec import encode

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]

# Escape sequences and direction overrides, with which a headline could take over the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BARS = "▁▂▃▄▅▆▇█"
WIDTH_WHEN_PIPED = 110


def plain(value: object, style: str = "") -> Text:
    """`value` as text and nothing more: no markup, no control characters. Lengths are kept."""
    shown = "–" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
    return Text(_CONTROLS.sub(" ", shown), style)


def marked(text: str, marks: Iterable[Sequence[int]]) -> Text:
    """On one line, with these character spans made to stand out."""
    shown = plain(text.replace("\n", " "))
    for start, end in marks:
        shown.stylize("bold underline", start, end)
    return shown


def sparkline(values: Iterable[float]) -> str:
    """Of values from 0 to 1."""
    return "".join(_BARS[min(int(value * len(_BARS)), len(_BARS) - 1)] for value in values)


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str | None = None,
    note: str | None = None,
) -> Table:
    """Numbers are set right, and None is a dash. Cells are made `plain` unless they are `Text`."""
    listed = list(rows)
    result = Table(
        title=title and plain(title, "bold"),
        title_justify="left",
        caption=note and plain(note, "dim"),
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for i, name in enumerate(columns):
        numeric = any(isinstance(row[i], int | float) for row in listed)
        one_word = all(" " not in str(row[i]) and len(str(row[i])) <= 24 for row in listed)
        result.add_column(
            plain(name), justify="right" if numeric else "left", no_wrap=one_word, overflow="fold"
        )
    for row in listed:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return result


def show(*parts: RenderableType) -> None:
    """Print for people, with a blank line after each part. Strings are made `plain`."""
    console = Console(width=None if sys.stdout.isatty() else WIDTH_WHEN_PIPED, highlight=False)
    for part in parts:
        console.print(plain(part) if isinstance(part, str) else part)
        console.line()


def print_json(rows: Iterable[object]) -> None:
    for row in rows:
        sys.stdout.buffer.write(encode(row) + b"\n")
    sys.stdout.buffer.flush()


def say(message: str) -> None:
    print(plain(message).plain, file=sys.stderr, flush=True)


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing elsewhere. Yields the function that advances it."""
    from rich import progress as bars

    columns = (bars.TextColumn(what), bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    with bars.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(what, total=total)
        yield lambda count: bar.advance(task, count)
