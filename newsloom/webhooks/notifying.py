"""Sends a message by email or to a chat service, through Apprise."""

import logging
import re

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode
from apprise.attachment.memory import AttachMemory

from newsloom.digest.blocks import Block, write_html, write_markdown, write_text
from newsloom.digest.briefing import Credit
from newsloom.webhooks.config import Webhook
from newsloom.webhooks.failed import Fault
from newsloom.webhooks.messages import Message
from newsloom.webhooks.posting import REFUSALS

SUBJECT_CHARACTERS = 200
# Apprise escapes text for most services. These show Markdown in what Apprise sends them as plain text.
_SHOW_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Zulip")
# Apprise gives the status of an HTTP or SMTP server's answer only in its log.
_STATUS = re.compile(r"\berror=(\d{3})\b|Exception: \((\d{3}),|was refused: (\d{3})|\{'[^']*': \((\d{3}),")
_SMTP_REFUSALS, _SMTP_BAD_LOGIN = (552, 554), 535
# That log quotes messages and tokens, so none of it may reach ours.
_APPRISE_LOG = logging.getLogger("apprise")
_APPRISE_LOG.propagate = False
_APPRISE_LOG.setLevel(logging.DEBUG)


class Notifier:
    def __init__(self, hook: Webhook) -> None:
        self._service = _service_of(hook.url)

    def send(self, message: Message, now: float) -> Fault | None:
        service, apprise, attached = self._service, Apprise(), None
        if service is None:
            return Fault("has a `url` that Apprise cannot use")
        apprise.add(service)
        if _is_email(service):
            title, form = message.blocks[0].text[:SUBJECT_CHARACTERS], NotifyFormat.HTML
            body = write_html(message.blocks)
            attached = message.page and AttachMemory(message.page, f"{message.type}.html", "text/html")
        else:
            # Services do not agree on how a title is escaped, so the news goes only in the body.
            title, form, blocks = "", NotifyFormat.TEXT, [*map(_without_mentions, message.blocks)]
            body = (
                write_markdown(blocks) if service.service_name in _SHOW_MARKDOWN else write_text(blocks, None)
            )
        with apprise.notify(
            body, title, body_format=form, attach=attached, log_level=logging.DEBUG
        ) as result:
            if result:
                return None
            found = _STATUS.search("\n".join(entry.message for entry in result.logs()))
        if not found:
            return Fault("could not be reached")
        status = int("".join(found.groups("")))
        advice = ", which means a wrong user name or password" if status == _SMTP_BAD_LOGIN else ""
        return Fault(f"answered {status}{advice}", status in (*REFUSALS, *_SMTP_REFUSALS))

    def close(self) -> None:
        """Apprise keeps no connection open."""


def _service_of(url: str) -> NotifyBase | None:
    asset = AppriseAsset(app_id="newsloom", app_desc="newsloom", http_redirects=False, interpret_emojis=False)
    asset.image_url_mask = asset.image_url_logo = asset.app_url = ""  # they are Apprise's own, on the web
    service = Apprise.instantiate(url, asset=asset)
    if not isinstance(service, NotifyBase):
        return None
    if service.overflow_mode == OverflowMode.UPSTREAM and not _is_email(service):
        service.overflow_mode = OverflowMode.SPLIT  # or the service would refuse a long briefing
    return service


def _is_email(service: NotifyBase) -> bool:
    """Only mail services both prefer HTML and have a subject."""
    return bool(service.resolve_format() == NotifyFormat.HTML and service.title_maxlen)


def _without_mentions(block: Block) -> Block:
    """An invisible character after each @ stops a chat service from notifying whoever has that name."""

    def inert(text: str) -> str:
        return text.replace("@", "@\N{ZERO WIDTH SPACE}")

    credits = (Credit(inert(c.source), c.url and c.url.replace("@", "%40")) for c in block.credits)
    return Block(block.kind, inert(block.text), tuple(credits))
