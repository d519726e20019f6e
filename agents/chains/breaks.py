"""Decides whether a story has broken or drifted, and writes the alert."""

from dataclasses import dataclass
from typing import Literal

from agents.chains.coherence import Bags, Similarities, coherence
from agents.chains.records import Measures
from agents.chains.tables import Article, Member
from agents.chains.timeline import shortened
from agents.core.alerts import Alert, Evidence
from agents.core.events import DocumentAdded
from agents.core.identity import iso_time, stable_id

GROUP = 3  # how many articles it takes to establish a subject
COHERENT = 0.7  # only a story that had this coherence can be said to break or drift
SUBJECT_WORDS = 4
HEADLINE_CHARACTERS = 90


@dataclass(frozen=True)
class TopicChange:
    cause: Literal["break", "drift"]
    link: int
    strength: float  # of the link, or for a drift, between the story's origin and its latest articles
    before: list[tuple[Member, Article]]
    after: list[tuple[Member, Article]]


def broken_link(measures: Measures, earlier: Measures | None, place: int, limit: float) -> int | None:
    """The index of the link into the new article at `place`, if that link broke a coherent chain."""
    if earlier is None or len(earlier.links) + 1 < GROUP or earlier.coherence < COHERENT or place == 0:
        return None
    link = measures.links[place - 1]
    return place - 1 if link.strength < limit and not link.repeat else None


def drift(origin: list[Article], latest: list[Article], limit: float) -> float | None:
    """The link strength between two groups, if each is coherent but they are on different subjects."""
    similarities = Similarities.of(Bags.of([article.profile for article in (*origin, *latest)]))
    old, new = range(len(origin)), range(len(origin), len(origin) + len(latest))
    between = similarities.group_strength(old, new)
    if between >= limit or any(coherence(similarities.among(group)).value < COHERENT for group in (old, new)):
        return None
    return between


def alert_of(
    change: TopicChange, event: DocumentAdded, members: list[tuple[Member, Article]], measures: Measures
) -> Alert:
    old, new = _subjects([a for _, a in change.before], [a for _, a in change.after])
    (first, _), (second, following) = ends = members[change.link : change.link + 2]
    story = shortened(event.story.title, HEADLINE_CHARACTERS)
    if change.cause == "break":
        title = f"“{story}” breaks off at “{shortened(following.headline, HEADLINE_CHARACTERS)}”"
    else:
        title = f"“{story}” has drifted from {', '.join(old)} to {', '.join(new)}"
    link = measures.links[change.link]
    cites = [member.ref for member, _ in (*change.before, *change.after)]
    return Alert(
        id=stable_id("coherence", event.story.id, event.document.ref.key),
        kind="coherence",
        at=iso_time(event.document.time),
        score=round(1 - change.strength, 3),
        title=title,
        story=event.story.id,
        source=event.document.ref.source,
        evidence=[Evidence(text=a.headline, document=member.ref, url=a.url) for member, a in ends],
        cites=[*cites, event.story.title_from] if event.story.title_from else cites,
        detail={
            "cause": change.cause,
            "link": {"from": first.ref, "to": second.ref, "strength": link.strength, "words": link.words},
            "was_about": old,
            "now_about": new,
            "coherence": measures.coherence,
            "minedge": measures.minedge,
            "dispersion": measures.dispersion,
        },
    )


def _subjects(before: list[Article], after: list[Article]) -> tuple[list[str], list[str]]:
    """The words that best distinguish each group from the other."""
    bags = Bags.of([article.profile for article in (*before, *after)])
    lead = bags.weights[: len(before)].mean(axis=0) - bags.weights[len(before) :].mean(axis=0)
    return bags.heaviest(lead, SUBJECT_WORDS), bags.heaviest(-lead, SUBJECT_WORDS)
