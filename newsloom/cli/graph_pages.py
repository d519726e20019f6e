"""Renders the results of the graph's queries for a terminal."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from agents.polarization import results
from agents.polarization.tables import NAMED_AS_DIVISIVE
from newsloom.cli.terminal import plain, table

Shown = Annotated[int, typer.Option(min=1, help="How many to show.")]
MEMBERS_SHOWN = 10
TOPICS_SHOWN = 4
WEEKS_SHOWN = 12
BAR_WIDTH = 20


def overview(graph: results.GraphOverview) -> Iterator[RenderableType]:
    if not graph.edges:
        yield f"{graph.entities:,} entities, and no edges yet: an edge takes several publishers."
        return
    yield f"{graph.entities:,} entities and {graph.edges:,} edges, as of {str(graph.as_of)[:10]}."
    if graph.fellowships:
        yield _fellowships(graph.fellowships)
    if not graph.dipoles:
        yield "No two fellowships form a dipole."
        return
    rows = [
        (i, *d.names, d.negative_share, _balance(d), _dividing(d)) for i, d in enumerate(graph.dipoles, 1)
    ]
    note = "≥ marks a lower bound. `newsloom graph dipole N` shows stances and quotes."
    yield table(["N", "Side A", "Side B", "Negative", "Balance", "Divided over"], rows, "Dipoles", note)


def dipole(found: results.Dipole, limit: Shown = 10) -> Iterator[RenderableType]:
    a, b = found.names
    yield plain(f"A: {a}\nB: {b}", "bold")
    negative = f"{found.negative_share:.0%} of the {found.across} edges across are negative"
    yield f"{negative}; the balance is {_balance(found)}."
    if not (topics := found.topics[:limit]):
        yield "There is no topic on which both sides have taken a stance."
        return
    rows = [(t.label, t.kind, t.polarization, t.mu, t.confidence, *t.stances) for t in topics]
    yield table(["Topic", "Kind", "Polarization", "μ", "Confidence", "Stance A", "Stance B"], rows)
    for divided in topics:
        if divided.polarization >= NAMED_AS_DIVISIVE or divided is topics[0]:
            sides = zip("AB", divided.quotes, strict=True)
            lines = [plain(f"  {side}: {_quoted(quotes[0])}") for side, quotes in sides if quotes]
            yield Text("\n").join([plain(divided.label, "bold"), *lines])


def entities(rows: list[results.Entity]) -> RenderableType:
    listed = [(row.name, row.type, row.mentions, row.id) for row in rows]
    return table(["Name", "Type", "Mentions", "Id"], listed) if rows else "No entity was found."


def entity(found: results.EntityDetails) -> Iterator[RenderableType]:
    camp = f"In the fellowship of {found.fellowship.name}." if found.fellowship else "In no fellowship."
    about = f" ({found.type or 'entity'}, {found.mentions:,} mentions). {camp}"
    yield plain(found.name, "bold") + plain(about, "not bold")
    for title, others in (
        ("Allies", found.allies),
        ("Opponents", found.opponents),
        ("Both for and against", found.mixed),
        ("Membership and staff", found.memberships),
        ("Only listed together", found.listed),
    ):
        if others:
            rows = [(o.name, o.weight, o.observations, o.voices) for o in others]
            yield table(["Name", "Weight", "Sentences", "Publishers"], rows, title)
    if found.stances:
        stances = [(s.label, s.stance, s.observations) for s in found.stances]
        yield table(["Topic", "Stance", "Observations"], stances, "Stances")


def edge(found: results.EdgeDetails) -> Iterator[RenderableType]:
    state = f"{found.relation}, weight {found.weight:+.2f}" if found.relation else found.status
    yield plain(f"{' and '.join(found.names)}: {state}", "bold")
    if found.voices:
        yield f"Sentences: {found.observations:,}. Publishers: {found.voices}."
    if any(way.observations for way in found.directions):
        ways = [
            (way.holder, way.target, way.attitude, way.observations, way.voices) for way in found.directions
        ]
        yield table(["Holder", "Towards", "Attitude", "Sentences", "Publishers"], ways)
    if found.examples:
        rows = [(e.at[:10], e.holder or "(named together)", e.score, _quoted(e)) for e in found.examples]
        yield table(["Date", "Holder", "Score", "Sentence"], rows)
    if found.history:
        weeks = [(week.week, week.positive, week.negative) for week in found.history[-WEEKS_SHOWN:]]
        yield table(["Week of", "For", "Against"], weeks, "Sentences by week")


def topic(found: results.Topic) -> Iterator[RenderableType]:
    yield plain(found.label, "bold") + plain(f" ({', '.join(found.phrases)})", "not bold")
    if not found.dipoles:
        yield "No dipole has had both its sides take a stance on it."
    for divided in found.dipoles:
        rows = [
            (p.at[:10], p.mu, p.polarization, "█" * round(p.polarization * BAR_WIDTH))
            for p in divided.history
        ]
        yield _sides(divided.names)
        yield table(["Date", "μ", "Polarization", ""], rows)


def history(
    found: results.DipoleDays,
    days: Annotated[int, typer.Option(min=1, help="Show this many of the latest. --json gives all.")] = 90,
) -> Iterator[RenderableType]:
    yield plain(_sides(found.names), "bold")
    rows = [(d.day, d.strength, d.negative_share, ", ".join(d.topics[:TOPICS_SHOWN])) for d in found.days]
    note = f"The latest {days} of {len(rows):,} days: see --days." if len(rows) > days else None
    yield table(["Day", "Strength", "Negative", "Divided over"], rows[-days:], note=note)


def changes(found: results.GraphChanges) -> Iterator[RenderableType]:
    def relation(edge: results.Edge | None) -> str | None:
        return f"{edge.relation} {edge.weight:+.2f}" if edge else None

    if not (found.turned or found.appeared or found.faded or found.moved or found.dipoles):
        yield "Nothing changed between those days."
        return
    yield f"From {str(found.since)[:10]} to {str(found.until)[:10]}."
    for title, edges in (("Turned", found.turned), ("New edges", found.appeared), ("Faded", found.faded)):
        if edges:
            rows = [(" and ".join(e.names), relation(e.before), relation(e.after)) for e in edges]
            yield table(["Between", "Before", "After"], rows, title)
    if found.moved:
        moves = [(move.name, move.before.name, move.after.name) for move in found.moved]
        yield table(["Name", "From", "To"], moves, "In another fellowship")
    if found.dipoles:
        opposed = [
            (_sides(d.names), d.before, d.after, ", ".join(d.new_topics), ", ".join(d.former_topics))
            for d in found.dipoles
        ]
        yield table(["Sides", "Strength before", "After", "New topics", "Former topics"], opposed, "Dipoles")


def story(camps: results.StoryCamps, limit: int) -> list[RenderableType]:
    parts: list[RenderableType] = []
    if camps.fellowships:
        parts.append(_fellowships(sorted(camps.fellowships, key=lambda f: -len(f.members))[:limit]))
    if camps.dipoles:
        opposed = [(*d.names, d.negative_share, _balance(d)) for d in camps.dipoles[:limit]]
        parts.append(table(["Side A", "Side B", "Negative", "Balance"], opposed, "Dipoles"))
    if edges := [e for e in camps.edges if e.examples][:limit]:
        rows = [(" and ".join(e.names), e.relation, e.weight, _quoted(e.examples[0])) for e in edges]
        parts.append(table(["Between", "Relation", "Weight", "For example"], rows, "Relations"))
    return parts


def source_topics(rows: list[results.SourceTopic]) -> RenderableType:
    if not rows:
        return "There is no topic on which both groups have reported a stance."
    listed = [(r.label, r.difference, r.mu, r.confidence, *r.stances) for r in rows]
    return table(["Topic", "Difference", "μ", "Confidence", "Stance in A", "Stance in B"], listed)


def _fellowships(camps: list[results.Fellowship]) -> RenderableType:
    rows = [(camp.name, len(camp.members), ", ".join(camp.names[:MEMBERS_SHOWN])) for camp in camps]
    return table(["Fellowship", "Size", "Leading members"], rows, "Fellowships")


def _sides(names: list[str | None]) -> str:
    return " against ".join(name or "a former fellowship" for name in names)


def _balance(found: results.StoryDipole) -> str:
    return f"{'' if found.exact else '≥'}{int(found.balance * 100 + 1e-6) / 100:.2f}"


def _dividing(found: results.Dipole) -> str | None:
    labels = [topic.label for topic in found.topics if topic.polarization >= NAMED_AS_DIVISIVE]
    return ", ".join(labels[:TOPICS_SHOWN]) or None


def _quoted(example: results.Quote) -> str:
    return f"{' '.join(example.text.split())} ({example.document.source})"
