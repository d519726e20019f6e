"""The disputes in `story`."""

from rich.console import RenderableType
from rich.text import Text

from agents.disputes.queries import ClaimReport, Dispute
from newsloom.cli.terminal import marked, plain, table
from newsloom.queries.stories import StoryDetails
from newsloom.wording import minute


def story_sections(story: StoryDetails) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    disputes = [(*_sides(d), _said(d.settled_by) if d.settled_by else "No") for d in story.disputes]
    corrections = [_sides(correction) for correction in story.publisher_corrections]
    tables = (
        (("Claim", "Against it", "Settled later"), disputes, "Disputes"),
        (("First", "Then"), corrections, "Publishers that corrected themselves"),
    )
    return [table(columns, rows, title) for columns, rows, title in tables if rows]


def _sides(dispute: Dispute) -> list[Text]:
    return [_said(*claim.reports) for claim in dispute.claims]


def _said(first: ClaimReport, *others: ClaimReport) -> Text:
    carriers = "; ".join(f"{report.document.source}, {minute(report.at)}" for report in (first, *others))
    speaker = plain(f"{first.speaker}: " if first.speaker else "", "bold")
    return Text.assemble(speaker, marked(first.text, first.marks), plain(f" ({carriers})", "dim"))
