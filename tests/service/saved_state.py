"""A dump of the state in Redis. `python -m tests.service.saved_state` writes one for the current format."""

import gzip
import json
import tempfile
from pathlib import Path

from stream.kafka.generation import FORMAT
from tests.live import Service, addresses, start_servers
from tests.support import article, correction, plain, sample

DUMPS = sorted(Path(__file__).parent.glob("state-format-*.json.gz"))
EXTRAS = [
    article("bad", ""),
    {
        "kind": "feedback",
        "document": {"source": "Meridian Wire", "id": "a08"},
        "label": "novel",
        "value": True,
        "sentence": 0,
    },
    {
        "kind": "feedback",
        "document": {"source": "@haulier_pat", "id": "t02"},
        "label": "sentiment",
        "value": "negative",
    },
    correction("move", document={"source": "The Lantern", "id": "a22"}),
    correction("publisher", name="Velmouth Media", sources=["Velmouth Courier", "Harbour Herald"]),
    correction("merge_entity", entity="The Mayor", into="Helena Voss"),
    correction("mute", what="source", name="The Lantern"),
    correction("forget", source="@stargazer_kim"),
    correction("add_feed", url="https://meridianwire.example/feed.xml"),
]


def what_users_see(service):
    seen = {
        "documents": service.documents,
        "stories": {name: service.story(name) for name in service.stories},
        "sources": plain(service.client.sources()),
        "graph": plain(service.client.graph()),
        "alerts": service.alerts(),
        "rejected": service.rejected,
    }
    return plain(seen)


def dump(service):
    readers = {
        b"string": lambda key: service.redis.get(key).decode(),
        b"hash": lambda key: {
            name.decode(): value.decode() for name, value in service.redis.hgetall(key).items()
        },
        b"zset": lambda key: {
            name.decode(): n for name, n in service.redis.zrange(key, 0, -1, withscores=True)
        },
    }
    keys = {}
    for key in service.redis_keys():
        if (kind := service.redis.type(key)) in readers:
            keys[key.decode().partition(":")[2]] = kind.decode(), readers[kind](key)
    return keys


def load(service, keys):
    """This Kafka lacks the records that the state was built from, so every task starts at offset 0."""
    for name, (kind, value) in keys.items():
        key = f"{service.settings.prefix}:{name}"
        if name.startswith("task:") and "progress" in value:
            progress = json.loads(value["progress"]) | {"offset": 0, "marks": {}}
            value = value | {"offset": 0, "progress": json.dumps(progress)}
        if kind == "hash":
            service.redis.hset(key, mapping=value)
        else:
            (service.redis.zadd if kind == "zset" else service.redis.set)(key, value)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        with start_servers(environment), Service(environment) as running:
            running.start()
            running.send({"kind": "watch", "id": "flood", "query": "flood AND Kessock"}, *sample(), *EXTRAS)
            running.stop()
            saved = {"keys": dump(running), "seen": what_users_see(running)}
    target = Path(__file__).with_name(f"state-format-{FORMAT}.json.gz")
    target.write_bytes(gzip.compress(json.dumps(saved).encode(), mtime=0))
