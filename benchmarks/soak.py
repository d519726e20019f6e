"""Plays a corpus again and again through Kafka and Redis, each time later and with other words.

It fails unless the last lap keeps 90% of the second's rate, and memory is level once the retention is full.
"""

import argparse
import json
import math
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import psutil
import spacy

from agents.core.downloads import spacy_pipeline
from agents.core.stories import STORIES
from benchmarks.common import agents_cpu, cpu_seconds, read_rows
from benchmarks.pipeline import as_inputs, report_delays
from newsloom.settings import Settings, load_settings
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until

WORD = re.compile("[A-Za-z]{5,}")
RARE_SHARE = 0.02  # of the articles
MEGABYTE = 2**20
YARDSTICK_CHARACTERS = 1000
PACED_ARTICLES = 2000  # after the last lap, to time alerts with the state at its largest
RECOVERY_ARTICLES = 40
LEAST_RATE = 0.9  # of the second lap's; the first also fills the caches
MOST_GROWTH = 0.02  # of memory, for each lap after the retention is full


class Lap(NamedTuple):
    rate: float  # articles a second
    yardstick: float  # seconds
    workers: int  # bytes, at their peak
    redis: int


def rare_words(rows):
    articles = Counter(
        word for row in rows for word in set(WORD.findall(f"{row['title']} {row['text']}".lower()))
    )
    return {word for word, count in articles.items() if count <= RARE_SHARE * len(rows)}


def varied(rows, rare, lap, shift):
    """As in real news, common words recur and rare ones are new. So each lap has stories of its own."""

    def respelt(match):
        word = match[0]
        return word[:3] + "aeiou"[lap % 5] + "lr"[lap // 5 % 2] + word[3:] if word.lower() in rare else word

    def vary(text):
        return WORD.sub(respelt, text)

    for row in rows:
        published = datetime.fromisoformat(row["published_at"]) + shift
        record = {
            **row,
            "id": f"{lap}-{row['id']}",
            "url": None,
            "published_at": published.isoformat(),
            "title": vary(row["title"]),
            "text": vary(row["text"]),
        }
        yield Input("articles", json.dumps(record).encode(), key=record["id"])


def cpu_used(workers):
    return sum(sum(worker.cpu_times()[:2]) for worker in workers)


def memory_used(workers):
    return sum(worker.memory_info().rss for worker in workers)


def largest_tables(service):
    sizes = Counter()
    for key in service.redis_keys("table:*"):
        sizes[key.decode().split(":")[2]] += service.redis.memory_usage(key, samples=500)
    return ", ".join(f"{table} {size / MEGABYTE:.1f}" for table, size in sizes.most_common(16))


def yardstick(text):
    """A function that times stock spaCy on one text, since the machine's own speed drifts over an hour."""
    nlp = spacy.load(spacy_pipeline(load_settings().cache, "en_core_web_sm"))
    nlp(text)
    return lambda: cpu_seconds(lambda: nlp(text))


def run_lap(service, workers, records, stock):
    """Publish a lap as one burst, print its figures, and return them."""
    stock_times, peak = [stock()], memory_used(workers)
    started, used, by_agent = time.monotonic(), cpu_used(workers), agents_cpu(service.engine)
    service.engine.send(records)
    while until(service.engine.status).lag:
        assert all(worker.status() != psutil.STATUS_ZOMBIE for worker in workers), "a worker has exited"
        peak = max(peak, memory_used(workers))
        stock_times.append(stock())
        service.engine.settle(2)
    rate, each = len(records) / (time.monotonic() - started), 1000 / len(records)
    redis = service.redis.info("memory")["used_memory"]
    print(
        f"{rate:.1f} articles a second, {(cpu_used(workers) - used) * each:.1f} ms of CPU each; workers "
        f"{memory_used(workers) // MEGABYTE} MB, at most {peak // MEGABYTE}; Redis {redis // MEGABYTE} MB"
    )
    stock_seconds = statistics.mean(stock_times)
    print(f"  {rate * stock_seconds:.3f} articles in the {stock_seconds * 1000:.1f} ms of the yardstick")
    costs = (agents_cpu(service.engine) - by_agent).most_common(7)
    print("  ms:", ", ".join(f"{agent} {seconds * each:.1f}" for agent, seconds in costs))
    print(f"  MB: {largest_tables(service)}; {service.view.count(STORIES)} stories", flush=True)
    return Lap(rate, stock_seconds, peak, redis)


def meets_goals(laps, full_after):
    """The rate is taken relative to the yardstick. The retention is full after `full_after` laps."""
    early, last, level = laps[1], laps[-1], laps[full_after:]
    kept = last.rate * last.yardstick / (early.rate * early.yardstick)
    print(
        f"The last lap ran at {last.rate / early.rate:.0%} of the second's rate: {kept:.0%} by the yardstick"
    )
    if len(level) < 2:
        print(f"To judge the memory takes at least {full_after + 2} laps")
        return False
    workers, redis = (
        statistics.linear_regression(range(len(sizes)), sizes).slope / sizes[0]
        for sizes in ([lap.workers for lap in level], [lap.redis for lap in level])
    )
    print(
        f"From lap {full_after + 1}, memory grew by {workers:.1%} a lap in the workers, {redis:.1%} in Redis"
    )
    return kept >= LEAST_RATE and max(workers, redis) <= MOST_GROWTH


def recovery(service, servers, victim, records):
    """Seconds from `kill -9` of a process until `records` have been worked off."""
    psutil.Process(victim).kill()
    started = time.monotonic()
    service.engine.send(records)

    def has_caught_up():
        servers.tend()
        for worker in [worker for worker in service.processes if worker.poll() is not None]:
            service.processes.remove(worker)
            service.spawn("worker")
        return service.engine.settle(1)

    until(has_caught_up)
    return time.monotonic() - started


def report_recoveries(service, servers, records):
    def stories_worker():
        return next(w.pid for w in service.engine.status().workers if "stories:accepted:0" in w.tasks)

    victims = {"the worker with stories": stories_worker, "Redis": lambda: service.redis.info()["process_id"]}
    for turn, (name, victim) in enumerate(victims.items()):
        seconds = recovery(service, servers, victim(), records[turn :: len(victims)])
        print(
            f"After kill -9 of {name}, new articles were through every agent in {seconds:.1f} s", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--laps", type=int, default=10, choices=range(2, 11))
    parser.add_argument("--limit", type=int, help="articles a lap; the retention shrinks in proportion")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    corpus = read_rows(options.articles)
    rows = corpus[: options.limit]
    retention = {
        name: getattr(Settings, name) * len(rows) // len(corpus)
        for name in ("retain_articles", "retain_stories", "retain_alerts")
    }
    first, last = (datetime.fromisoformat(row["published_at"]) for row in (rows[0], rows[-1]))
    span, rare = last - first + timedelta(days=1), rare_words(rows)
    stock = yardstick(rows[0]["text"][:YARDSTICK_CHARACTERS])
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        with start_servers(environment) as servers, Service(environment, **retention) as service:
            workers = [psutil.Process(service.start().pid) for _ in range(options.workers)]
            laps = []
            for lap in range(options.laps):
                print(f"Lap {lap + 1}: ", end="")
                # Every lap ends before the corpus's own dates, so none is in the future.
                records = list(varied(rows, rare, lap, span * (lap - options.laps)))
                laps.append(run_lap(service, workers, records, stock))
            status = service.engine.status()
            print(f"{status.accepted} accepted, {status.rejected} rejected")
            met = meets_goals(laps, full_after=math.ceil(retention["retain_articles"] / len(rows)))
            later = as_inputs(corpus[-min(PACED_ARTICLES, len(rows)) - RECOVERY_ARTICLES :])
            report_delays(service, later[:-RECOVERY_ARTICLES], laps[-1].rate / 2)
            report_recoveries(service, servers, later[-RECOVERY_ARTICLES:])
    if not met:
        sys.exit("A goal was missed.")


if __name__ == "__main__":
    main()
