"""Decides whether a story has broken or drifted, and words the alert."""

from dataclasses import dataclass
from typing import Literal

from agents.chains.coherence import Bags, Likeness, coherence
from agents.chains.records import Measures
from agents.chains.tables import Article, Member
from agents.chains.timeline import shortened
from agents.core.alerts import Alert, Evidence
from agents.core.events import DocumentAdded
from agents.core.identity import iso_time, stable_id

GROUP = 3  # the articles that establish a subject, old or new
SOUND = 0.7  # the coherence that a story must have had for its loss to be news
SUBJECT_WORDS = 4
HEADLINE_CHARACTERS = 90


@dataclass(frozen=True)
class Turn:
    cause: Literal["break", "drift"]
    link: int
    strength: float  # for a drift, that between the story's origin and its latest articles
    before: list[tuple[Member, Article]]
    after: list[tuple[Member, Article]]


def broken_link(measures: Measures, earlier: Measures | None, place: int, limit: float) -> int | None:
    """The link into the article that has just joined the window at `place`, if that has cut a sound chain."""
    if earlier is None or len(earlier.links) + 1 < GROUP or earlier.coherence < SOUND or place == 0:
        return None
    link = measures.links[place - 1]
    return place - 1 if link.strength < limit and not link.repeat else None


def drift(origin: list[Article], latest: list[Article], limit: float) -> float | None:
    """The strength between two groups of articles, if each has a subject but it is not the same one."""
    likeness = Likeness.of(Bags.of([article.profile for article in (*origin, *latest)]))
    old, new = range(len(origin)), range(len(origin), len(origin) + len(latest))
    between = likeness.kinship(old, new)
    if between >= limit or any(coherence(likeness.among(group)).value < SOUND for group in (old, new)):
        return None
    return between


def alert_of(
    turn: Turn, event: DocumentAdded, members: list[tuple[Member, Article]], measures: Measures
) -> Alert:
    old, new = _subjects([a for _, a in turn.before], [a for _, a in turn.after])
    (first, _), (second, following) = ends = members[turn.link : turn.link + 2]
    story = shortened(event.story.title, HEADLINE_CHARACTERS)
    if turn.cause == "break":
        title = f"“{story}” breaks off at “{shortened(following.headline, HEADLINE_CHARACTERS)}”"
    else:
        title = f"“{story}” has drifted from {', '.join(old)} to {', '.join(new)}"
    link = measures.links[turn.link]
    cites = [member.ref for member, _ in (*turn.before, *turn.after)]
    return Alert(
        id=stable_id("coherence", event.story.id, event.document.ref.key),
        kind="coherence",
        at=iso_time(event.document.time),
        score=round(1 - turn.strength, 3),
        title=title,
        story=event.story.id,
        source=event.document.ref.source,
        evidence=[Evidence(text=a.headline, document=member.ref, url=a.url) for member, a in ends],
        cites=[*cites, event.story.title_from] if event.story.title_from else cites,
        detail={
            "cause": turn.cause,
            "link": {"from": first.ref, "to": second.ref, "strength": link.strength, "words": link.words},
            "was_about": old,
            "now_about": new,
            "coherence": measures.coherence,
            "minedge": measures.minedge,
            "dispersion": measures.dispersion,
        },
    )


def _subjects(before: list[Article], after: list[Article]) -> tuple[list[str], list[str]]:
    """The words that most set each group apart from the other."""
    bags = Bags.of([article.profile for article in (*before, *after)])
    lead = bags.weights[: len(before)].mean(axis=0) - bags.weights[len(before) :].mean(axis=0)
    return bags.heaviest(lead, SUBJECT_WORDS), bags.heaviest(-lead, SUBJECT_WORDS)
