"""Kills during the two migrations: the upgrade from release 0.1.0, and the raising of partitions."""

import asyncio
import json
import signal
import tarfile
from dataclasses import replace
from pathlib import Path

import redis

from agents.stories.backlog import KNOWN, OLDER, RECENT
from benchmarks.chaos.deployment import send
from benchmarks.chaos.faults import WORKERS
from benchmarks.chaos.verifier import read_state, verify_raised
from newsloom.local import servers
from newsloom.local.supervisor import Supervisor
from newsloom.settings import load_settings
from tests.live import addresses, until
from tests.service.upgrade import test_upgrade

# Where the command that raises the partitions is killed: before the nth call of a method.
DEATHS = (
    ("stream.kafka.task_store:TaskStore.claim", 20),
    ("stream.kafka.task_store:TaskStore.commit", 2),
    ("stream.kafka.staging:Staging.write", 3),
    ("stream.kafka.broker:Broker.add_partitions", 2),
    ("stream.kafka.staging:Staging.swap_in", 1),
    ("stream.kafka.broker:Broker.close", 1),  # by then the new number is stored
)


class Release:
    """The Redis keys and the topics that release 0.1.0 left behind, with records waiting everywhere."""

    def __init__(self, folder):
        with tarfile.open(Path(test_upgrade.__file__).with_name("release-0.1.0.tar.xz")) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder / "redis")
        self._topics = json.loads((folder / "redis" / "saved.json").read_bytes())["topics"].values()
        settings = load_settings(addresses(folder) | {"NEWSLOOM_REDIS_PASSWORD": "fictional"})
        with Supervisor(folder / "run", print) as supervisor:
            supervisor.start(servers.redis(settings))
            client = redis.Redis.from_url(settings.redis, password=settings.redis_password)
            self._keys = {
                key.decode().removeprefix("newsloom"): client.dump(key) for key in until(client.keys)
            }

    def restore(self, run):
        prefix = run.service.settings.prefix
        for key, value in self._keys.items():
            until(
                lambda key=key, value=value: run.on_primary(
                    lambda c: c.restore(prefix + key, 0, value, replace=True)
                )
            )
        asyncio.run(
            test_upgrade.fill_kafka(run.service.settings, self._topics, len(run.deployment.kafka.names))
        )
        run.deployment.redis.snapshot()
        run.baseline = read_state(run.service)


def upgrade(run, release, kills):
    """A kill counts while the worker has tasks, and old records or the catch-up still wait."""
    release.restore(run)
    view = until(lambda: run.service.view)

    def catching_up():
        return view.count(RECENT) + view.count(OLDER)

    with run.traffic.flowing():
        run.start()
        for _ in range(kills):
            # Another commit after the last victim is gone shows that the work has gone on.
            pid = run.busy_worker()
            run.wait_for_a_commit()
            if until(lambda: [catching_up() or not view.count(KNOWN)])[0] and send(pid, signal.SIGKILL):
                run.count("kill_during_upgrade")


def raise_partitions(run):
    """The workers are killed with work in hand. Then the command is killed at each of its steps in turn.

    Gives what is wrong with the state that it leaves in the end, from which the round goes on.
    """
    service, deployment, count = run.service, run.deployment, run.service.settings.partitions + 1

    def exit_code(death):
        deployment.start(
            "raising", service.environment, ["partitions", str(count)], restart=False, death=death
        )
        return until(lambda: (code := deployment.exit_code("raising")) is not None and [code])[0]

    run.start()
    run.traffic.feed(25)
    run.recover()
    with run.traffic.flowing():
        run.traffic.feed(25)
        for _ in range(3):
            run.wait_for_a_commit()
        deployment.end(*WORKERS)
        for death in DEATHS:
            if exit_code(death) == -signal.SIGKILL:
                run.count("kill_while_raising_partitions")
        until(lambda: exit_code(None) == 0)
    deployment.redis.snapshot()
    problems, run.baseline = verify_raised(service, run.baseline, count, run.readers)
    service.settings = replace(service.settings, partitions=count)
    run.start_workers()
    return problems
