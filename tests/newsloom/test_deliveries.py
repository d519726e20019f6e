"""Email, chat services and schedules, against servers on loopback."""

import socket
import time
from dataclasses import replace
from datetime import datetime

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from agents.core.alerts import Alert, Evidence
from agents.core.identity import DocRef
from newsloom import Client, Error
from newsloom.report.html import as_html
from newsloom.webhooks.config import Webhook
from newsloom.webhooks.delivery import AlertSender
from newsloom.webhooks.messages import alerts_message
from newsloom.webhooks.schedule import last_due
from newsloom.webhooks.scheduled import BACKLOG_SECONDS, ScheduledSender
from newsloom.webhooks.sender import channel_of
from tests.mailbox import Mailbox
from tests.receiver import SECRET, Receiver
from tests.support import START, EmbeddedService, article, sample
from tests.web import raise_alerts, serving

HOSTILE = (
    "@everyone <!channel> <b>x</b> **bold** [click](https://a.example) ~town-square\r\nBcc: spy@a.example"
)
DAY = 86_400


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Apprise knows the real services' addresses, and no test may reach one."""
    real = socket.getaddrinfo

    def look_up(host, *arguments, **options):
        assert host == "127.0.0.1"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)


@pytest.fixture
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def send(url, text=HOSTILE, copies=1):
    evidence = [Evidence(text=text, document=DocRef(text, "1"), url="https://news.example/@desk/a_b")]
    alert = Alert(id="1", kind="story", at="2024-05-01T00:00:00Z", score=1, title=text, evidence=evidence)
    hook = Webhook(name="a", url=url, digest="daily" if copies > 1 else None)
    assert channel_of(hook).send(alerts_message(hook, [alert] * copies), 0) is None


def page_of(mail):
    return LexborHTMLParser(mail.get_body("html").get_content())


def client_with(service, *hooks):
    return Client(replace(service.settings, webhooks=hooks), engine=service.engine)


def test_news_in_an_email_makes_no_header_or_markup(mailbox):
    send(mailbox.url, f"Çağrı {HOSTILE}")
    [mail] = mailbox.received
    assert mail["subject"] == f"Story: Çağrı {' '.join(HOSTILE.split())}"
    assert (mail["bcc"], mailbox.recipients) == (None, {"me@desk.example"})
    page = page_of(mail)
    assert not page.css("b")
    assert [link.attrs["href"] for link in page.css("a")] == ["https://news.example/@desk/a_b"]
    assert "<b>x</b> **bold**" in page.css_first("p").text()


@pytest.mark.parametrize(
    ("url", "address", "field"),
    [
        ("mmost://{host}/token", None, "text"),
        ("rocket://token/secret@{host}?mode=webhook", None, "text"),
        ("discord://123456789012345678/" + "a" * 60, "discord.NotifyDiscord.notify_url", "content"),
    ],
)
def test_news_in_a_markdown_chat_makes_no_markup_or_mention(receiver, monkeypatch, url, address, field):
    if address:
        monkeypatch.setattr(f"apprise.plugins.{address}", receiver.url)
    send(url.format(host=receiver.url.split("/")[2]))
    page = LexborHTMLParser(MarkdownIt().render("\n".join(body[field] for _, body in receiver.received)))
    assert not page.css("b, strong, a[href='https://a.example']")
    assert "<b>x</b> **bold** [click](https://a.example)" in " ".join(page.text().split())
    assert "@everyone" not in page.text()


def test_news_in_slack_and_telegram_makes_no_markup_or_mention(receiver, monkeypatch):
    monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", receiver.url)
    monkeypatch.setattr("apprise.plugins.telegram.NotifyTelegram.notify_url", receiver.url)
    receiver.body = b"ok"
    send("slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ")
    send("tgram://123456789:abcdefg_hijklmnop/100")
    (_, slack), (_, telegram) = receiver.received
    assert slack["mrkdwn"] is False
    for text in (slack["attachments"][0]["text"], telegram["text"]):
        assert "&lt;!channel&gt; &lt;b&gt;x" in text
        assert "<" not in text
        assert "@everyone" not in text


def test_a_long_digest_is_split_to_fit_a_chat_service(receiver):
    send(f"mmost://{receiver.url.split('/')[2]}/token", "The ferry is late. " * 20, copies=20)
    parts = [body["text"] for _, body in receiver.received]
    assert 0 < max(map(len, parts)) <= 4000 < sum(map(len, parts))
    assert "".join(parts).count("ferry") == 20 * 20 * 3


def test_email_is_filtered_retried_and_set_aside_as_webhooks_are(mailbox):
    service, hook = EmbeddedService(), Webhook(name="a", url=mailbox.url, min_score=0.5)
    raise_alerts(service.engine, [1, 2])
    raise_alerts(service.engine, [3], score=0.1)
    sender, client = AlertSender(service.engine, hook), client_with(service, hook)
    mailbox.reply = "451 Try later"
    assert all(sender.step(time.time()) for _ in range(4))
    assert (client.webhooks()[0].last_error, client.failed_deliveries()) == ("answered 451", [])
    mailbox.reply = "554 This looks like spam"
    sender.step(time.time())
    mailbox.reply = "250 OK"
    assert client.resend_deliveries() == 1
    while not AlertSender(service.engine, hook).step(time.time()):
        pass
    assert [mail["subject"] for mail in mailbox.received] == ["Story: Alert 1", "Story: Alert 2"]


@pytest.mark.parametrize(
    ("keys", "now", "period"),
    [
        ({}, "2024-03-31T07:30+02:00", ("2024-03-30T07:30+01:00", "2024-03-31T07:30+02:00")),
        ({}, "2024-03-31T07:29+02:00", ("2024-03-29T07:30+01:00", "2024-03-30T07:30+01:00")),
        ({"at": "02:30"}, "2024-03-31T12:00+02:00", ("2024-03-30T02:30+01:00", "2024-03-31T03:30+02:00")),
        ({"at": "02:30"}, "2024-10-27T02:45+01:00", ("2024-10-26T02:30+02:00", "2024-10-27T02:30+02:00")),
        ({"days": ("mon", "fri")}, "2024-05-07T00:00Z", ("2024-05-03T07:30+02:00", "2024-05-06T07:30+02:00")),
        ({"days": (1,)}, "2024-03-15T00:00Z", ("2024-02-01T07:30+01:00", "2024-03-01T07:30+01:00")),
    ],
)
def test_a_schedule_keeps_the_local_hour_once_a_day_when_the_clocks_change(keys, now, period):
    hook = Webhook(
        name="a", url="mailto://a.example", send="briefing", timezone="Europe/Paris", **{"at": "07:30"} | keys
    )
    now, *period = (datetime.fromisoformat(moment).timestamp() for moment in (now, *period))
    assert [last_due(hook, last_due(hook, now) - 1), last_due(hook, now)] == period


def test_briefings_leave_no_gap_after_an_outage_or_for_news_that_comes_late(receiver, monkeypatch):
    monkeypatch.setattr("tests.receiver.Webhook.verify", lambda *_: None)  # it would refuse the old date
    hook = Webhook(name="a", url=receiver.url, secret=SECRET, send="briefing", at="10:00", timezone="UTC")
    service, due = EmbeddedService(), START + 2 * 3600

    def step(now, *records):
        monkeypatch.setattr(time, "time", lambda: now)
        return ScheduledSender(service.send(*records).client, hook).step(now)

    ferry = "Ferry sinks off Port Ellery"
    step(START, article("1", "A ferry sank off Port Ellery on Wednesday, officials said.", title=ferry))
    step(due - 1)
    assert receiver.attempts == 0
    step(due)
    step(due + BACKLOG_SECONDS)
    fire = "Fire destroys the Marlow paper mill"
    step(due + 600, article("2", "A fire destroyed the Marlow paper mill on Wednesday.", title=fire, hours=1))
    receiver.status = 503
    assert step(due + DAY) > 0
    receiver.status = 200
    step(due + 2 * DAY)
    first, second = (body["data"] for _, body in receiver.received)
    assert [[item["title"] for item in sent["stories"]] for sent in (first, second)] == [[ferry], [fire]]
    assert (first["until"], second["since"]) == ("2024-05-01T10:00:00Z",) * 2
    assert second["until"] == "2024-05-03T10:00:00Z"


def test_a_report_covers_whole_days_and_comes_with_its_page(mailbox):
    service = EmbeddedService({"kind": "watch", "id": "port", "query": "port"}, *sample()[:12])
    keys = {"send": "report", "at": "08:00", "days": ("wed",), "timezone": "UTC"}
    for name, watch in {"weekly": "port", "wrong": "gone"}.items():
        sender = ScheduledSender(
            service.client, Webhook(name=name, url=mailbox.url, watches=(watch,), **keys)
        )
        sender.step(START)
        sender.step(START + 7 * DAY)
    [mail], expected = (
        mailbox.received,
        service.client.report(["port"], since="2024-05-01", until="2024-05-08"),
    )
    assert mail["subject"] == f"Coverage report: port, {expected.period}"
    assert expected.watches[0].developments[0].title in page_of(mail).text()
    [page] = mail.iter_attachments()
    assert (page.get_filename(), page.get_payload(decode=True).decode()) == ("report.html", as_html(expected))
    [health] = client_with(service, Webhook(name="wrong", url=mailbox.url)).webhooks()
    assert "no watch" in health.last_error


def test_a_sample_goes_at_once_and_a_failure_names_its_cause(mailbox):
    service = EmbeddedService(*sample()[:3])
    hooks = (
        Webhook(name="desk", url=mailbox.url),
        Webhook(name="morning", url=mailbox.url, send="briefing", at="07:30"),
        Webhook(name="odd", url="nosuch://hunter2@a.example"),
    )
    client = client_with(service, *hooks)
    client.test_delivery("desk")
    with serving(service, webhooks=hooks) as api:
        assert api.post("/api/deliveries/test", params={"name": "morning"}, json={}).status_code == 204
    assert [mail["subject"].split()[0] for mail in mailbox.received] == ["Story:", "Briefing"]
    mailbox.reply = "554 No"
    for name, cause in {"desk": "answered 554", "odd": "Apprise cannot use", "x": "desk, morning"}.items():
        with pytest.raises(Error, match=cause) as raised:
            client.test_delivery(name)
        assert "hunter2" not in str(raised.value)
