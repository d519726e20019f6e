"""A cluster of three real brokers, of which the first is also the controller."""

import asyncio
import os
import re
import signal
from contextlib import ExitStack

from aiokafka.admin import NewTopic
from aiokafka.consumer.fetcher import Fetcher

from newsloom.connection import connect
from newsloom.local import servers
from newsloom.local.supervisor import Supervisor
from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.kafka.broker import Broker
from tests.live import Service, addresses, start_servers, until
from tests.service.test_existing_topics import config, open_as_a_worker
from tests.service.test_recovery import admin


def further_broker(first, home, number):
    settings, port = load_settings(addresses(home)), int(first.kafka.split(":")[1])
    [cluster_id] = re.findall(r"cluster.id=.*", (first.home / "kafka/data/meta.properties").read_text())
    (home / "kafka/data").mkdir(parents=True)
    (home / "kafka/data/meta.properties").write_text(f"version=1\nnode.id={number}\n{cluster_id}\n")
    options = {
        "process.roles": "broker",
        "node.id": number,
        "listeners": f"PLAINTEXT://{settings.kafka}",
        "controller.quorum.voters": f"1@127.0.0.1:{port + 1}",
    }
    return servers.kafka(settings, options)


def test_new_topics_survive_a_broker_and_weaker_ones_show_in_the_status(tmp_path):
    environment = addresses(tmp_path / "1")
    with start_servers(environment), ExitStack() as brokers, Service(environment, partitions=1) as service:
        for number in (2, 3):
            home = tmp_path / str(number)
            program = further_broker(service.settings, home, number)
            brokers.enter_context(Supervisor(home / "run", print)).start(program)
        until(lambda: len(admin(service, lambda client: client.describe_cluster())["brokers"]) == 3)
        tweets, watches = (f"{service.settings.prefix}.{name}" for name in ("tweets", "watches"))
        admin(service, lambda client: client.create_topics([NewTopic(tweets, 1, 1), NewTopic(watches, 1, 3)]))
        open_as_a_worker(service.settings)

        def replicas():
            topics = admin(service, lambda client: client.describe_topics())
            own = (topic for topic in topics if topic["topic"].startswith(service.settings.prefix))
            return {topic["topic"]: len(topic["partitions"][0]["replicas"]) for topic in own}

        assert {name: count for name, count in replicas().items() if count != 3} == {tweets: 1}
        assert config(service, "articles")["min.insync.replicas"] == "2"
        few, lax = until(lambda: service.client.status().warnings)
        assert f"fewer than 3 replicas, so a broker's failure may lose records: {tweets}. " in few
        assert f"min.insync.replicas below 2, so a broker's failure may lose records: {watches}. " in lax

        # Kafka lists a killed broker for some seconds more, and requests for any broker must pass it over.
        stores = Broker(cluster(service.settings))

        async def ask_after_a_kill():
            try:
                counts = await stores.partition_counts()
                os.kill(int((tmp_path / "3/run/kafka.pid").read_text()), signal.SIGKILL)
                return [await stores.partition_counts() == counts for _ in range(30)]
            finally:
                await stores.close()

        assert all(asyncio.run(ask_after_a_kill()))


def test_a_worker_tries_again_if_a_broker_has_not_heard_of_a_new_topic(environment, monkeypatch):
    partition_counts, attempts = Broker.partition_counts, {}

    async def lagging(broker):
        counts, attempt = await partition_counts(broker), attempts.setdefault(broker, len(attempts))
        return {name: count for name, count in counts.items() if attempt or "developments" not in name}

    monkeypatch.setattr(Broker, "partition_counts", lagging)
    with Service(environment, partitions=1) as service:
        open_as_a_worker(service.settings)
    assert len(attempts) > 1


def test_the_first_status_finds_all_topics_without_a_retry_for_each(service, monkeypatch):
    attempts, attempt = [], Fetcher._proc_offset_requests

    def counted(fetcher, wanted):
        attempts.append(wanted)
        return attempt(fetcher, wanted)

    monkeypatch.setattr(Fetcher, "_proc_offset_requests", counted)
    with connect(service.settings) as engine:
        engine.status()
    assert len({place.topic for place in attempts[0]}) > 10
    assert len(attempts) < 5
