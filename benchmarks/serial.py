"""What an article costs each stage that has only one partition, as the archive fills and once it is full.

python -m benchmarks.serial DATA/allsides/articles.jsonl.gz

It parses a few hundred articles and replays them (see `replay.py`). It fails if the goal is missed.
"""

import argparse
import gc
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from agents.core.documents import Document
from agents.core.stories import STORIES
from agents.core.topics import ACCEPTED, WATCHES
from benchmarks.common import agents_cpu, read_rows, stock_spacy_seconds
from benchmarks.replay import replayed
from benchmarks.stories_harness import read_documents
from benchmarks.watches import mixed_queries, names_in
from newsloom.settings import Settings, load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input
from tests.live import Service, addresses, start_servers, until

GOAL_MILLISECONDS = 2.0
BATCH = 25  # what a worker takes at once under a backlog, which is 1 MB
STOCK_ARTICLES = 20
BUSY_PER_DAY = 500 * 86_400
WORKERS = "stories", "polarization", "developments", "credibility,surges,alerts"


def serial_engine(settings: Settings) -> EmbeddedEngine:
    """The events for the partitioned stages are still encoded, and then dropped."""
    flow = topology(settings)
    serial = (stage for stage in flow.stages[1:] if not stage.topics[0].partitioned)
    return EmbeddedEngine(replace(flow, stages=(flow.stages[0], *serial)))


def costs(engine: EmbeddedEngine, articles: Iterator[Document], count: int) -> dict[str, float]:
    """Each stage's CPU milliseconds for one of the next articles: decoding, its work, and encoding."""
    before, taken = agents_cpu(engine), islice(articles, count)
    with threadpool_limits(1):
        while batch := [Input(ACCEPTED.name, encode(article)) for article in islice(taken, BATCH)]:
            engine.send(batch)
    assert not engine.status().rejected
    return {agent: seconds / count * 1000 for agent, seconds in (agents_cpu(engine) - before).items()}


def report(label: str, milliseconds: dict[str, float]) -> float:
    """Returns the cost of the slowest stage."""
    ranked = Counter(milliseconds).most_common()
    print(f"{label}:", ", ".join(f"{agent} {cost:.2f}" for agent, cost in ranked), flush=True)
    return ranked[0][1]


def add_watches(engine: EmbeddedEngine, queries: Sequence[str]) -> None:
    engine.send(Input(WATCHES.name, encode({"id": f"w{i}", "query": q})) for i, q in enumerate(queries))


def worker_costs(articles: Iterator[Document], count: int) -> None:
    """Each stage's cost in a worker of its own, which also reads, commits and sends."""
    with tempfile.TemporaryDirectory() as home:
        environment = addresses(home)
        with start_servers(environment), Service(environment) as service:
            workers = {names: psutil.Process(service.start("--agents", names).pid) for names in WORKERS}

            def has_caught_up(sent: int) -> bool:
                agents = {agent.name: agent for agent in service.engine.status().agents}
                names = ",".join(WORKERS).split(",")
                return agents["stories"].processed >= sent and not any(agents[name].lag for name in names)

            for lap in (1, 2):  # the first loads the models
                records = [Input(ACCEPTED.name, encode(article)) for article in islice(articles, count)]
                before = {names: sum(worker.cpu_times()[:2]) for names, worker in workers.items()}
                own = agents_cpu(service.engine)
                service.engine.send(records)
                until(partial(has_caught_up, lap * count))
            own = agents_cpu(service.engine) - own
            for names, worker in workers.items():
                whole = sum(worker.cpu_times()[:2]) - before[names]
                part = sum(own[name] for name in names.split(","))
                print(f"{names}: {whole / count * 1000:.2f}, {whole / part:.2f} times the agents' own")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--parsed", type=int, default=800, help="articles to parse, and to time in each lap")
    parser.add_argument(
        "--retain", type=int, default=Settings.retain_articles, help="articles in the archive"
    )
    parser.add_argument("--per-day", type=float, help=f"articles dated a day; {BUSY_PER_DAY} is 500 a second")
    parser.add_argument("--kafka", action="store_true", help="instead, time workers on Kafka and Redis")
    options = parser.parse_args()
    rows, lap = read_rows(options.articles)[-options.parsed :], options.parsed
    parsed = read_documents(rows)
    gc.freeze()
    print("CPU milliseconds an article")
    articles = replayed(parsed, options.per_day)
    if options.kafka:
        worker_costs(articles, lap)
        return
    stories = Settings.retain_stories * options.retain // Settings.retain_articles
    engine = serial_engine(replace(load_settings(), retain_articles=options.retain, retain_stories=stories))
    costs(engine, articles, lap)  # which loads the models
    report(f"After {lap:,} articles", costs(engine, articles, lap))
    costs(engine, articles, max(options.retain // lap - 1, 1) * lap)
    full = costs(engine, articles, lap)
    slowest = report(f"With {options.retain:,} articles and {engine.view.count(STORIES):,} stories", full)
    queries = mixed_queries(names_in(parsed))
    add_watches(engine, queries)
    report(f"And with {len(queries):,} watches", costs(engine, articles, lap))
    sample = rows[:: max(len(rows) // STOCK_ARTICLES, 1)]
    stock = stock_spacy_seconds([f"{row['title']}\n\n{row['text']}" for row in sample])
    print(f"Stock spaCy: {stock * 1000:.0f}")
    if slowest > GOAL_MILLISECONDS:
        sys.exit(f"The slowest stage takes over {GOAL_MILLISECONDS:g} ms.")


if __name__ == "__main__":
    main()
