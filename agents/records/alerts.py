"""What users are told."""

from typing import Any, Literal

from msgspec import Struct, field

from agents.records.identity import DocRef, Posted

AlertKind = Literal["story", "novelty", "coherence", "credibility", "polarization", "opinion", "depth"]


class Evidence(Struct, kw_only=True, omit_defaults=True):
    text: str
    document: DocRef
    url: str | None = None
    marks: list[tuple[int, int]] = field(default_factory=list)  # character spans of `text` to highlight
    style: Literal["fact", "opinion"] | None = None  # how it is written, not whether it is true


class Alert(Struct, kw_only=True):
    id: str  # a `stable_id` of what caused it
    kind: AlertKind
    at: str  # event time
    score: float
    title: str
    story: str | None = None
    watch: str | None = None
    source: str | None = None  # whose article raised it, or whom it is about
    entities: list[str] = field(default_factory=list)  # names of those it is about, for mutes
    evidence: list[Evidence] = field(default_factory=list)
    # Other documents whose words are in `title` or `detail`. Forgetting any of them removes the alert.
    cites: list[DocRef] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)


class Raised(Struct, tag=True):
    """An alert on its way to the alerts agent, which stores and publishes it unless it is muted."""

    alert: Alert
    posts: dict[str, Posted] | None = None  # the tweets among its documents, by key
