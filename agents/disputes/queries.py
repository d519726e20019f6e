"""Disputes, corrections and updates, as users read them."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Struct

from agents.core.conflicts import (
    DENIAL_CONFLICTS,
    FIGURE_CONFLICTS,
    SENTENCE_CONFLICTS,
    Case,
    Conflict,
    Statement,
)
from agents.core.identity import DocRef, iso_time
from agents.core.query import Arg, build
from agents.core.state import State, StoryId


class ClaimReport(Struct):
    """A sentence that carries a claim."""

    text: str
    speaker: str | None  # whom it cites; None if it is the publisher's own word, or cites a pronoun
    marks: list[tuple[int, int]]  # where `text` gives a disputed figure
    document: DocRef
    url: str | None
    at: str


class DisputedClaim(ClaimReport):
    """Its own fields are those of its first report."""

    reports: list[ClaimReport]  # one for each publisher that carries it, oldest first


class Dispute(Struct):
    case: Case
    at: str  # when both claims had been published
    about: str | None  # the kind of figure, if they give one differently
    score: float  # how surely the claims conflict, not which is right
    claims: list[DisputedClaim]  # always two
    settled: bool
    settled_by: ClaimReport | None


def disputes(
    state: State,
    story: StoryId,
    *,
    case: Annotated[Case, Arg("Disputes, publishers' corrections of themselves, or updates.")] = "dispute",
) -> list[Dispute]:
    """List the claims of a story that conflict, the latest first, with who says each."""
    story = state.story(story).id
    return story_disputes(state, [story], case)[story]


def story_disputes(state: State, stories: list[str], case: Case = "dispute") -> dict[str, list[Dispute]]:
    tables = [state.view.many(t, stories) for t in (FIGURE_CONFLICTS, DENIAL_CONFLICTS, SENTENCE_CONFLICTS)]
    return {id: _listed(c for rows in tables for c in rows.get(id, ()) if c.case == case) for id in stories}


def _listed(conflicts: Iterable[Conflict]) -> list[Dispute]:
    found = (
        build(
            Dispute,
            conflict,
            at=iso_time(max(side[0].time for side in conflict.sides)),
            score=round(conflict.score, 4),
            claims=[
                build(DisputedClaim, _report(side[0]), reports=[*map(_report, side)])
                for side in conflict.sides
            ],
            settled=conflict.settled_by is not None,
            settled_by=conflict.settled_by and _report(conflict.settled_by),
        )
        for conflict in conflicts
    )
    return sorted(found, key=lambda dispute: dispute.at, reverse=True)


def _report(said: Statement) -> ClaimReport:
    return build(ClaimReport, said, at=iso_time(said.time))
