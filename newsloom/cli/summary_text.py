"""A running summary and its changes, as people read them."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agents.novelty.queries import Changes, Quotation, RemovedLine
from newsloom.cli.terminal import marked, plain
from newsloom.queries.stories import StoryDetails
from newsloom.queries.watches import WatchDetails
from newsloom.wording import language_remark


def summary_sections(row: StoryDetails | WatchDetails) -> list[RenderableType]:
    """For a story or a watch: `summary`, and `since` if it has that."""
    sections = [_since(row.since)] if row.since else []
    if row.summary:
        lines = [(f"{n}.", _sentence(line)) for n, line in enumerate(row.summary, 1)]
        sections.append(_listing("Summary", lines))
    return sections


def _since(changes: Changes) -> RenderableType:
    lines = [("•", _sentence(line)) for line in changes.news]
    told = {line.text for line in changes.news}
    lines += [("+", _moved(line, "Joined")) for line in changes.added if line.text not in told]
    lines += [("−", _moved(line, "Left")) for line in changes.removed]
    if not changes.complete:
        lines.insert(
            0, ("", plain("Only the latest updates are kept, and they do not reach that far.", "dim"))
        )
    return _listing(f"Since {changes.since}", lines or [("", plain("Nothing new."))])


def _sentence(line: Quotation) -> Text:
    text = marked(line.text, getattr(line, "marks", ()))
    others = line.sources - 1
    credit = (
        line.document.source + (f" and {others} more" if others else ""),
        line.at[:16].replace("T", " "),
        "opinion" if line.style == "opinion" else None,
        language_remark(line.lang),
    )
    return Text.assemble(text, plain(f" ({', '.join(filter(None, credit))})", "dim"))


def _moved(line: RemovedLine, verb: str) -> Text:
    return Text.assemble(
        plain(line.text.replace("\n", " ")), plain(f" ({verb} the summary: {line.reason})", "dim")
    )


def _listing(title: str, lines: list[tuple[str, Text]]) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(*line)
    return Group(plain(title, "bold"), grid)
