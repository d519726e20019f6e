"""Alerts as people read them."""

import time
from collections.abc import Callable, Iterable
from functools import lru_cache

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from agents.core.alerts import Alert, Evidence
from newsloom.cli.terminal import marked, plain, show
from newsloom.client import Client
from newsloom.queries.alerts import SourceStyle
from newsloom.wording import alert_remarks, counted

_COLOURS = {"story": "cyan", "novelty": "green", "polarization": "magenta"}


def show_alerts(client: Client, alerts: Iterable[Alert]) -> int:
    """Returns how many there were."""
    count = 0
    # Working out a source's style takes longer than printing an alert, so it is done once a minute.
    style_of = lru_cache(1000)(lambda source, minute: _style(client.source_style(source)))
    for count, alert in enumerate(alerts, 1):  # noqa: B007
        show(_alert(alert, lambda source: style_of(source, time.monotonic() // 60)))
    return count


def _style(style: SourceStyle | None) -> str:
    if not style:
        return ""
    articles = counted(style.measured, "article")
    return f"opinion style {style.opinion.mean:.2f} over {articles}{', uncertain' * style.uncertain}"


def _alert(alert: Alert, style_of: Callable[[str], str]) -> Group:
    about = f"  story {alert.story}" if alert.story else ""
    heading = Text.assemble(
        plain(alert.kind.upper(), f"bold {_COLOURS.get(alert.kind, 'yellow')}"),
        plain(f"  {alert.at}  score {alert.score:.2f}{about}", "dim"),
    )
    lines = []
    for i, evidence in enumerate(alert.evidence):
        lines.append(_quotation(evidence))
        if all(later.document != evidence.document for later in alert.evidence[i + 1 : i + 2]):
            source = evidence.document.source
            credit = (source, alert.kind in ("story", "novelty") and style_of(source), evidence.url)
            lines.append(plain("– " + " · ".join(part for part in credit if part), "dim"))
    if remarks := alert_remarks(alert):
        lines.append(plain(" · ".join(remarks), "yellow"))
    return Group(heading, plain(alert.title, "bold"), Padding(Group(*lines), (0, 0, 0, 2), expand=False))


def _quotation(evidence: Evidence) -> Text:
    text = marked(evidence.text, evidence.marks)
    return Text.assemble("“", text, "”", (f" [{evidence.style}]" if evidence.style else "", "dim"))
