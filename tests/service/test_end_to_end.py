import asyncio
import json
from itertools import groupby

import pytest
from aiokafka import AIOKafkaProducer

from agents.intake.fields import TOPICS
from stream.compression import decompressed
from tests.live import Service
from tests.support import EmbeddedService, article, sample


def produce(service, topic, values, **options):
    async def send():
        async with AIOKafkaProducer(bootstrap_servers=service.settings.kafka, **options) as producer:
            for value in values:
                await producer.send_and_wait(
                    f"{service.settings.prefix}.{topic}", value, key=b"any", partition=0
                )

    asyncio.run(send())


@pytest.fixture(scope="module")
def played(environment):
    """The sample, published in its own order by a plain producer."""
    with Service(environment) as service:
        service.start()
        for kind, records in groupby(sample(), key=lambda record: record["kind"]):
            produce(service, TOPICS[kind], [json.dumps(record).encode() for record in records])
            service.settle()
        yield service


def test_a_plain_consumer_reads_novelty_and_polarization_alerts(played):
    alerts = played.topic("alerts")
    quoted = " ".join(e["text"] for a in alerts if a["kind"] == "novelty" for e in a["evidence"])
    assert "31" in quoted
    [first, *_] = [alert for alert in alerts if alert["kind"] == "polarization"]
    assert {"Helena Voss", "Tomas Reyes"} <= set(first["entities"])
    assert sorted(a["id"] for a in alerts) == sorted(a["id"] for a in played.json("alerts"))


def test_a_story_is_compressed_json_in_redis(played):
    story = played.documents["a01"]["story"]
    stored = played.redis.hget(f"{played.settings.prefix}:table:stories.stories:0", story)
    assert "Velmouth" in json.dumps(json.loads(decompressed(stored)))
    assert len(stored) < len(decompressed(stored)) / 1.5
    [shown] = played.json("story", story)
    assert shown["articles"] >= 10
    assert shown["summary"]


def test_both_engines_give_the_same_output(played, tmp_path):
    played.run("export", "--out", tmp_path / "kafka")
    EmbeddedService(*sample()).client.export(tmp_path / "embedded")
    for file in sorted((tmp_path / "embedded").iterdir()):
        assert (tmp_path / "kafka" / file.name).read_text() == file.read_text(), file.name
    assert len((tmp_path / "kafka" / "documents.jsonl").read_text().splitlines()) == len(sample()) - 1


def test_status_counts_everything(played):
    [status] = played.json("status", "--wait", "60")
    assert (status["lag"], status["accepted"], status["rejected"]) == (0, len(sample()), 0)
    assert [worker["pid"] for worker in status["workers"]] == [played.processes[0].pid]


@pytest.mark.parametrize(
    ("command", "expected"),
    [("stories", "Kessock"), ("sources", "Meridian Wire"), ("graph", "Helena Voss"), ("alerts", "NOVELTY")],
)
def test_commands_print_live_state(played, command, expected):
    assert expected in played.run(command).stdout


def test_chains_are_built_on_the_running_service(played):
    [chain] = played.json("chain", "connect", "a04", "a25")
    assert [chain["articles"][end]["id"] for end in (0, -1)] == ["a04", "a25"]
    suggested = played.json("chain", "suggest", "--story", played.documents["a01"]["story"])
    assert len(suggested[0]["articles"]) >= 2


def test_sources_are_compared_and_a_watch_previewed_on_the_running_service(played):
    assert "Scheff" in played.run("sources", "compare", "The Lantern", "Meridian Wire").stdout
    assert "a19" in played.run("watch", "add", "comet", "--preview", "--json").stdout
    assert played.json("watch", "list") == []


def test_alerts_are_filtered(played):
    story = played.documents["a01"]["story"]
    wanted = [a for a in played.alerts("novelty") if a["story"] == story and a["score"] >= 0.3]
    assert wanted
    assert played.json("alerts", "--kind", "Novelty", "--story", story, "--min-score", "0.3") == wanted


def test_any_producer_will_do_and_bad_records_are_rejected(service):
    def value(name):
        return json.dumps(article(name, f"The {name} bridge in Kessock reopened on Monday.")).encode()

    async def transact():
        topic = f"{service.settings.prefix}.articles"
        async with AIOKafkaProducer(
            bootstrap_servers=service.settings.kafka, transactional_id=topic
        ) as producer:
            for name, end in (
                ("committed", producer.commit_transaction),
                ("aborted", producer.abort_transaction),
            ):
                await producer.begin_transaction()
                await producer.send_and_wait(topic, value(name), partition=0)
                await end()

    codecs = ("gzip", "snappy", "lz4", "zstd")
    produce(service, "articles", [b"\xff not JSON", None])
    for codec in codecs:
        produce(service, "articles", [value(codec)], compression_type=codec)
    asyncio.run(transact())

    [status] = service.json("status", "--wait", "120")
    assert (status["lag"], status["accepted"], status["rejected"]) == (0, 5, 2)
    assert set(service.documents) == {*codecs, "committed"}
    rejected = service.topic("rejected")
    assert [(r["agent"], r["offset"], r["bytes"]) for r in rejected] == [
        ("intake", 0, "/yBub3QgSlNPTg=="),
        ("intake", 1, ""),
    ]
    assert service.json("rejected") == rejected

    service.run("rejected", "resend", rejected[0]["id"])
    service.settle()
    assert service.rejected[-1]["bytes"] == rejected[0]["bytes"]
    assert "already" in service.run("rejected", "resend", rejected[0]["id"], check=False).stderr
    assert service.stop() == [0]
