"""The whole pipeline beside stock spaCy: embedded, through Kafka and Redis, and the alerts' delay."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import agents_cpu, cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until

WARM_UP = 100  # articles that load the models and fill the caches before the clock starts
STOCK_SAMPLE = 200


def as_inputs(rows):
    return [Input("articles", json.dumps(row).encode(), key=row["id"]) for row in rows]


def embedded(warm, timed):
    engine = EmbeddedEngine(topology(load_settings()))
    engine.send(warm)
    before = agents_cpu(engine)
    seconds = cpu_seconds(lambda: engine.send(timed)) / len(timed)
    for agent, used in (agents_cpu(engine) - before).most_common():
        print(f"  {agent:14}{used / len(timed) * 1000:7.2f} ms")
    return seconds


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
    inputs, end = as_inputs(rows), WARM_UP + options.count
    warm, timed, paced = inputs[:WARM_UP], inputs[WARM_UP:end], inputs[end:]

    texts = [f"{row['title']}\n\n{row['text']}" for row in rows[WARM_UP:end]]
    sample = texts[:: max(1, len(texts) // STOCK_SAMPLE)]
    stock = stock_spacy_seconds(sample) * np.mean([len(t) for t in texts]) / np.mean([len(t) for t in sample])
    alone = embedded(warm, timed)
    print(
        f"stock spaCy {stock * 1000:.1f} ms an article, embedded {alone * 1000:.1f} ms: {stock / alone:.2f}x"
    )
    if not options.workers:
        return
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        with start_servers(environment), Service(environment) as service:
            for _ in range(options.workers):
                service.start()
            work_off(service, warm)
            cpu, rate = full_load(service, timed)
            print(f"through Kafka {cpu * 1000:.1f} ms: {cpu / alone:.2f}x embedded; {rate:.1f} a second")
            report_delays(service, paced, rate / 2)


if __name__ == "__main__":
    main()
