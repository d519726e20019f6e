"""Plays a corpus again and again through Kafka and Redis, each time later and with other words."""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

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
    """Publish a lap as one burst, print its figures, and return its articles a second."""
    started, used, by_agent, peak = time.monotonic(), cpu_used(workers), agents_cpu(service.engine), 0
    service.engine.send(records)
    stock_times = []
    while until(service.engine.status).lag:
        assert all(worker.status() != psutil.STATUS_ZOMBIE for worker in workers), "a worker has exited"
        peak = max(peak, memory_used(workers))
        stock_times.append(stock())
        time.sleep(2)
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
    return rate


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
    parser.add_argument("--laps", type=int, default=10)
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
            for lap in range(options.laps):
                print(f"Lap {lap + 1}: ", end="")
                # Every lap ends before the corpus's own dates, so none is in the future.
                rate = run_lap(
                    service, workers, list(varied(rows, rare, lap, span * (lap - options.laps))), stock
                )
            status = service.engine.status()
            print(f"{status.accepted} accepted, {status.rejected} rejected", flush=True)
            later = as_inputs(rows[: PACED_ARTICLES + RECOVERY_ARTICLES])
            report_delays(service, later[:-RECOVERY_ARTICLES], rate / 2)
            report_recoveries(service, servers, later[-RECOVERY_ARTICLES:])


if __name__ == "__main__":
    main()
