"""Runs release 0.1.0, stops it with work waiting everywhere, and saves what it left.

`make_fixture.sh` runs this in a checkout of that release, so the imports are of its modules, not today's.
"""

# isort: skip_file

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from aiokafka.admin import NewTopic

from agents.alerts.tables import MUTES
from agents.feeds.tables import FEEDS
from newsloom.views import credibility, polarization, watches
from newsloom.wiring import cluster, topology
from stream.codec import decode
from stream.kafka.broker import Broker
from stream.kafka.generation import open_generation
from stream.kafka.ledger import Entry, Ledger
from stream.kafka.relay import Relay
from stream.kafka.store import RedisStore
from stream.task import Task, task_name
from stream.topics import Message, Origin
from tests.live import Service, addresses, start_servers
from tests.support import article, correction, plain, sample

NEWS = sample()
SOURCES = {record.get("id"): record.get("source") for record in NEWS}
ANALYSES = "novelty", "chains", "credibility", "polarization", "opinion", "depth", "feeds"
REVIEWS = {
    "The crew was kind and quick": "good",
    "A clean cabin and a quick crossing": "good",
    "Late ferries and a rude crew": "bad",
    "A dirty deck, and never on time": "bad",
}


def document(id):
    return {"source": SOURCES[id], "id": id}


def instructions(name, article_id, tweet_id, forgotten):
    """One of most kinds of record that is not news. Each round of input ends with these."""
    return [
        article(f"empty-{name}", ""),
        {"kind": "watch", "id": name, "query": name},
        {
            "kind": "feedback",
            "document": document(article_id),
            "label": "novel",
            "value": True,
            "sentence": 0,
        },
        {"kind": "feedback", "document": document(tweet_id), "label": "sentiment", "value": "negative"},
        {"kind": "reference", "subject": name, "lang": "en", "text": f"The {name} is a part of the town."},
        correction("mute", what="source", name=f"The {name} Post"),
        correction("add_feed", url=f"https://{name}.example/feed.xml"),
        correction("forget", **document(forgotten)),
    ]


class SteppedWorker:
    """The release's own tasks, commits and relay, run agent by agent so that work can be left waiting."""

    def __init__(self, service):
        self.service, self.cluster, self.flow = service, cluster(service.settings), topology(service.settings)
        self.store = RedisStore(self.cluster)

    async def open(self):
        self.broker = Broker(self.cluster)
        with patch("stream.kafka.broker.NewTopic", wraps=NewTopic) as created:
            generation = await open_generation(self.cluster, self.flow, self.store, self.broker)
        names = {name: self.cluster.topic_name(t, generation.id) for name, t in self.flow.topics.items()}
        calls = {call.args[0]: call for call in created.call_args_list}
        self.topics = {
            name: {
                "name": full.removeprefix(self.cluster.prefix),
                "partitions": calls[full].args[1],
                "config": calls[full].kwargs["topic_configs"],
            }
            for name, full in names.items()
        }
        self.ledger = Ledger(self.store, generation.id)
        self.relay = Relay(self.broker, self.ledger, names)
        self.relaying = asyncio.create_task(self.relay.run())

    async def run(self, *agents, relay=True):
        """Without `relay`, the outputs stay in the outboxes, as they do while Kafka is away."""
        for stage in (stage for stage in self.flow.stages if stage.name in agents):
            logs = await asyncio.to_thread(self.service.logs, *(topic.name for topic in stage.topics))
            for topic, records in logs.items():
                for partition in sorted({record.partition for record in records}):
                    name = task_name(stage.name, topic, partition)
                    progress, _ = self.ledger.claim(name, "owner")
                    waiting = [r for r in records if r.partition == partition and r.offset >= progress.offset]
                    task = Task(self.flow, stage, partition, self.store, progress)
                    for commit in task.run([as_message(topic, r) for r in waiting]) if waiting else ():
                        [parcel] = self.ledger.commit([Entry(name, partition, "owner", commit)])
                        if relay and parcel.outputs:
                            await asyncio.to_thread(self.relay.add, parcel)
                            await self.relay.drained()

    async def take_in(self, *records, relay=True):
        """Each record passes intake before the next is sent, which fixes their order."""
        for record in records:
            await asyncio.to_thread(self.service.engine.send, self.service.in_order([record]))
            await self.run("intake", relay=relay)


def as_message(topic, record):
    origin = dict(record.headers).get("origin")
    return Message(
        topic=topic,
        partition=record.partition,
        offset=record.offset,
        value=record.value,
        arrived=record.timestamp / 1000,
        origin=origin and decode(origin, Origin),
    )


async def leave_work_everywhere(service):
    """From the last agents to the first: fill their outboxes, then let records pile up on their topics."""
    worker = SteppedWorker(service)
    await worker.open()
    await worker.take_in(
        {"kind": "watch", "id": "flood", "query": "flood AND Kessock"},
        *NEWS[:23],
        *instructions("levee", "a08", "t02", "t03"),
        correction("move", document=document("a07")),
        correction("publisher", name="Velmouth Media", sources=["Velmouth Courier", "Harbour Herald"]),
        correction("merge_entity", entity="The Mayor", into="Helena Voss"),
    )
    await worker.run("stories", *ANALYSES, "alerts", "rejections")
    story = {id: row["story"] for id, row in service.documents.items()}

    await worker.take_in(*NEWS[23:27], article("empty", ""))
    await worker.take_in(correction("rename", story=story["a01"], title="The port dispute"))
    await worker.run("stories", *ANALYSES)
    await worker.run("alerts", "rejections", relay=False)

    await worker.take_in(*NEWS[27:33], *instructions("port", "a16", "t11", "t08"))
    await worker.run("stories", *ANALYSES)
    await worker.take_in(*NEWS[33:38])
    await worker.run("stories")
    await worker.run(*ANALYSES, relay=False)

    await worker.take_in(*NEWS[38:44], *instructions("hospital", "a23", "t16", "t13"))
    await worker.take_in(correction("merge", story=story["a07"], into=story["a01"]))
    await worker.take_in(correction("reject_edge", a="Helena Voss", b="Tomas Reyes"))
    await worker.run("stories")
    await worker.take_in(*NEWS[44:47], correction("hide_entity", entity="Amira Haddad"))
    await worker.run("stories", relay=False)

    await worker.take_in(*NEWS[47:51], *instructions("strike", "a28", "t20", "t15"))
    await worker.take_in(correction("move", document=document("a22")))
    await worker.take_in(*NEWS[51:], article("empty-last", ""), relay=False)
    await worker.broker.close()
    return worker.topics


def what_users_see(service):
    view = service.view
    return plain(
        {
            "documents": service.documents,
            "stories": {name: service.story(name) for name in service.stories},
            "sources": credibility.sources(view),
            "graph": polarization.graph(view),
            "alerts": {alert["id"]: alert for alert in service.alerts()},
            "rejected": {row["id"]: row for row in service.rejected},
            "watches": {watch["id"]: watch for watch in watches.watches(view)},
            "mutes": sorted([mute.what, mute.name] for _, mute in view.rows(MUTES)),
            "feeds": sorted(view.keys(FEEDS)),
        }
    )


def train_classifier(service, target):
    examples = target / "reviews.jsonl"
    examples.write_text(
        "".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in REVIEWS.items())
    )
    service.run("opinion", "train", examples, "--out", target / "reviews.model")
    return service.json("opinion", "predict", examples, "--model", target / "reviews.model")


def main(target, home):
    environment = addresses(home)
    with start_servers(environment), Service(environment, prefix="newsloom") as service:
        topics = asyncio.run(leave_work_everywhere(service))
        for name, records in service.logs().items():
            topics[name]["records"] = [
                {
                    "partition": record.partition,
                    "key": record.key and record.key.decode(),
                    "value": record.value.decode(),
                    "headers": {header: value.decode() for header, value in record.headers},
                }
                for record in records
            ]
        saved = {"topics": topics, "at_the_stop": what_users_see(service)}
        shutil.copytree(home / "redis" / "appendonlydir", target / "appendonlydir")
        service.run("backup", target / "backup.rdb")

        service.start()
        service.settle()
        saved["at_the_end"] = what_users_see(service)
        saved["predictions"] = train_classifier(service, target)
    (target / "saved.json").write_text(json.dumps(saved))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
