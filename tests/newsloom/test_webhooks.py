import json
import time

import pytest

from agents.core.alerts import Alert, Evidence
from agents.core.identity import DocRef
from newsloom.settings import load_settings
from newsloom.webhooks.config import Webhook, WebhooksConfig
from newsloom.webhooks.delivery import PRUNE_SECONDS, AlertSender
from newsloom.webhooks.failed import failed_deliveries, resend_deliveries
from newsloom.webhooks.messages import alerts_message
from newsloom.webhooks.posting import request
from newsloom.webhooks.sender import LONGEST_PAUSE_SECONDS, endpoints
from stream.errors import UserError
from tests.receiver import SECRET, Receiver
from tests.support import EmbeddedService, correction, sample
from tests.web import raise_alerts, read, serving


@pytest.fixture(scope="module")
def played():
    return EmbeddedService(*sample())


@pytest.fixture
def service(played):
    for name in ("webhooks", "webhooks.failed:a"):
        played.engine.notes(name).clear()
    return played


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def run_until_idle(sender, now=None):
    while not (pause := sender.step(now or time.time())):
        pass
    return pause


def test_filtered_alerts_arrive_signed_and_in_order(service, receiver):
    hook = Webhook(name="a", url=receiver.url, secret=SECRET, kinds=("novelty",), min_score=0.5)
    run_until_idle(AlertSender(service.engine, hook))
    wanted = [alert for alert in service.alerts("novelty") if alert["score"] >= 0.5]
    assert wanted
    assert receiver.received == [
        (alert["id"], {"type": "alert.novelty", "timestamp": alert["at"], "data": alert}) for alert in wanted
    ]


def test_nothing_is_sent_again_when_redis_loses_the_progress(receiver):
    service = EmbeddedService()
    hook, notes = Webhook(name="a", url=receiver.url, secret=SECRET), service.engine.notes
    sender = AlertSender(service.engine, hook)
    raise_alerts(service.engine, range(1))
    run_until_idle(sender)
    survived = notes("webhooks")["a"]
    raise_alerts(service.engine, range(1, 3))
    run_until_idle(sender)
    lost, notes("webhooks")["a"] = notes("webhooks")["a"], survived
    run_until_idle(sender)
    assert (len(receiver.ids), notes("webhooks")["a"]) == (3, lost)


def test_a_webhook_can_follow_one_entity(receiver):
    service = EmbeddedService()
    raise_alerts(service.engine, range(1, 3), entities=["Bo Lind"])
    raise_alerts(service.engine, range(1), entities=["Ode Zabel"])
    run_until_idle(
        AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET, entity="Zabel"))
    )
    assert [body["data"]["entities"] for _, body in receiver.received] == [["Ode Zabel"]]


def test_a_failing_endpoint_is_tried_ever_more_rarely_and_misses_nothing(service, receiver):
    hook = Webhook(name="a", url=receiver.url, secret=SECRET)
    sender, receiver.status = AlertSender(service.engine, hook), 503
    pauses = [sender.step(time.time()) for _ in range(12)]
    assert pauses == sorted(pauses)
    assert (pauses[0] < 2, pauses[-1]) == (True, LONGEST_PAUSE_SECONDS)
    [health] = endpoints(service.engine, WebhooksConfig(webhooks=(hook,)))
    assert (health.failures, health.last_error) == (12, "answered 503")
    receiver.status = 200
    run_until_idle(AlertSender(service.engine, hook))
    assert receiver.ids == [alert["id"] for alert in service.alerts()]


def test_an_endpoint_may_ask_for_a_pause_or_refuse_one_message(service, receiver):
    sender = AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET))
    receiver.status, receiver.headers = 429, {"Retry-After": "90"}
    assert sender.step(time.time()) == 90
    receiver.status, receiver.headers = 413, {}
    assert [sender.step(time.time()) > 0 for _ in range(2)] == [True, False]
    receiver.status = 200
    run_until_idle(sender)
    assert receiver.ids == [alert["id"] for alert in service.alerts()[1:]]


def refusing(service, receiver, now=None, **options):
    """A sender whose endpoint has refused every message so far, and now accepts them."""
    sender = AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET, **options))
    receiver.status, attempts = 400, None
    while attempts != (attempts := receiver.attempts):
        run_until_idle(sender, now)
    receiver.status = 200
    return sender


def counts(service):
    hook = Webhook(name="a", url="https://a.example", secret=SECRET)
    [health] = endpoints(service.engine, WebhooksConfig(webhooks=(hook,)))
    return health.delivered, health.refused, health.expired


def test_a_refused_message_is_kept_until_it_is_accepted(receiver):
    service = EmbeddedService()
    raise_alerts(service.engine, [1, 2])
    sender = refusing(service, receiver)
    with serving(service) as client:

        def listed():
            return [(m["id"], m["error"], m["queued"]) for m in read(client, "deliveries/failed")["items"]]

        assert listed() == [("n2", "answered 400", False), ("n1", "answered 400", False)]
        for wrong, status in (("", 422), ("id=n1&id=n9", 400), ("all=true&webhook=b", 400)):
            assert client.post(f"/api/deliveries/resend?{wrong}").status_code == status
        assert client.post("/api/deliveries/resend?id=n1").json() == {"queued": 1}
        for receiver.status, expected in ((503, ("answered 400", True)), (422, ("answered 422", False))):
            run_until_idle(sender)
            assert ("n1", *expected) in listed()
        receiver.status = 200
        assert client.post("/api/deliveries/resend?all=true").json() == {"queued": 2}
        run_until_idle(sender)
        assert (sorted(receiver.ids), listed(), counts(service)) == (["n1", "n2"], [], (2, 0, 0))


@pytest.mark.parametrize("digest", ["hourly", None])
def test_a_refused_digest_is_resent_without_what_was_forgotten(receiver, monkeypatch, digest):
    monkeypatch.setattr("tests.receiver.Webhook.verify", lambda *_: None)  # it would refuse the date
    service, now = EmbeddedService(), time.time()
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: now)
        raise_alerts(
            service.engine, [1], evidence=[Evidence(text="A private matter.", document=DocRef("W", "1"))]
        )
        raise_alerts(service.engine, [2, 3])
    refusing(service, receiver, now, digest="hourly")
    refusing(service, receiver, now + 3600, digest="hourly")
    assert "private" not in str(service.engine.notes("webhooks.failed:a"))
    service.send(correction("forget", source="W"))
    assert [message.alerts for message in failed_deliveries(service.engine)] == [["n2", "n3"]]
    resend_deliveries(service.engine)
    run_until_idle(
        AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET, digest=digest))
    )
    assert len(receiver.received) == (1 if digest else 2) and "private" not in str(receiver.received)
    assert (failed_deliveries(service.engine), counts(service)) == ([], (2, 0, 1))


def test_alerts_that_leave_retention_unsent_are_counted(receiver):
    service = EmbeddedService(retain_alerts=2)
    raise_alerts(service.engine, [1, 2])
    sender = refusing(service, receiver)
    raise_alerts(service.engine, range(3, 8))
    run_until_idle(sender, time.time() + PRUNE_SECONDS)
    assert (receiver.ids, counts(service)) == (["n6", "n7"], (2, 0, 5))
    assert not service.engine.notes("webhooks.failed:a")


def test_a_failure_on_the_first_alert_counts_none_as_expired(receiver):
    service, receiver.status = EmbeddedService(), 500
    sender = AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET))
    run_until_idle(sender)
    service.send(correction("mute", what="source", name="Rag"))  # a write that is no alert
    raise_alerts(service.engine, [1])
    sender.step(time.time())
    receiver.status = 200
    run_until_idle(sender)
    assert counts(service) == (1, 0, 0)


def test_a_new_endpoint_is_not_sent_the_history(service, receiver):
    run_until_idle(
        AlertSender(service.engine, Webhook(name="a", url=receiver.url, format="slack")), time.time() + 3600
    )
    assert receiver.attempts == 0


@pytest.mark.parametrize(("digest", "seconds"), [("hourly", 3600), ("daily", 86_400)])
def test_a_digest_goes_once_when_its_period_is_over(receiver, monkeypatch, digest, seconds):
    start = 20_000 * 86_400
    monkeypatch.setattr(time, "time", lambda: start + 10)
    service = EmbeddedService(*sample()[:20])
    sender = AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET, digest=digest))
    monkeypatch.setattr("tests.receiver.Webhook.verify", lambda *_: None)  # it would refuse the old date
    run_until_idle(sender, start + 20)
    run_until_idle(sender, start + seconds - 1)
    assert receiver.attempts == 0
    first, receiver.status = service.alerts(), 503
    run_until_idle(sender, start + seconds)
    monkeypatch.setattr(time, "time", lambda: start + seconds + 10)
    second, receiver.status = service.send(*sample()[20:]).alerts()[len(first) :], 200
    run_until_idle(sender, start + 2 * seconds)
    run_until_idle(sender, start + 3 * seconds)
    assert first and second
    assert [message["data"]["alerts"] for _, message in receiver.received] == [first, second]


def test_news_in_a_slack_message_stays_text():
    hostile = "<!channel> *bold* <https://a.example|click>"
    evidence = [Evidence(text=hostile, document=DocRef(hostile, "1"), url="javascript:alert(1)")]
    alert = Alert(id="1", kind="story", at="2024-05-01T00:00:00Z", score=1, title=hostile, evidence=evidence)
    alert.watches, alert.detail = [hostile], {"stands_alone": True}
    hook = Webhook(name="a", url="https://a.example", format="slack")
    body, headers = request(hook, alerts_message(hook, [alert]), 0)
    message = json.loads(body)
    assert "<" not in message["text"]
    [block] = message["blocks"]
    assert {leaf["type"] for part in block["elements"] for leaf in part["elements"]} == {"text"}
    assert block["elements"][1]["elements"][0]["text"] == f"Only one source at the time · Watch: {hostile}"
    assert "webhook-signature" not in headers


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('url = "a.example"\nformat = "slack"', "must start with http"),
        ('url = "mailto://a:hunter2@a.example"\nformat = "slack"', "only for a `url` that starts with http"),
        ('url = "mailto://a.example"\nat = "07:30"', 'it needs "briefing"'),
        ('url = "mailto://a.example"\nsend = "briefing"\nat = "7 pm"', "24-hour clock"),
        ('url = "mailto://a.example"\nsend = "briefing"\nat = "7:00"\ntimezone = "Paris"', "Europe/Paris"),
        ('url = "mailto://a.example"\nsend = "report"\nat = "07:30"', "needs `watches`"),
        ('url = "https://a.example/hunter2"\nsecret = "hunter2"', "openssl rand"),
        ('url = "https://a.example"\nformat = "slack"\nkind = "story"', "unknown field `kind`"),
        (
            "\n[[webhooks]]\nname = 'a'\n".join(['url = "https://a.example"\nformat = "slack"'] * 2),
            "of its own",
        ),
    ],
)
def test_a_wrong_webhook_is_explained_without_its_secret(tmp_path, table, message):
    (tmp_path / "settings.toml").write_text(f'[[webhooks]]\nname = "a"\n{table}')
    with pytest.raises(UserError, match=message) as raised:
        load_settings({"NEWSLOOM_SETTINGS": str(tmp_path / "settings.toml")})
    assert "hunter2" not in str(raised.value)
