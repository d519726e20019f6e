"""Checks a settled service against what Kafka holds, trusting none of the service's own counts."""

import json
from collections import Counter, defaultdict
from unittest.mock import patch

from agents.alerts.tables import ALERTS
from agents.novelty.agent import NoveltyAgent
from benchmarks.chaos.worker import poison_novelty
from newsloom.wiring import cluster, topology
from stream.embedded import EmbeddedEngine
from stream.kafka.store import RedisStore
from stream.topics import Input
from tests.live import until
from tests.support import Results, plain

RECOUNT_BATCH = 100


def verify(service, acknowledged):
    """What is wrong, in words; nothing if the service was exact."""
    flow, status = topology(service.settings), service.engine.status()
    logs = service.logs()
    distinct = {name: _first_of_each_origin(logs[name]) for name, t in flow.topics.items() if not t.public}
    with patch.object(NoveltyAgent, "on_document", NoveltyAgent.on_document):
        poison_novelty()
        recount = EmbeddedEngine(flow)
        accepted = [Input("accepted", record.value) for record in distinct["accepted"].values()]
        for at in range(0, len(accepted), RECOUNT_BATCH):
            recount.send(accepted[at : at + RECOUNT_BATCH])
    return [
        *_check_intake(flow, logs, distinct, status),
        *_check_public_topics(flow, logs, distinct, acknowledged),
        *_check_counts(flow, distinct, status, recount),
        *_check_tables(service, recount),
        *_check_sums(service),
        *_check_alerts(service, logs, recount),
        *_check_developments(service),
    ]


def _check_intake(flow, logs, distinct, status):
    """Each input record here holds one item, so it has exactly one outcome."""
    inputs = [
        (f"intake:{t.name}:{r.partition}", r.offset) for t in flow.stages[0].topics for r in logs[t.name]
    ]
    accepted, rejected = (
        [origin[:2] for origin in distinct[name] if origin[0].startswith("intake:")]
        for name in ("accepted", "dead-letters")
    )
    if Counter(inputs) != Counter(accepted + rejected):
        yield f"{len(inputs)} inputs have {len(accepted) + len(rejected)} outcomes"
    if (status.accepted, status.agents[0].rejected) != (len(accepted), len(rejected)):
        yield f"intake counts {status.accepted} accepted, where Kafka has {len(accepted)}"


def _check_public_topics(flow, logs, distinct, acknowledged):
    if lost := acknowledged - {
        record.value for topic in flow.stages[0].topics for record in logs[topic.name]
    }:
        yield f"Kafka lacks {len(lost)} records that it acknowledged"
    if {r.value for r in logs["rejected"]} != {r.value for r in distinct["dead-letters"].values()}:
        yield "the rejected topic differs from what the agents rejected"


def _check_counts(flow, distinct, status, recount):
    for stage, counted, again in list(zip(flow.stages, status.agents, recount.status().agents, strict=True))[
        1:
    ]:
        expected = len(distinct[stage.topics[0].name])
        if counted.processed != expected:
            yield f"{stage.name} processed {counted.processed} records of {expected}"
        if counted.rejected != again.rejected:
            yield f"{stage.name} rejected {counted.rejected} records, and the recount {again.rejected}"


def _check_tables(service, recount):
    """Every row, byte for byte, against a run without faults over the same order of records."""
    store, expected = RedisStore(cluster(service.settings)), recount.store.dump()
    stored = {tuple(key.decode().split(":")[2:]) for key in service.redis_keys("table:*")}
    for table, partition in sorted(
        {(table, int(partition)) for table, partition in stored} | expected.keys()
    ):
        if not table.startswith(("alerts.", "rejections.")):  # these rows hold times of arrival
            keys = [key for key, _ in store.keys(table, partition)]
            rows = list(zip(keys, store.values(table, partition, keys) if keys else [], strict=True))
            if rows != expected.get((table, partition), []):
                yield f"{table}, partition {partition}, differs from the recount"


def _check_sums(service):
    documents = service.documents.values()
    originals = [d for d in documents if d["kind"] == "article" and not d["duplicate_of"]]
    counts = {
        "articles by story": (
            Counter(d["story"] for d in originals),
            {name: story["articles"] for name, story in service.stories.items()},
        ),
        "tweets by story": (
            Counter(d["story"] for d in documents if d["kind"] == "tweet"),
            {name: story["tweets"] for name, story in service.stories.items()},
        ),
        "articles by source": (
            Counter(d["source"] for d in originals),
            {row.source: row.articles for row in service.client.sources()},
        ),
    }
    yield from (f"{what} differ from the documents" for what, (a, b) in counts.items() if a != Counter(b))


def _check_alerts(service, logs, recount):
    def by_content(alerts):
        ids = defaultdict(set)
        for alert in alerts:
            ids[json.dumps({**alert, "id": None}, sort_keys=True)].add(alert["id"])
        return ids

    # An alert that is only for a story's or a watch's subscribers is stored, but is not on the topic.
    expected = by_content(plain(row.alert) for _, row in recount.view.rows(ALERTS) if row.feed)
    published = by_content(json.loads(r.value) for r in logs["alerts"])
    if lost := expected.keys() - published.keys():
        yield f"{len(lost)} alerts were lost"
    if doubled := [
        content for content, ids in published.items() if len(ids) > 1 or ids != expected.get(content)
    ]:
        yield f"{len(doubled)} alerts were published under a second id, or should not have been"
    if by_content(service.alerts()) != by_content(Results(recount).alerts()):
        yield "the stored alerts differ from the recount"


def _check_developments(service):
    """The topic may take a few seconds to be mended after a stalled worker's late write."""
    # `only_in` depends on the story's other developments, so a query has it and the topic leaves it null.
    current = {each["id"]: each | {"only_in": None} for each in plain(service.client.developments())}
    try:
        until(lambda: service.changelog("developments") == current, 20)
    except AssertionError:
        yield "the developments topic differs from the stored developments"


def _first_of_each_origin(records):
    first = {}
    for record in records:
        first.setdefault(tuple(json.loads(dict(record.headers)["origin"])), record)
    return first
