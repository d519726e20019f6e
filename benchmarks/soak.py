"""Plays a corpus again and again through Kafka and Redis, each time later and with other words."""

import argparse
import json
import re
import tempfile
import time
import zlib
from collections import Counter
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import psutil

from benchmarks.common import read_rows
from newsloom.views import stories
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until

CHANGED_WORDS = 0.15
MEGABYTE = 2**20


def varied(rows, lap, shift):
    """Some long words and names get new spellings, so that this lap's articles are no copies."""

    @cache
    def respelt(word):
        changed = zlib.crc32(f"{lap} {word.lower()}".encode()) % 100 < CHANGED_WORDS * 100
        return word[:3] + "aeiou"[lap % 5] + "lr"[lap // 5 % 2] + word[3:] if changed else word

    def vary(text):
        return re.sub(r"[A-Za-z]{5,}", lambda word: respelt(word[0]), text)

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--laps", type=int, default=10)
    parser.add_argument("--limit", type=int, help="articles a lap")
    parser.add_argument("--retain", type=int, default=5000, help="articles; half as many stories and alerts")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    rows = read_rows(options.articles, options.limit)
    first, last = (datetime.fromisoformat(row["published_at"]) for row in (rows[0], rows[-1]))
    span = last - first + timedelta(days=1)
    retention = {"articles": options.retain, "stories": options.retain // 2, "alerts": options.retain // 2}
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        settings = {f"retain_{what}": count for what, count in retention.items()}
        with start_servers(environment), Service(environment, **settings) as service:
            workers = [psutil.Process(service.start().pid) for _ in range(options.workers)]
            print("lap  CPU ms an article  workers MB  at peak MB  Redis MB  largest lag  reprints")
            for lap in range(options.laps):
                used, peak, lag = cpu_used(workers), 0, 0
                # Each lap is one burst. The last has the corpus's own dates, so none is in the future.
                service.engine.send(varied(rows, lap, span * (lap + 1 - options.laps)))
                while waiting := until(service.engine.status).lag:
                    assert all(w.status() != psutil.STATUS_ZOMBIE for w in workers), "a worker has exited"
                    peak, lag = max(peak, memory_used(workers)), max(lag, waiting)
                    time.sleep(2)
                cost = (cpu_used(workers) - used) / len(rows) * 1000
                redis = service.redis.info("memory")["used_memory"]
                reprints = sum(story["reprints"] for story in stories.stories(service.view))
                print(
                    f"{lap + 1:3} {cost:18.1f} {memory_used(workers) // MEGABYTE:10} "
                    f"{peak // MEGABYTE:12} {redis // MEGABYTE:9} {lag:12} {reprints:9}",
                    flush=True,
                )
                print(f"    {largest_tables(service)}", flush=True)
            status = service.engine.status()
            print(f"{status.accepted} accepted, {status.rejected} rejected")


if __name__ == "__main__":
    main()
