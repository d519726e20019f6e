"""The service on a broker with the restrictions of managed ones, and `topics` and `doctor` there."""

import json
import os
import socket

import pytest
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from newsloom import Client
from newsloom.connection import connect
from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.errors import UserError
from stream.kafka.set_up import script
from stream.kafka.topic_admin import TopicAdmin
from stream.kafka.topic_config import DAY_MS
from stream.topics import Input
from tests.live import Service, until
from tests.service.bank import Bank
from tests.service.managed import MESSAGE_BYTES, REDIS_PASSWORD, managed_kafka
from tests.service.test_existing_topics import open_as_a_worker
from tests.support import sample
from tests.web import TOKEN, read, serving


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    with managed_kafka(tmp_path_factory.mktemp("managed")) as managed:
        for prefix in ("bank-", "strict-", "free-"):
            managed.allow("topic", prefix, "All")
            managed.allow("group", prefix, "All")
        yield managed


@pytest.fixture
def use(monkeypatch):
    """Makes an environment this process's own."""
    return lambda environment: monkeypatch.setattr(os, "environ", environment) or load_settings(environment)


def admin(method, *arguments, **options):
    with Client() as client:
        return getattr(client, method)(*arguments, **options)


def found(check=None, level=None):
    findings = [f for f in admin("doctor") if check in (None, f.check) and level in (None, f.level)]
    assert "secret-" not in str(findings)
    return " ".join(map(str, findings))


def test_an_account_that_may_only_read_and_write_runs_on_the_topics_made_for_it(managed, use, tmp_path):
    environment = managed.login("SCRAM-SHA-512", message_bytes=MESSAGE_BYTES, compression="gzip")
    prefix = environment["NEWSLOOM_PREFIX"]
    with Service(environment, prefix=prefix, partitions=1) as service, (tmp_path / "log").open("w") as log:
        use(service.environment)
        with pytest.raises(UserError, match="`newsloom topics` prints"):
            service.engine.send([])
        done = service.run("doctor", "--json", check=False)
        errors = [f for f in map(json.loads, done.stdout.splitlines()) if f["level"] == "error"]
        assert (done.returncode, [f["check"] for f in errors]) == (1, ["topics", "rights"])
        assert f"--operation Read --group {prefix} " in errors[1]["fix"]

        script = service.run("topics", "--spare").stdout
        assert "secret" not in script
        required, _, recommended = script.partition("# Recommended")
        managed.run_script(required.splitlines())
        until(lambda: not found(level="error"))
        assert "lacks DescribeConfigs" in found("rights")

        service.spawn("worker", stderr=log)
        until(lambda: service.engine.generation)
        service.send(*sample()[:6])
        status = service.client.status()
        assert (status.accepted, status.rejected, bool(service.stories)) == (6, 0, True)
        assert ["does not show the configuration" in warning for warning in status.warnings] == [True]
        assert service.stop() == [0]

        with pytest.raises(
            UserError, match=rf"--alter --topic {prefix}\.articles --partitions 2\n"
        ) as refusal:
            admin("raise_partitions", 2)
        first = service.engine.generation
        assert all(topic.exists for topic in admin("topics", spare=True).topics)
        service.wipe_redis()
        second = open_as_a_worker(service.settings).id
        assert second != first
        assert all(f".internal.{id}.novelty " in script for id in (first, second))
        assert f".internal.{second}.novelty --partitions 2" in str(refusal.value)
        assert "`newsloom topics --spare`" in found("topics", "warning")

        managed.run_script(f"#{recommended}".splitlines())
        until(lambda: found("rights", "ok"))
        assert not found("topic configuration")
    logged = (tmp_path / "log").read_text()
    assert "Stopped" in logged
    assert "secret" not in logged


@pytest.mark.parametrize("how", ["PLAIN", "SCRAM-SHA-256", "OAUTHBEARER", "certificate"])
def test_each_way_of_logging_in(managed, use, how):
    with connect(use(managed.login(how, "free"))) as engine:
        until(lambda: engine.send([Input("articles", b"{}")]) is None)
    assert f"and {'a client ' * (how == 'certificate')}{how}." in found("authentication", "ok")


@pytest.mark.parametrize(
    ("how", "wrong", "cause"),
    [
        ("PLAIN", {"password": "wrong-secret-1"}, "Invalid username or password"),
        ("SCRAM-SHA-512", {"password": "wrong-secret-1"}, "invalid credentials"),
        ("PLAIN", {"ca_file": ""}, "certificate verify failed"),
        ("PLAIN", {"ca_file": os.devnull}, "NEWSLOOM_KAFKA_CA_FILE must name"),
        ("OAUTHBEARER", {"password": "wrong-secret-1"}, "gave no token (HTTP 401, invalid_client)"),
        ("OAUTHBEARER", {"oauth_scope": "expired"}, "refused SASL_SSL and OAUTHBEARER"),
        ("certificate", {"key_password": "wrong-secret-1"}, "needs NEWSLOOM_KAFKA_KEY_PASSWORD"),
        ("certificate", {"cert_file": "", "key_password": ""}, "refused SSL"),
    ],
)
def test_wrong_credentials_are_explained_and_not_shown(managed, use, caplog, how, wrong, cause):
    with connect(use(managed.login(how, "free", **wrong))) as engine, pytest.raises(UserError) as raised:
        engine.send([])
    told = f"{raised.value} {caplog.text} {found('authentication', 'error')}"
    assert cause in told
    assert not any(secret in told for secret in ("secret-", *managed.tokens))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda url: url.replace(REDIS_PASSWORD, "wrong-secret-1"), "refused the password"),
        (lambda url: url.partition("?")[0], "certificate verify failed"),
    ],
)
def test_redis_refuses_a_wrong_password_or_an_unknown_certificate(managed, use, change, cause):
    environment = managed.login("PLAIN", "free")
    use(environment | {"NEWSLOOM_REDIS": change(environment["NEWSLOOM_REDIS"])})
    assert cause in found("redis", "error")


def test_a_worker_outlasts_its_tokens_and_connections_and_keeps_to_the_message_size(managed):
    with Bank(managed.login("OAUTHBEARER", message_bytes=MESSAGE_BYTES, compression="none")) as bank:
        worker, names = bank.spawn(), [f"{n:x<200000}" for n in range(12)]
        for partition in range(4):
            bank.send("payments", *names[partition::4], partition=partition)
        with pytest.raises(UserError, match=r"more than Kafka takes \(483,616\)"):
            bank.send("payments", "x" * MESSAGE_BYTES)
        bank.settle()
        # A token is fetched only for a new connection, so by then Kafka has closed them all, twice.
        issued = len(managed.tokens)
        until(lambda: len(managed.tokens) > issued + 5)
        bank.send("payments", "large 1", "last")
        bank.settle()
        assert sorted(bank.journal()) == sorted([*names, "last"])
        assert ["over the limit of 483,616" in refusal.reason for refusal in bank.refusals()] == [True]
        assert worker.poll() is None


def test_topics_get_what_a_policy_allows_and_the_status_says_what_is_lacking(managed, use, monkeypatch):
    settings = use(managed.login("PLAIN", "strict") | {"NEWSLOOM_PARTITIONS": "1"})
    watches, developments = (f"{settings.prefix}.{name}" for name in ("watches", "developments"))
    managed.administer(lambda client: client.create_topics([NewTopic(watches, 1, 1)]))
    until(lambda: watches in managed.administer(lambda client: client.list_topics()))
    open_as_a_worker(settings)
    names = [watches, developments, f"{settings.prefix}.feedback"]
    repaired, compacted, created = map(
        managed.administer(lambda client: TopicAdmin(cluster(settings), client).describe(names)).get, names
    )
    for config in (repaired.values, created.values):
        assert (config["retention.ms"], config["max.message.bytes"]) == (str(90 * DAY_MS), str(2**21))
        assert config["message.timestamp.type"] == "LogAppendTime"
    assert compacted.values["max.compaction.lag.ms"] == str(DAY_MS // 4)
    assert "Records over 2,080,768 bytes" in found("message size", "warning")

    requests, describe = [], AIOKafkaAdminClient.describe_configs
    monkeypatch.setattr(
        AIOKafkaAdminClient, "describe_configs", lambda *a: requests.append(a) or describe(*a)
    )
    with connect(settings) as engine:
        retention, lag = [engine.status() for _ in range(5)][-1].warnings
    assert len(requests) == 1
    assert "do not have retention.ms=-1, so a rebuild" in retention
    assert f"--entity-name {developments} --add-config max.compaction.lag.ms=450000" in lag


def test_a_compacted_input_topic_that_may_not_be_changed_stops_the_worker(managed, use):
    settings = use(managed.login("PLAIN") | {"NEWSLOOM_PARTITIONS": "1"})
    set_up = script(cluster(settings), admin("topics"), "")
    wrong = (line.replace("=delete", "=compact") if ".tweets " in line else line for line in set_up)
    managed.run_script(wrong)
    until(lambda: found("rights", "ok"))
    assert "--add-config cleanup.policy=delete" in found("topic configuration", "error")
    with pytest.raises(UserError, match=r"tweets needs a change that Kafka refused .*kafka-configs\.sh"):
        open_as_a_worker(settings)


def test_the_routes_need_the_token_and_show_no_credential(managed):
    with Service(managed.login("PLAIN")) as service, serving(service, http_token=TOKEN) as client:
        assert [client.get(f"/api/{path}").status_code for path in ("checks", "topics")] == [401, 401]
        client.headers["authorization"] = f"Bearer {TOKEN}"
        checks, topics = read(client, "checks"), read(client, "topics", spare=True, prefix="another")
    assert "--allow-principal User:NAME " in str(checks)
    assert all(topic["name"].startswith(f"{service.settings.prefix}.") for topic in topics["topics"])
    for secret in ("secret-", f"User:{service.settings.kafka_username}", REDIS_PASSWORD, TOKEN):
        assert secret not in str([checks, topics])


def test_doctor_on_this_machine(managed, use, tmp_path):
    environment = managed.login("PLAIN", "free")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        use(environment | {"NEWSLOOM_CACHE": str(tmp_path / "cache"), "NEWSLOOM_HTTP": address})
        findings = {finding.check: finding for finding in admin("doctor")}
    assert (findings["ports"].level, findings["models"].level) == ("error", "warning")
    assert f"Cannot use {address}" in findings["ports"].text
    assert "GB free" in findings["disk"].text
    assert list(tmp_path.iterdir()) == []
