"""The whole pipeline beside stock spaCy: embedded, through Kafka and Redis, and the alerts' delay."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from msgspec.structs import replace

from benchmarks.common import agents_cpu, cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until

WARM_UP = 100  # articles that load the models and fill the caches before the clock starts
STOCK_EVERY = 5  # stock spaCy is slow, so it reads a sample
# Few articles need the language identifier, so without this one it would be loaded after the warm-up.
UNDECLARED = {"id": "warm-up", "source": "Harbour Post", "text": "Velmouth ferry sails again"}


def as_inputs(rows):
    return [Input("articles", json.dumps(row).encode(), key=row["id"]) for row in rows]


class Embedded:
    """Times the embedded engine and stock spaCy, on the same articles, in turns."""

    def __init__(self, warm):
        self._engine = EmbeddedEngine(topology(load_settings()))
        self._engine.send(as_inputs(warm))
        self._by_agent = agents_cpu(self._engine)
        self._articles = self._seconds = self._stock_seconds = 0

    def time(self, rows):
        texts, inputs = [f"{row['title']}\n\n{row['text']}" for row in rows], as_inputs(rows)
        sample = texts[::STOCK_EVERY]
        self._stock_seconds += stock_spacy_seconds(sample) * len(sample) * _length(texts) / _length(sample)
        self._seconds += cpu_seconds(lambda: self._engine.send(inputs))
        self._articles += len(rows)

    def report(self):
        """Returns the engine's CPU seconds an article."""
        for agent, used in (agents_cpu(self._engine) - self._by_agent).most_common():
            print(f"  {agent:14}{used / self._articles * 1000:7.2f} ms")
        stock, alone = self._stock_seconds / self._articles, self._seconds / self._articles
        print(f"stock spaCy {stock * 1000:.1f} ms, embedded {alone * 1000:.1f} ms: {stock / alone:.2f}x")
        return alone


def _length(texts):
    return sum(map(len, texts))


def work_off(service, inputs):
    service.engine.send(inputs)
    until(lambda: service.engine.settle(5), 3600)


def full_load(service, timed):
    """The workers' CPU seconds an article, and the articles a second."""

    def used():
        return sum(sum(psutil.Process(worker.pid).cpu_times()[:2]) for worker in service.processes)

    cpu, started = used(), time.monotonic()
    work_off(service, timed)
    return (used() - cpu) / len(timed), len(timed) / (time.monotonic() - started)


def delays(service, paced, rate):
    """For each alert, the seconds from its article's publishing to its being on the alerts topic."""
    started, sent = time.time(), {}
    for number, record in enumerate(paced):
        due = started + number / rate
        time.sleep(max(0, due - time.time()))
        sent[record.key.encode()] = due
        service.engine.send([record])
    work_off(service, [])
    logs = service.logs(since=started)
    by_place = {(name, r.partition, r.offset): r for name, records in logs.items() for r in records}

    def cause(record):
        while origin := dict(record.headers).get("origin"):
            task, offset, _ = json.loads(origin)
            _, topic, partition = task.split(":")
            record = by_place[topic, int(partition), offset]
        return record.key

    return [alert.timestamp / 1000 - sent[key] for alert in logs["alerts"] if (key := cause(alert)) in sent]


def report_delays(service, paced, rate):
    seconds = np.array(delays(service, paced, rate))
    median, tail = np.percentile(seconds, [50, 99])
    print(
        f"at {rate:.1f} a second, {np.mean(seconds <= 1):.1%} of {len(seconds)} alerts came within 1 s; "
        f"median {median:.2f} s, 99th percentile {tail:.2f} s, longest {seconds.max():.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=2, help="0 leaves Kafka out")
    options = parser.parse_args()
    rows = read_rows(options.articles, WARM_UP + 2 * options.count)
    middle, end = WARM_UP + options.count // 2, WARM_UP + options.count
    warm = [UNDECLARED | {"published_at": rows[0]["published_at"]}, *rows[:WARM_UP]]
    embedded = Embedded(warm)
    if not options.workers:
        embedded.time(rows[WARM_UP:end])
        embedded.report()
        return
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        # Half before the workers' turn and half after, since the machine's own speed drifts.
        embedded.time(rows[WARM_UP:middle])
        with start_servers(environment), Service(environment) as service:
            for _ in range(options.workers):
                service.start()
            [undeclared] = as_inputs(warm[:1])  # each worker has an identifier of its own to load
            copies = [replace(undeclared, partition=p) for p in range(service.settings.partitions)]
            work_off(service, copies + as_inputs(warm[1:]))
            cpu, rate = full_load(service, as_inputs(rows[WARM_UP:end]))
            embedded.time(rows[middle:end])
            alone = embedded.report()
            print(f"through Kafka {cpu * 1000:.1f} ms: {cpu / alone:.2f}x embedded; {rate:.1f} a second")
            report_delays(service, as_inputs(rows[end:]), rate / 2)


if __name__ == "__main__":
    main()
