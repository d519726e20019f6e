"""What release 0.1.0 stored opens whole, with no step by hand.

That release wrote the fixture (see `run_release.py`). It was stopped with records waiting on every internal
topic and in the outboxes of every stage. The fixture also has what that release showed its users at the
stop, and at the end, once it had worked off those records itself. Never write it again to make a test pass.
"""

import asyncio
import gzip
import json
import pkgutil
import re
import shutil
import tarfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

import agents
from agents.stories.backlog import RECENT
from agents.stories.tables import WATCHES
from agents.text.name_spans import without_title
from agents.text.query.actors import name_id
from newsloom.local import servers
from newsloom.local.supervisor import Supervisor
from newsloom.search.hits import aliased
from newsloom.search.query import parsed
from newsloom.wiring import cluster
from stream.compression import decompressed
from stream.kafka.broker import Broker
from stream.kafka.generation import FORMAT
from stream.tables import Table
from tests.live import Service, free_port, newsloom, until
from tests.support import article, plain, tweet

HERE = Path(__file__).parent
# For records that were waiting, a later release may reach other verdicts than 0.1.0 did. These must agree.
LASTING_FIELDS = {
    "documents": ("kind", "source", "published_at", "title", "url", "story"),
    "stories": ("title", "articles", "tweets", "sources"),
    "watches": ("query",),
    "rejected": ("agent", "reason", "bytes"),
}
# Tables that today's code has no use for. A table belongs here only if users lose nothing by that.
NO_LONGER_READ = set()


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(HERE / "release-0.1.0.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def saved(release):
    return json.loads((release / "saved.json").read_bytes())


@pytest.fixture
def service(environment, tmp_path):
    """A stopped service on the shared Kafka, with a Redis folder of its own."""
    with Service(environment, home=tmp_path, redis=f"redis://127.0.0.1:{free_port()}/0") as service:
        yield service


@contextmanager
def old_servers(service, saved):
    """Start Redis on the files in the service's folder, and put the release's topics back in Kafka.

    Gives the entries of the outboxes.
    """
    with Supervisor(service.settings.home / "run", print) as supervisor:
        supervisor.start(servers.redis(service.settings))
        for key in until(service.redis.keys):  # each test has its own prefix, since they share Kafka
            service.redis.rename(key, service.settings.prefix.encode() + key.removeprefix(b"newsloom"))
        asyncio.run(fill_kafka(service.settings, saved["topics"].values()))
        yield [service.redis.xrange(key) for key in service.redis_keys("outbox:*")]
        service.kill()


async def fill_kafka(settings, topics, replicas=1):
    named = {settings.prefix + topic["name"]: topic for topic in topics}
    admin = AIOKafkaAdminClient(bootstrap_servers=settings.kafka)
    await admin.start()
    await admin.create_topics(
        [NewTopic(name, t["partitions"], replicas, topic_configs=t["config"]) for name, t in named.items()]
    )
    await admin.close()
    async with AIOKafkaConsumer(bootstrap_servers=settings.kafka) as consumer:  # waits for each leader
        await consumer.end_offsets(
            [TopicPartition(name, p) for name, topic in named.items() for p in range(topic["partitions"])]
        )
    async with AIOKafkaProducer(bootstrap_servers=settings.kafka, enable_idempotence=True) as producer:
        receipts = [
            await producer.send(
                name,
                record["value"].encode(),
                key=record["key"] and record["key"].encode(),
                partition=record["partition"],
                headers=[(header, value.encode()) for header, value in record["headers"].items()],
            )
            for name, topic in named.items()
            for record in topic.get("records", ())
        ]
        await asyncio.gather(*receipts)


def what_users_see(service):
    client = service.client
    return plain(
        {
            "documents": service.documents,
            "stories": {name: service.story(name) for name in service.stories},
            "sources": client.sources(),
            "graph": client.graph(),
            "alerts": {alert["id"]: alert for alert in service.alerts()},
            "rejected": {row["id"]: row for row in service.rejected},
            "watches": {watch.id: watch for watch in client.watches()},
            "mutes": sorted([mute.what, mute.name] for mute in client.mutes()),
            "feeds": sorted(feed.url for feed in client.feeds()),
        }
    )


def differences(now, then, path=""):
    """Where `now` lacks or contradicts what `then` has. Fields that later releases add are no difference."""
    if isinstance(now, dict) and isinstance(then, dict):
        for name in then:
            yield from differences(now.get(name, "missing"), then[name], f"{path}/{name}")
    elif re.search(r"/(examples|quotes/\d)$", path):  # more of the stored sentences may be shown
        lost = (old for old in then if all(any(differences(new, old)) for new in now))
        yield from (f"{path} lacks {old!r}" for old in lost)
    elif isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    # An edge's weight is computed from its stored evidence. Agreement on third parties no longer adds to it.
    elif re.search(r"/edges/\d+/weight$", path):
        if not 0 < now / then <= 1:
            yield f"{path} is {now!r}, and was {then!r}"
    elif re.search(r"stories/\w+/entities/\d+$", path):  # a stored name is shown without its title
        if now != without_title(then):
            yield f"{path} is {now!r}, and was {then!r}"
    # From Python 3.12 `sum` is more exact, so a mean may round the other way in its fourth place.
    elif now != (pytest.approx(then, abs=1.1e-4) if isinstance(then, float) else then):
        yield f"{path} is {now!r}, and was {then!r}"


def check_every_row_opens(service):
    modules = [import_module(module.name) for module in pkgutil.walk_packages(agents.__path__, "agents.")]
    declared = [value for module in modules for value in vars(module).values() if isinstance(value, Table)]
    tables = {table.name: table for table in declared}
    for key in service.redis_keys("table:*"):
        if (name := key.decode().split(":")[2]) not in NO_LONGER_READ:
            for row in service.redis.hvals(key):
                tables[name].decode(decompressed(row))


def check_the_waiting_work_was_done(service, saved, outboxes):
    now, stop, end = what_users_see(service), saved["at_the_stop"], saved["at_the_end"]
    for kind, fields in LASTING_FIELDS.items():
        lasting = {id: {name: row[name] for name in fields if name in row} for id, row in end[kind].items()}
        assert now[kind].keys() == lasting.keys()
        assert list(differences(now[kind], lasting, kind)) == []
    assert (now["mutes"], now["feeds"]) == (end["mutes"], end["feeds"])

    # Every analysis has got to every document, and the users' feedback and corrections hold.
    for id, then in end["documents"].items():
        judged = [name for name, value in then.items() if value is not None]
        assert [name for name in judged if now["documents"][id].get(name) is None] == [], id
    assert {now["documents"][id]["sentiment"] for id in ("t02", "t11", "t16", "t20")} == {"negative"}
    names = {entity["id"]: entity["name"] for entity in now["graph"]["entities"]}
    pairs = [{names[edge["a"]], names[edge["b"]]} for edge in now["graph"]["edges"]]
    assert {"Helena Voss", "Daniel Okafor"} in pairs
    assert {"Helena Voss", "Tomas Reyes"} not in pairs
    assert not any("Amira Haddad" in pair for pair in pairs)

    # Each alert that 0.1.0 had raised is listed, and is on the alerts topic, even if it was still waiting.
    raised = {
        id: alert for id, alert in end["alerts"].items() if id in f"{saved['topics']['raised']}{outboxes}"
    }
    assert raised.keys() > stop["alerts"].keys() & end["alerts"].keys()
    assert list(differences(now["alerts"], raised)) == []
    published = [alert["id"] for alert in service.topic("alerts")]
    assert {id for id, alert in raised.items() if "story_only" not in alert["detail"]} <= set(published)


def check_the_corrections_can_be_undone(client):
    listed = {each.summary: each for each in client.corrections()}
    assert {"Hid Amira Haddad", "Rejected the edge between Helena Voss and Tomas Reyes"} <= listed.keys()
    for summary in ("Hid Amira Haddad", "Merged mayor into Helena Voss"):
        client.undo(listed[summary].id)
    assert client.graph_entity("Amira Haddad").mentions
    assert client.graph_entity("The Mayor").id != "helena-voss"


def check_the_old_merge_reaches_queries(service):
    mayor, voss = (aliased(parsed(f'entity:"{name}"'), service.view) for name in ("The Mayor", "Helena Voss"))
    assert name_id("Helena Voss") in mayor.aliases and name_id("The Mayor") in voss.aliases


def check_a_rebuild_keeps_the_watches(service):
    """The same record means another thing before the upgrade and after it."""
    service.send({"kind": "watch", "id": "new", "query": "flood AND Kessock"})
    before = {watch.id: (watch.query, watch.alert_on) for watch in service.client.watches()}
    assert (before["flood"][1], before["new"][1]) == ("mention", "about")

    async def has_checkpoint():
        broker = Broker(cluster(service.settings))
        offsets = await broker.group_offsets()
        await broker.close()
        return offsets.get((f"{service.settings.prefix}.watches", 0), (0,))[0] == len(before)

    until(lambda: asyncio.run(has_checkpoint()))
    service.stop()
    service.wipe_redis()
    service.start("--agents", "intake,stories")
    until(lambda: service.view.count(WATCHES) == len(before))
    assert {id: (row.query, row.alert_on) for id, row in service.view.rows(WATCHES)} == before


def check_the_stored_articles_have_developments(service, saved):
    documents, developments = service.documents, plain(service.client.developments())
    articles = {id for id, document in documents.items() if document["kind"] == "article"}
    assert {id for id in articles if documents[id]["role"] is None} == set()
    reports = [report["id"] for development in developments for report in development["documents"]]
    assert sorted(reports) == sorted(id for id in articles if documents[id]["role"] == "report")
    stored = saved["at_the_stop"]["documents"].keys()
    assert len(stored & set(reports)) > len(stored & articles) / 2
    # Only the articles that 0.1.0 had yet to put in a story are news.
    alerts = [alert for alert in service.alerts() if alert["development"]]
    assert {alert["evidence"][0]["document"]["id"] for alert in alerts} <= articles - stored
    assert service.changelog("developments") == {each["id"]: each for each in developments}


def check_new_news_joins_the_old(service):
    flood = service.documents["a04"]["story"]
    before = service.story(flood)["articles"]
    text = (
        "The death toll from the Arden River flood in Kessock rose to 44 on Friday, police said. "
        "Helena Voss criticized Tomas Reyes for ignoring the flood in Kessock."
    )
    service.send(
        article("next", text, title="Kessock flood death toll rises to 44", hours=250),
        tweet("reply", "The Kessock flood has now killed 44 people.", hours=251, subject="Kessock"),
    )
    assert service.documents["next"]["story"] == flood
    assert service.story(flood)["articles"] == before + 1
    assert "44" in " ".join(line["text"] for line in service.story(flood)["summary"])
    assert service.story(service.documents["a01"]["story"])["languages"] == ["en"]
    assert {row["agent"] for row in service.rejected} == {"intake"}


def stored_format(service):
    return json.loads(service.redis.get(f"{service.settings.prefix}:generation"))["format"]


def test_a_stopped_service_carries_on_even_if_the_first_worker_is_killed(service, release, saved):
    shutil.copytree(release / "appendonlydir", service.settings.home / "redis" / "appendonlydir")
    with old_servers(service, saved) as outboxes:
        check_every_row_opens(service)
        assert list(differences(what_users_see(service), saved["at_the_stop"])) == []
        assert stored_format(service) == 1

        # Without the other agents it cannot finish, so it is sure to die among old rows and new.
        waiting = {agent.name: agent.lag for agent in service.engine.status().agents}
        assert {name for name, lag in waiting.items() if not lag} == {
            "reparse",
            "developments",
            "disputes",
            "facts",
            "coverage",
            "surges",
        }
        service.start("--agents", "stories,novelty,polarization")
        until(lambda: service.view.count(RECENT))
        service.kill()
        assert stored_format(service) == FORMAT > 1  # 0.1.0 refuses any format above 1

        # The catch-up has begun, and nothing has parsed for it.
        [reparse] = [agent for agent in service.engine.status().agents if agent.name == "reparse"]
        assert reparse.lag >= service.view.count(RECENT) > 0 == reparse.processed

        service.start()
        service.catch_up()
        check_the_waiting_work_was_done(service, saved, outboxes)
        check_the_stored_articles_have_developments(service, saved)
        check_new_news_joins_the_old(service)


def test_a_backup_is_restored_and_carried_on(service, release, saved):
    service.run("restore", release / "backup.rdb")
    with old_servers(service, saved) as outboxes:
        service.start()
        service.catch_up()
        check_the_waiting_work_was_done(service, saved, outboxes)
        check_the_stored_articles_have_developments(service, saved)
        check_the_old_merge_reaches_queries(service)
        check_the_corrections_can_be_undone(service.client)
        check_a_rebuild_keeps_the_watches(service)


def test_a_state_at_rest_shows_what_it_showed(environment):
    dump = json.loads(gzip.decompress((HERE.parent / "state-format-1.json.gz").read_bytes()))
    with Service(environment) as service:
        for name, (kind, value) in dump["keys"].items():
            key = f"{service.settings.prefix}:{name}"
            if kind == "hash":
                service.redis.hset(key, mapping=value)
            else:
                (service.redis.zadd if kind == "zset" else service.redis.set)(key, value)
        now = what_users_see(service)
        now |= {kind: list(now[kind].values()) for kind in ("alerts", "rejected")}
        assert list(differences(now, dump["seen"])) == []

        # Its topics were not saved, so the tasks begin on empty ones. No input sets off the catch-up.
        for key in service.redis_keys("task:*"):
            progress = json.loads(service.redis.hget(key, "progress") or "{}") | {"offset": 0, "marks": {}}
            service.redis.hset(key, mapping={"offset": 0, "progress": json.dumps(progress)})
        service.start()
        service.run("status", "--wait", 180)
        assert all(row["role"] for row in service.documents.values() if row["kind"] == "article")
        assert service.client.developments() and service.topic("alerts") == []


def test_a_trained_classifier_predicts_what_it_did(environment, release, saved):
    arguments = "predict", release / "reviews.jsonl", "--model", release / "reviews.model", "--json"
    lines = newsloom("opinion", *arguments, environment=environment).stdout.splitlines()
    assert list(differences([json.loads(line) for line in lines], saved["predictions"])) == []
