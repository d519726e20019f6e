"""Checks a settled service against what Kafka holds, trusting none of the service's own counts.

Each task after intake is run again from the round's first state, with no faults, on the records of its
partition. Its rows, and the records that it sent, must be the same byte for byte.
"""

import json
from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple
from unittest.mock import patch

from agents.alerts.tables import ALERTS
from agents.novelty.agent import NoveltyAgent
from benchmarks.chaos.faults import within
from benchmarks.chaos.worker import poison_novelty
from newsloom.wiring import cluster, topology
from stream.kafka.copies import copy_of
from stream.kafka.outbox import unpack
from stream.kafka.store import RedisStore
from stream.kafka.task_store import TaskStore
from stream.memory import MemoryStore
from stream.placement import placed
from stream.task import Progress, Task, task_name
from stream.topics import Message, Origin
from stream.view import View
from tests.live import until
from tests.support import plain

RECOUNT_BATCH = 100
DELIVERY_SECONDS = 90


class State(NamedTuple):
    rows: dict  # by table and partition, then by key: the write's number and the row
    progress: dict  # by task
    unsent: dict  # by task, the outputs in its outbox


def read_state(service):
    store, rows = RedisStore(cluster(service.settings)), {}
    with store.connection() as client:
        names = [key.decode().split(":", 2)[1:] for key in client.keys(store.key("*", "*"))]
        tasks = [name for kind, name in names if kind == "task"]
        unsent = {}
        for task in tasks:
            parts = defaultdict(list)
            for entry, fields in client.xrange(store.key("outbox", task)):
                parts[entry.partition(b"-")[0]].append(fields[b"outputs"])
            unsent[task] = [output for each in parts.values() for output in unpack(each)]
    for table, partition in (name.rsplit(":", 1) for kind, name in names if kind == "table"):
        rows[table, int(partition)] = _rows(store, table, int(partition))
    states = TaskStore(store, "").states(tasks)
    return State(rows, {task: state.progress for task, state in states.items()}, unsent)


def verify(service, baseline, acknowledged, readers):
    """What is wrong, in words; nothing if the service was exact."""
    flow = topology(service.settings)
    state, logs = until(lambda: _at_rest(service))
    recount = Recount(flow, baseline, logs)
    yield from _check_intake(flow, baseline, state, logs, acknowledged)
    yield from _check_counts(state, recount)
    yield from _check_tables(state, recount.store)
    yield from _check_outputs(flow, baseline, logs, recount)
    yield from _check_sums(service)
    yield from _check_readers(flow, baseline, recount, readers)
    yield from _check_developments(service)


def verify_raised(service, baseline, partitions, readers):
    """The same once the partitions have been raised, while no worker runs. Gives the state too."""
    flow, state, logs = topology(service.settings), read_state(service), service.logs()
    read = {  # what still waits for a worker is checked with the rest of the round
        topic.name: [
            record
            for record in logs[topic.name]
            if record.offset < state.progress[task_name(stage.name, topic.name, record.partition)].offset
        ]
        for stage in flow.stages[1:]
        for topic in stage.topics
    }
    recount = Recount(flow, baseline, read)
    view, moved = View(recount.store, flow.partitions), MemoryStore()
    stays = recount.store.dump().keys()
    for stage in flow.stages[1:]:
        for placement in stage.placements(view) if stage.topics[0].partitioned and stage.placements else ():
            stays = [place for place in stays if place[0] not in (placement.table.name, *placement.beside)]
            for table, partition, rows in placed(placement, recount.store, flow.partitions, partitions):
                moved.apply(partition, {table: dict(rows)})
    for table, partition in stays:
        moved.apply(partition, {table: _rows(recount.store, table, partition)})
    problems = (
        *_check_counts(state, recount),
        *_check_tables(state, moved),
        *_check_outputs(flow, baseline, logs, recount),
    )
    readers.earlier |= recount.alerts
    return [f"after raising the partitions, {problem}" for problem in problems], state


def _rows(store, table, partition):
    numbers = dict(store.keys(table, partition))
    values = store.values(table, partition, list(numbers))
    return {key: (number, value) for (key, number), value in zip(numbers.items(), values, strict=True)}


def _at_rest(service):
    """A worker that starts may send records of its own, so the state is read on both sides of the logs."""
    state, logs = read_state(service), service.logs()
    return not service.engine.status().lag and state == read_state(service) and (state, logs)


class Recount:
    def __init__(self, flow, baseline, logs):
        self.store, self.progress, self.outputs, self.alerts = MemoryStore(), {}, [], set()
        self.disordered = []  # tasks to which a sender's records came out of order
        for (table, partition), rows in baseline.rows.items():
            self.store.apply(partition, {table: rows})
        with patch.object(NoveltyAgent, "on_document", NoveltyAgent.on_document):
            poison_novelty()
            self._run_tasks(flow, baseline, logs)

    def _run_tasks(self, flow, baseline, logs):
        for stage in flow.stages[1:]:
            [topic] = stage.topics
            for partition in range(flow.partitions_of(topic)):
                name = task_name(stage.name, topic.name, partition)
                first = baseline.progress.get(name, Progress()).copy()
                first.high_water_marks = {}  # repeats are dropped here, and not by the service's own means
                records = [r for r in _distinct(logs[topic.name]) if r.partition == partition]
                messages = [_message(topic, record) for record in records if record.offset >= first.offset]
                self.progress[name] = self._run(
                    Task(flow, stage, partition, self.store, first), partition, messages
                )
                if self.progress[name].processed != first.processed + len(messages):
                    self.disordered.append(name)

    def _run(self, task, partition, messages):
        size = 1 if messages and messages[0].topic == "raised" else RECOUNT_BATCH  # to see every alert's row
        for at in range(0, len(messages), size):
            for commit in task.run(messages[at : at + size]):
                self.store.apply(partition, commit.changes)
                self.outputs += commit.outputs
                self.alerts |= {
                    (row[0], key) for key, row in commit.changes.get(ALERTS.name, {}).items() if row
                }
        return task.committed


def _check_intake(flow, baseline, state, logs, acknowledged):
    """Each record that the run sends holds one item, so it has exactly one outcome."""
    outputs = (
        record for topic in flow.topics.values() if not topic.public for record in _distinct(logs[topic.name])
    )
    outcomes = Counter(origin[:2] for record in outputs if (origin := _origin(record)))
    inputs = [(topic.name, record) for topic in flow.stages[0].topics for record in logs[topic.name]]
    if lost := acknowledged - {record.value for _, record in inputs}:
        yield f"Kafka lacks {len(lost)} records that it acknowledged"
    counts = Counter()
    for topic, record in inputs:
        name = task_name(flow.stages[0].name, topic, record.partition)
        if record.offset >= baseline.progress.get(name, Progress()).offset and not copy_of(record):
            counts[name] += 1
            found = outcomes[name, record.offset]
            if found != 1 and record.value in acknowledged:
                yield f"offset {record.offset} of {name} has {found} outcomes"
    for name, count in counts.items():
        counted = state.progress[name].processed - baseline.progress.get(name, Progress()).processed
        if counted != count:
            yield f"{name} processed {counted} records of {count}"


def _check_counts(state, recount):
    yield from (f"{name} was sent records out of order" for name in recount.disordered)
    for name, expected in recount.progress.items():
        found = state.progress.get(name, Progress())
        if found.processed != expected.processed:
            yield f"{name} processed {found.processed} records of {expected.processed}"
        if found.rejected != expected.rejected:
            yield f"{name} rejected {found.rejected} records, and the recount {expected.rejected}"


def _check_tables(state, store):
    """Every row, and its number too, since readers hold those as cursors."""
    expected = store.dump()
    for place in sorted(state.rows.keys() | expected.keys()):
        rows = state.rows.get(place, {})
        if [(key, row) for key, (_, row) in rows.items()] != expected.get(place, []):
            keys = {key for key, _ in {(k, r) for k, (_, r) in rows.items()} ^ set(expected.get(place, []))}
            where = sorted(keys)[:3] or "order"
            yield f"{place[0]}, partition {place[1]}, differs from the recount in {where}"
        elif [(key, number) for key, (number, _) in rows.items()] != store.keys(*place):
            yield f"{place[0]}, partition {place[1]}, has other cursors than the recount"


def _check_outputs(flow, baseline, logs, recount):
    """Kafka has every output and no other, and each repeat is the same as the first."""
    expected = {
        (
            output.topic,
            output.partition,
            output.origin.task,
            output.origin.offset,
            output.origin.index,
        ): bytes(output.value)
        for output in chain(recount.outputs, *baseline.unsent.values())
        if output.topic in flow.topics and not flow.topics[output.topic].compacted
    }
    found = defaultdict(set)
    for name, topic in flow.topics.items():
        for record in () if topic.compacted else logs[name]:
            if origin := _origin(record):
                found[name, record.partition, *origin].add(record.value)
    problems = Counter()
    for place in expected.keys() | found.keys():
        topic, _, task, offset, _ = place
        is_recounted = task in recount.progress and offset >= baseline.progress.get(task, Progress()).offset
        if place not in found:
            problems[f"from {task} to {topic} were lost"] += 1
        elif len(found[place]) > 1:
            problems[f"from {task} to {topic} were different the second time"] += 1
        elif (is_recounted or place in expected) and found[place] != {expected.get(place)}:
            problems[f"from {task} to {topic} differ from the recount"] += 1
    yield from (f"{count} records {problem}" for problem, count in problems.items())


def _check_sums(service):
    documents, stories = until(lambda: [(service.documents.values(), service.stories)])[0]
    counted = {
        "articles": Counter(
            d["story"] for d in documents if d["kind"] == "article" and not d["duplicate_of"]
        ),
        "tweets": Counter(d["story"] for d in documents if d["kind"] == "tweet"),
    }
    for kind, counts in counted.items():
        if counts != Counter({name: story[kind] for name, story in stories.items()}):
            yield f"the {kind} of the stories differ from the documents"


def _check_readers(flow, baseline, recount, readers):
    """An alert that was forgotten since may or may not have been read. A webhook may get one again."""
    old = {(number, key) for key, (number, _) in baseline.rows.get((ALERTS.name, 0), {}).items()}
    earlier = old | readers.earlier
    stored = View(recount.store, flow.partitions).since(ALERTS, 0, 10**9)
    due = {(number, key) for number, key, row in stored if row.feed and not row.replayed} - (
        old - readers.earlier
    )
    if not within(lambda: due <= set(readers.streamed), DELIVERY_SECONDS):
        yield f"the event stream missed {len(due - set(readers.streamed))} alerts"
    if len(set(readers.streamed)) < len(readers.streamed) or set(readers.streamed) - recount.alerts - earlier:
        yield "the event stream repeated an alert, or gave one that the recount lacks"
    ids = {key for _, key in due}
    if not within(lambda: ids <= set(readers.webhook.ids), DELIVERY_SECONDS):
        yield f"the webhook missed {len(ids - set(readers.webhook.ids))} alerts"
    if set(readers.webhook.ids) - {key for _, key in recount.alerts | earlier}:
        yield "the webhook got an alert that the recount lacks"


def _check_developments(service):
    """The topic may take a few seconds to be mended after a stalled worker's late write."""

    def agrees():
        # `only_in` depends on the story's other developments, so a query has it and the topic leaves it null.
        current = {each["id"]: each | {"only_in": None} for each in plain(service.client.developments())}
        return service.changelog("developments") == current

    if not within(agrees, DELIVERY_SECONDS, pause=1):
        yield "the developments topic differs from the stored developments"


def _origin(record):
    header = dict(record.headers).get("origin")
    return header and tuple(json.loads(header))


def _distinct(records):
    """The first record of each origin."""
    first = {}
    for record in records:
        first.setdefault((record.partition, _origin(record) or record.offset), record)
    return first.values()


def _message(topic, record):
    origin = _origin(record)
    return Message(
        topic=topic.name,
        partition=record.partition,
        offset=record.offset,
        value=record.value or b"",
        arrived=record.timestamp / 1000,
        origin=origin and Origin(*origin),
        replayed="replayed" in dict(record.headers),
    )
