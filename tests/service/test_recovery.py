"""What the service does when its stores are not as it left them."""

import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, RecordsToDelete

from stream.topics import Input
from tests.live import Service, free_port, until
from tests.support import sample


def admin(service, action):
    async def run():
        client = AIOKafkaAdminClient(bootstrap_servers=service.settings.kafka)
        await client.start()
        try:
            return await action(client)
        finally:
            await client.close()

    return asyncio.run(run())


def articles():
    return [record for record in sample() if record["kind"] == "article"]


def wait_for_checkpoint(service, offset):
    place = TopicPartition(f"{service.settings.prefix}.articles", 0)

    def saved():
        offsets = admin(service, lambda client: client.list_consumer_group_offsets(service.settings.prefix))
        return place in offsets and offsets[place].offset == offset

    until(saved)


def test_a_wiped_redis_is_rebuilt_without_alerting_again(service):
    old, new = articles()[:15], articles()[15:]
    service.send(*old)
    wait_for_checkpoint(service, len(old))
    documents, published, generation = service.documents, service.topic("alerts"), service.engine.generation
    assert published

    service.wipe_redis()
    assert service.processes.pop().wait(60) == 1
    service.start()
    service.settle()
    assert service.engine.generation != generation
    assert service.documents == documents
    assert sorted(a["id"] for a in service.alerts()) == sorted(a["id"] for a in published)
    assert service.topic("alerts") == published

    service.send(*new)
    ids = [alert["id"] for alert in service.topic("alerts")]
    assert len(published) < len(ids) == len(set(ids))

    service.stop()
    service.wipe_redis()
    place = TopicPartition(f"{service.settings.prefix}.articles", 0)
    admin(service, lambda client: client.delete_records({place: RecordsToDelete(before_offset=10)}))
    service.start()
    [status] = service.json("status", "--wait", "120")
    assert status["accepted"] == len(articles()) - 10
    assert "retention removed offsets 0 to 9" in status["losses"][0]


def test_a_rebuild_straight_after_a_stop_sends_no_alert_again(service):
    service.send(*articles()[:3])
    wait_for_checkpoint(service, 3)
    service.send(articles()[3])  # well within the time until the next checkpoint
    service.stop()
    published = service.topic("alerts")
    assert articles()[3]["id"] in [alert["evidence"][0]["document"]["id"] for alert in published]
    service.wipe_redis()
    service.start()
    service.settle()
    assert service.topic("alerts") == published


def test_a_worker_refuses_state_that_does_not_fit(service):
    service.stop()

    def complaint(**settings):
        variables = {f"NEWSLOOM_{name.upper()}": value for name, value in settings.items()}
        done = service.run("worker", check=False, extra=variables)
        assert done.returncode == 1
        return json.loads(done.stderr.splitlines()[-1])["message"]

    assert "the state was built with 4. Set it back, or run `newsloom partitions 6`" in complaint(
        partitions="6"
    )

    topic = f"{service.settings.prefix}.internal.{service.engine.generation}.novelty"
    admin(service, lambda client: client.create_partitions({topic: NewPartitions(5)}))
    service.start()
    service.send(*articles()[:2])
    assert len(service.documents) == 2
    service.stop()

    admin(service, lambda client: client.delete_topics([f"{service.settings.prefix}.articles"]))
    until(lambda: f"{service.settings.prefix}.articles" not in admin(service, lambda c: c.list_topics()))
    assert "Keep Redis as it is" in complaint()

    service.redis.set(f"{service.settings.prefix}:generation", '{"format": 99}')
    assert "Upgrade newsloom" in complaint()
    assert "format 99" in service.run("stories", check=False).stderr


def test_a_worker_refuses_a_redis_that_would_evict_its_state(environment):
    with Service(environment) as service:
        service.redis.config_set("maxmemory-policy", "allkeys-lru")
        try:
            assert "noeviction" in service.run("worker", check=False).stderr
        finally:
            service.redis.config_set("maxmemory-policy", "noeviction")


HANGING_WORKER = """
import sys, time
import stream.kafka.worker as worker
from agents.intake.agent import IntakeAgent
from newsloom.cli import main

worker.LIVE_SECONDS, worker.DRAIN_SECONDS, process = 3, 1, IntakeAgent.process
IntakeAgent.process = lambda agent, text: time.sleep(999) if text == b"hang" else process(agent, text)
sys.argv[1:] = ["worker", "--agents", "intake"]
main()
"""


def test_a_stuck_agent_makes_its_worker_unready_and_its_drain_fail(environment):
    address = f"127.0.0.1:{free_port()}"

    def readiness():
        with suppress(httpx.ConnectError):
            return httpx.get(f"http://{address}/readyz").status_code

    with Service(environment, worker_http=address) as service:
        service.processes.append(
            subprocess.Popen([sys.executable, "-c", HANGING_WORKER], env=service.environment)
        )
        until(lambda: readiness() == 200)
        service.engine.send([Input("articles", b"hang")])
        until(lambda: readiness() == 503)
        assert service.stop() == [1]


def test_workers_may_share_the_agents_and_report_their_health(environment):
    address = f"127.0.0.1:{free_port()}"
    with Service(environment, worker_http=address) as service:
        service.start("--agents", "intake")
        service.engine.send(service.in_order(articles()[:3]))
        until(lambda: service.engine.status().accepted == 3)
        done = service.run("status", "--wait", "1", check=False)
        assert (done.returncode, "No worker is running stories" in done.stderr) == (1, True)

        assert [httpx.get(f"http://{address}/{check}").status_code for check in ("livez", "readyz")] == [
            200,
            200,
        ]
        metrics = httpx.get(f"http://{address}/metrics").text
        assert 'newsloom_worker_records_total{agent="intake"} 3.0' in metrics
        assert 'newsloom_worker_latency_seconds_count{agent="intake"} 3.0' in metrics

        del service.environment["NEWSLOOM_WORKER_HTTP"]
        service.start()
        service.settle()
        assert len(service.documents) == 3
        assert service.stop() == [0, 0]
        with pytest.raises(httpx.ConnectError):
            httpx.get(f"http://{address}/livez")
