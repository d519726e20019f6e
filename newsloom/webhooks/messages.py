"""What an endpoint is sent, signed as the Standard Webhooks specification says."""

import base64
import hmac
from collections.abc import Sequence

from agents.core.alerts import Alert, Evidence
from agents.core.identity import stable_id
from newsloom.links import web_link
from newsloom.webhooks.config import Webhook
from newsloom.wording import alert_remarks
from stream.codec import encode

SLACK_DIGEST_LINES = 20
SLACK_QUOTES = 4
SLACK_QUOTE_CHARACTERS = 600


def request(hook: Webhook, alerts: Sequence[Alert], now: int) -> tuple[bytes, dict[str, str]]:
    """The body and headers for one alert, or one digest. A retry has the same `webhook-id`."""
    message_id = webhook_id(hook, alerts)
    body = encode(_slack(hook, alerts) if hook.format == "slack" else _event(hook, alerts))
    headers = {"content-type": "application/json", "webhook-id": message_id, "webhook-timestamp": str(now)}
    if hook.secret:
        signature = hmac.digest(hook.key, f"{message_id}.{now}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
    return body, headers


def webhook_id(hook: Webhook, alerts: Sequence[Alert]) -> str:
    return stable_id(*(alert.id for alert in alerts)) if hook.digest else alerts[0].id


def _event(hook: Webhook, alerts: Sequence[Alert]) -> dict[str, object]:
    if hook.digest:
        return {"type": "digest", "timestamp": max(alert.at for alert in alerts), "data": {"alerts": alerts}}
    return {"type": f"alert.{alerts[0].kind}", "timestamp": alerts[0].at, "data": alerts[0]}


def _slack(hook: Webhook, alerts: Sequence[Alert]) -> dict[str, object]:
    """The news goes in plain-text elements, which Slack reads for neither markup nor mentions."""
    shown = sorted(alerts, key=lambda alert: -alert.score)[:SLACK_DIGEST_LINES]
    quotes = 1 if hook.digest else SLACK_QUOTES
    blocks = [
        {
            "type": "rich_text",
            "elements": [
                _heading(alert),
                *map(_quotation, alert.evidence[:quotes]),
            ],
        }
        for alert in shown
    ]
    if rest := len(alerts) - len(shown):
        blocks.append({"type": "context", "elements": [{"type": "plain_text", "text": f"And {rest} more."}]})
    notice = f"{len(alerts)} in this {hook.digest} digest" if hook.digest else alerts[0].title
    escaped = notice.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"text": escaped, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def _heading(alert: Alert) -> dict[str, object]:
    title = _text(f"{alert.kind.capitalize()}: {alert.title}", bold=True)
    remarks = " · ".join(alert_remarks(alert))
    return {"type": "rich_text_section", "elements": [title, _text(f"\n{remarks}")] if remarks else [title]}


def _quotation(evidence: Evidence) -> dict[str, object]:
    credit = _text(evidence.document.source)
    if link := web_link(evidence.url):
        credit |= {"type": "link", "url": link}
    return {"type": "rich_text_quote", "elements": [_text(evidence.text), _text(" – "), credit]}


def _text(words: str, *, bold: bool = False) -> dict[str, object]:
    cut = words if len(words) <= SLACK_QUOTE_CHARACTERS else words[:SLACK_QUOTE_CHARACTERS] + "…"
    return {"type": "text", "text": cut, "style": {"bold": bold}}
