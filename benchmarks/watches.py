"""What many watches add to the cost of a run, and to that of one very long article.

python -m benchmarks.watches DATA/allsides/articles.jsonl.gz

Each case runs in a child process, under a cap on memory and time. It fails if a goal is missed.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from agents.alerts.tables import ALERTS
from agents.core.documents import Document
from agents.core.identity import DocRef
from agents.core.stories import DOCUMENTS
from agents.intake.fields import TOPICS
from agents.novelty.tables import WATCHED
from benchmarks.capped import Measured, run_capped
from benchmarks.common import agents_cpu, read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

WATCHES, COMMON, WARM_UP = 2_000, 300, 20
LONG_CHARACTERS, LONG_WATCHES = 600_000, 250
MOST_RUN_RATIO, MOST_LONG_RATIO, MOST_MORE_MEGABYTES = 1.5, 2.0, 300
Row = dict[str, Any]


class Result(NamedTuple):
    seconds: Counter[str]  # of each agent's CPU time
    matches: int
    alerts: int
    names: list[str]  # of people, places and organizations, as queries; the most mentioned first


def names_in(documents: Iterable[Document]) -> list[str]:
    found = (name for document in documents for sentence in document.sentences for name in sentence.entities)
    names = Counter(name for name in found if name.replace(" ", "").isalpha())
    return [f'"{name}"' for name, _ in names.most_common()]


def mixed_queries(names: list[str]) -> list[str]:
    """The commonest names, and then queries that ask for two of the other names together."""
    rng = random.Random(1)
    return names[:COMMON] + [" ".join(rng.sample(names[COMMON:], 2)) for _ in range(WATCHES - COMMON)]


def long_article(articles: list[Row]) -> Row:
    text = "\n\n".join(row["text"] for row in articles)[:LONG_CHARACTERS]
    return {"id": "long", "source": "Anthology", "title": "A year of news", "text": text}


def run(warm_up: list[Row], queries: list[str], articles: list[Row]) -> Result:
    engine = EmbeddedEngine(topology(load_settings()))
    engine.send(Input(TOPICS["article"], encode(row)) for row in warm_up)
    engine.send(Input(TOPICS["watch"], encode({"id": f"w{i}", "query": q})) for i, q in enumerate(queries))
    before = agents_cpu(engine)
    engine.send(Input(TOPICS["article"], encode(row)) for row in articles)
    assert not any(agent.rejected for agent in engine.status().agents)
    seconds, view = agents_cpu(engine) - before, engine.view
    stored = (view.get(DOCUMENTS, DocRef(row["source"], row["id"]).key) for row in articles)
    names = names_in(row.document for row in stored if row)
    return Result(seconds, view.count(WATCHED), view.count(ALERTS), names)


def compare(
    title: str, warm_up: list[Row], articles: list[Row], choose: Callable[[list[str]], list[str]]
) -> tuple[float, float]:
    """The ratio of CPU time with the watches to that without, and the megabytes that they add."""
    print(title)

    def measure(queries: list[str]) -> Measured[Result]:
        case = run_capped(run, warm_up, queries, articles, megabytes=3_000, cpu_seconds=300)
        seconds, matches, alerts, _ = case.result
        agents = ", ".join(f"{name} {seconds[name]:.2f}" for name in ("intake", "stories", "novelty"))
        print(
            f"  {len(queries):,} watches: {seconds.total():.2f} s ({agents}), {case.peak_megabytes:.0f} MB, "
            f"{matches:,} matches, {alerts:,} alerts"
        )
        return case

    alone = measure([])
    watched = measure(choose(alone.result.names))
    ratio = watched.result.seconds.total() / alone.result.seconds.total()
    megabytes = watched.peak_megabytes - alone.peak_megabytes
    print(f"  {ratio:.2f} times the CPU time, and {megabytes:.0f} MB more")
    return ratio, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--count", type=int, default=1_000)
    arguments = parser.parse_args()
    rows = read_rows(arguments.articles, WARM_UP + arguments.count)
    warm_up, articles = rows[:WARM_UP], rows[WARM_UP:]
    ratio, _ = compare(f"{len(articles):,} articles", warm_up, articles, mixed_queries)
    long = [long_article(articles)]
    long_ratio, megabytes = compare("One long article", warm_up, long, lambda names: names[:LONG_WATCHES])
    if ratio > MOST_RUN_RATIO or long_ratio > MOST_LONG_RATIO or megabytes > MOST_MORE_MEGABYTES:
        sys.exit("A goal was missed.")


if __name__ == "__main__":
    main()
