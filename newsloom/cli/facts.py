"""The current facts in `story`."""

from rich.console import RenderableType

from newsloom.cli.terminal import marked, plain, table
from newsloom.queries.stories import StoryDetails
from newsloom.wording import minute

SHOWN_CHANGES = 5


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    rows = []
    for fact in story.facts:
        earlier = " → ".join(report.shown for report in fact.history[:-1][-SHOWN_CHANGES:])
        said = marked(fact.text, fact.marks) + plain(f" ({fact.document.source}, {minute(fact.at)})", "dim")
        rows.append((fact.label, plain(fact.shown, "bold"), earlier, said))
    return [table(("Fact", "Now", "Earlier", "Reported"), rows, "Current facts")] if rows else []
