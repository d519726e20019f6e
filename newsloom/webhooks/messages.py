"""What an endpoint is sent: alerts, a briefing or a report, both as data and as text for a reader."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from agents.core.alerts import Alert, Evidence
from agents.core.identity import DocRef, iso_time, stable_id
from newsloom.digest.blocks import Block
from newsloom.digest.briefing import Credit
from newsloom.digest.formats import blocks_of
from newsloom.report.html import as_html
from newsloom.report.results import CoverageReport
from newsloom.report.wording import percent, short_date, summary
from newsloom.webhooks.config import Webhook
from newsloom.wording import alert_remarks, counted

if TYPE_CHECKING:
    from newsloom.client import Client

DIGEST_LINES = 20
QUOTES = 4
QUOTE_CHARACTERS = 600


@dataclass(frozen=True)
class Message:
    id: str  # the same when it is sent again
    type: str
    timestamp: str
    data: object
    blocks: list[Block]  # the first is its subject
    page: str | None = None  # HTML that an email carries as an attachment


def alerts_message(hook: Webhook, alerts: Sequence[Alert]) -> Message:
    """One alert, or a digest, of which a reader sees those with the highest scores."""
    first = alerts[0]
    if not hook.digest:
        return Message(first.id, f"alert.{first.kind}", first.at, first, list(_told(first, QUOTES, True)))
    shown = sorted(alerts, key=lambda alert: -alert.score)[:DIGEST_LINES]
    blocks = [Block("h1", f"{counted(len(alerts), 'alert')} in this {hook.digest} digest")]
    blocks += (block for alert in shown for block in _told(alert, 1, False))
    if rest := len(alerts) - len(shown):
        blocks.append(Block("note", f"And {rest:,} more."))
    id, latest = stable_id(*(alert.id for alert in alerts)), max(alert.at for alert in alerts)
    return Message(id, "digest", latest, {"alerts": alerts}, blocks)


def scheduled_message(client: "Client", hook: Webhook, start: int, end: int | None) -> Message:
    """The briefing or report for the time between two scheduled times, or with no `end` until now."""
    zone, sent = hook.zone, end or int(time.time())
    id, timestamp = stable_id(hook.name, str(sent)), iso_time(sent)
    if hook.send == "briefing":
        briefing = client.digest(since=start, until=end, watch=hook.watch, timezone=zone.key, late=True)
        return Message(id, "briefing", timestamp, briefing, list(blocks_of(briefing)))
    since, until = (at and datetime.fromtimestamp(at, zone).date() for at in (start, end))
    report = client.report(list(hook.watches), since=since, until=until, timezone=zone.key)
    return Message(id, "report", timestamp, report, list(_outline(report)), as_html(report))


def sample_message(hook: Webhook, now: float) -> Message:
    """A fictional alert, with an id of its own so that a receiver does not drop it as a repeat."""
    text = "This is a test of newsloom's deliveries. No such event has happened."
    alert = Alert(
        id=stable_id("sample", hook.name, str(now)),
        kind="story",
        at=iso_time(now),
        score=1,
        title="A sample alert from newsloom",
        evidence=[Evidence(text=text, document=DocRef("newsloom", "sample"))],
        detail={"sample": True},
    )
    return alerts_message(hook, [alert])


def _told(alert: Alert, quotes: int, alone: bool) -> Iterator[Block]:
    yield Block("h1" if alone else "h3", f"{alert.kind.capitalize()}: {alert.title}")
    if remarks := alert_remarks(alert):
        yield Block("credit", " · ".join(remarks))
    for evidence in alert.evidence[:quotes]:
        cut = "…" if evidence.text[QUOTE_CHARACTERS:] else ""
        yield Block("p", evidence.text[:QUOTE_CHARACTERS] + cut)
        yield Block("credit", "", (Credit(evidence.document.source, evidence.url),))


def _outline(report: CoverageReport) -> Iterator[Block]:
    """Mail programs drop the report page's charts and layout, so the message itself has only the gist."""
    yield Block("h1", f"{report.title}, {report.period}")
    for each in report.watches:
        yield Block("h2", each.watch)
        yield Block("p", " ".join([summary(each), *each.notes]))
        if report.watches[1:]:
            yield Block("p", f"Share of voice: {percent(each.current.share_of_voice)}.")
        for development in each.developments:
            yield Block("h4", development.title)
            yield Block(
                "credit",
                short_date(development.date),
                (Credit(development.document.source, development.url),),
            )
