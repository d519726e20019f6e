"""Posts a message to an http(s) endpoint, signed as the Standard Webhooks specification says."""

import base64
import hmac
from collections.abc import Iterator
from html import escape

import httpx

from newsloom.digest.blocks import Block
from newsloom.links import web_link
from newsloom.webhooks.config import Webhook
from newsloom.webhooks.failed import Fault
from newsloom.webhooks.messages import Message
from stream.codec import encode

TIMEOUT_SECONDS = 15
# These statuses mean that the message is at fault, and not the endpoint.
REFUSALS = (400, 413, 422)


class Poster:
    def __init__(self, hook: Webhook) -> None:
        self._hook = hook
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, headers={"user-agent": "newsloom"})

    def send(self, message: Message, now: float) -> Fault | None:
        body, headers = request(self._hook, message, int(now))
        try:
            with self._client.stream("POST", self._hook.url, content=body, headers=headers) as response:
                status, wait = response.status_code, response.headers.get("retry-after", "")
        except httpx.HTTPError as error:  # its message may hold the URL
            return Fault(f"could not be reached ({type(error).__name__})")
        if response.is_success:
            return None
        return Fault(f"answered {status}", status in REFUSALS, int(wait) if wait.isdecimal() else 0)

    def close(self) -> None:
        self._client.close()


def request(hook: Webhook, message: Message, now: int) -> tuple[bytes, dict[str, str]]:
    """The body and the headers."""
    event = {"type": message.type, "timestamp": message.timestamp, "data": message.data}
    body = encode(_slack(message.blocks) if hook.format == "slack" else event)
    headers = {"content-type": "application/json", "webhook-id": message.id, "webhook-timestamp": str(now)}
    if hook.secret:
        signature = hmac.digest(hook.key, f"{message.id}.{now}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
    return body, headers


def _slack(blocks: list[Block]) -> dict[str, object]:
    """The news goes in rich-text elements, which Slack reads for neither markup nor mentions."""
    parts = [
        {"type": "rich_text_quote" if block.kind == "p" else "rich_text_section", "elements": [*_runs(block)]}
        for block in blocks
    ]
    return {
        "text": escape(blocks[0].text, quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": [{"type": "rich_text", "elements": parts}],
    }


def _runs(block: Block) -> Iterator[dict[str, object]]:
    if block.text:
        yield {"type": "text", "text": block.text, "style": {"bold": block.kind.startswith("h")}}
    for credit in block.credits:
        yield {"type": "text", "text": " – "}
        link = web_link(credit.url)
        yield {"type": "text", "text": credit.source} | ({"type": "link", "url": link} if link else {})
