"""Alerts, and the evidence that they quote."""

from typing import Any, Literal

from msgspec import Struct, field

from agents.core.identity import DocRef, TweetIds


class Evidence(Struct, kw_only=True, omit_defaults=True):
    text: str
    document: DocRef
    url: str | None = None
    marks: list[tuple[int, int]] = field(default_factory=list)  # character spans of `text` to highlight
    style: Literal["fact", "opinion"] | None = None  # how it is written, not whether it is true


class Alert(Struct, kw_only=True):
    id: str  # a `stable_id` of what caused it
    kind: str  # one of its analysis's `alert_kinds`
    at: str  # event time
    score: float
    title: str
    story: str | None = None
    watch: str | None = None  # the first of `watches`
    watches: list[str] = field(default_factory=list)  # those whose subscribers get it
    development: str | None = None
    source: str | None = None  # whose article raised it, or whom it is about
    entities: list[str] = field(default_factory=list)  # names of those it is about, for mutes
    evidence: list[Evidence] = field(default_factory=list)
    # Other documents whose words are in `title` or `detail`. Forgetting any of them removes the alert.
    cites: list[DocRef] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)


class Audience(Struct, omit_defaults=True):
    """Subscribers: those of the general feed, and those of some stories and watches."""

    feed: bool = False
    stories: list[str] = field(default_factory=list)
    watches: list[str] = field(default_factory=list)


class AudiencesMerged(Struct, tag="AudiencesMerged"):
    """The subscribers of `story` now follow `into`.

    The agent that alerts on developments sends it, so that it keeps its place among those alerts.
    """

    story: str
    into: str


class Gist(Struct):
    """What an alert says, as fingerprints. Of alerts with much the same gist, a subscriber gets only one."""

    subject: int  # only gists with one subject are compared
    words: list[int]
    time: int


class AlertRaised(Struct, tag="Raised"):
    """An alert on its way to the alerts agent, which stores and publishes it unless it is muted."""

    alert: Alert
    tweets: dict[str, TweetIds] | None = field(default=None, name="posts")  # those it quotes, by key
    # With this, the alert goes only to subscribers who have not yet had its development, and not to these.
    once_besides: Audience | None = None
    gist: Gist | None = None
