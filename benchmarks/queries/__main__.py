"""Times every query, route and command on Redis, with a small archive and a tenfold one."""

import argparse
import compileall
import tempfile
from collections import Counter
from pathlib import Path

import newsloom
from agents.core.stories import DOCUMENTS
from benchmarks.common import cpu_seconds, read_rows, stock_spacy_seconds
from benchmarks.queries.archive import fill, multiplied
from benchmarks.queries.calls import WATCHES, WHOLE_TABLES
from benchmarks.queries.timing import timed_calls
from newsloom.readers.files import Upload
from newsloom.wiring import cluster
from stream.kafka.store import RedisStore
from stream.topics import Input
from tests.live import ROOT, Service, addresses, start_servers

GOALS = {"method": 0.2, "route": 0.2, "command": 0.5}  # seconds


def analysed(rows):
    """A client of the embedded engine, with watches, a source list and a rejected record."""
    client = newsloom.analyze([*({"kind": "watch", "id": name, "query": name} for name in WATCHES), *rows])
    describe(client, rows)
    return client


def describe(client, rows):
    sources = sorted({row["source"] for row in rows})
    listed = "".join(f'"{name}",{("left", "centre", "right")[at % 3]}\n' for at, name in enumerate(sources))
    client.load_sources(Upload("sources.csv", f"source,leaning\n{listed}".encode()))
    client.engine.send([Input("articles", b"{}")])


def report_size(service, before):
    articles, sizes = service.view.count(DOCUMENTS), Counter()
    used = service.redis.info("memory")["used_memory"] - before
    for key in (*service.redis_keys("table:*"), *service.redis_keys("order:*")):
        sizes[key.decode().split(":")[2]] += service.redis.memory_usage(key, samples=0)
    print(f"{articles:,} articles take {used / 1e6:.0f} MB of Redis, {used / articles / 1e3:.1f} kB each")
    print("  kB:", ", ".join(f"{name} {size / articles / 1e3:.2f}" for name, size in sizes.most_common(14)))


def report_times(small, large, stock):
    print("\nMilliseconds, small and tenfold: elapsed; CPU with Redis's. Then, tenfold: the first call's CPU")
    print(f"time, and the CPU time in articles of stock spaCy, which takes {stock * 1000:.0f} ms for one.")
    for (kind, name, given, few), (*_, many) in sorted(zip(small, large, strict=True), key=_by_kind_and_time):
        times = few.elapsed, many.elapsed, few.cpu, many.cpu, many.first
        whole = name in WHOLE_TABLES and kind != "command"
        verdict = "whole" if whole else "OVER" if many.elapsed > GOALS[kind] else ""
        figures = "".join(f"{seconds * 1000:7.0f}" for seconds in times)
        print(f"{figures}{many.cpu / stock:7.2f} {verdict:5} {kind} {name} {str(given or '')[:60]}")


def _by_kind_and_time(pair):
    kind, _, _, time = pair[1]
    return kind, -time.cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--count", type=int, default=3000, help="articles in the small archive")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the calls' kind and name, such as `route`")
    options = parser.parse_args()
    for package in ("agents", "newsloom", "stream"):  # as an installed package is
        compileall.compile_dir(ROOT / package, quiet=1)
    rows = read_rows(options.articles, options.count)
    engine, times = analysed(rows).engine, []
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        with start_servers(environment, redis={"appendfsync": "no", "auto-aof-rewrite-percentage": 0}):
            for size in (1, 10):
                with Service(environment) as service:
                    service.start()  # it makes the topics and the generation
                    service.stop()
                    before = service.redis.info("memory")["used_memory"]
                    fill(RedisStore(cluster(service.settings)), multiplied(engine.store, engine.view, size))
                    report_size(service, before)
                    index = service.client.search_index()
                    print(f"  indexed in {cpu_seconds(index.refresh):.0f} s", flush=True)
                    times.append(list(timed_calls(service, options.repeats, options.only)))
    report_times(*times, stock_spacy_seconds([row["text"] for row in rows[:: len(rows) // 30]]))


if __name__ == "__main__":
    main()
