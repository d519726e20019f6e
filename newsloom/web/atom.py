"""Alerts as an Atom feed."""

import time
from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode
from xml.etree.ElementTree import Element, SubElement, tostring

from agents.core.identity import iso_time, stable_id
from newsloom.graph_files import NOT_XML
from newsloom.links import web_link
from newsloom.queries.alerts import ListedAlert
from newsloom.wording import alert_remarks

MEDIA_TYPE = "application/atom+xml"


def feed(alerts: Sequence[ListedAlert], url: str, dashboard: str) -> bytes:
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = max((alert.arrived for alert in alerts), default=iso_time(time.time()))
    _add(root, id=f"urn:newsloom:feed:{stable_id(url)}", title="newsloom alerts", updated=updated)
    _add(SubElement(root, "author"), name="newsloom")
    SubElement(root, "link", rel="self", href=url)
    SubElement(root, "link", href=dashboard)
    for alert in alerts:
        entry = SubElement(root, "entry")
        _add(entry, id=f"urn:newsloom:alert:{alert.id}", title=alert.title)
        _add(entry, published=alert.at, updated=alert.arrived)
        SubElement(entry, "category", term=alert.kind)
        place = f"story?{urlencode({'id': alert.story})}" if alert.story else f"alerts?kind={alert.kind}"
        SubElement(entry, "link", href=f"{dashboard}#/{place}")
        SubElement(entry, "content", type="html").text = _content(alert)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = NOT_XML.sub(" ", text)


def _content(alert: ListedAlert) -> str:
    parts = []
    for evidence in alert.evidence:
        credit = escape(evidence.document.source)
        if url := web_link(evidence.url):
            credit = f'<a href="{escape(url)}">{credit}</a>'
        parts.append(f"<blockquote>{escape(evidence.text)} – {credit}</blockquote>")
    if remarks := alert_remarks(alert):
        parts.append(f"<p>{escape(' · '.join(remarks))}</p>")
    if style := alert.kind in ("story", "novelty") and alert.source_style:
        parts.append(
            f"<p>{escape(alert.source or '')}: opinion {style.opinion.mean:.2f}, articles measured "
            f"{style.measured:,}{', uncertain' * style.uncertain}. {style.note}</p>"
        )
    return NOT_XML.sub(" ", "".join(parts))
