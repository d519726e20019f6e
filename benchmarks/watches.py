"""What many watches add to the cost of a run, and to that of one very long article.

python -m benchmarks.watches DATA/allsides/articles.jsonl.gz

Each case runs in a child process, under a cap on memory and time. It fails if a goal is missed.
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from agents.alerts.tables import ALERTS
from agents.intake.fields import TOPICS
from agents.novelty.tables import WATCHED
from benchmarks.capped import run_capped
from benchmarks.common import agents_cpu, read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

WATCHES, COMMON, WARM_UP = 2_000, 300, 20
LONG_CHARACTERS, LONG_WATCHES = 600_000, 250
MOST_RUN_RATIO, MOST_LONG_RATIO, MOST_MORE_MEGABYTES = 1.5, 2.0, 300
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*")
Row = dict[str, Any]


def names_in(articles: list[Row]) -> list[str]:
    """Runs of capitalized words inside sentences, as queries. Those in the most articles come first."""
    counts = Counter(name for row in articles for name in dict.fromkeys(_NAME.findall(row["text"])))
    return [f'"{name}"' if " " in name else name for name, _ in counts.most_common()]


def queries_for(articles: list[Row]) -> list[str]:
    """The commonest names, and then queries that ask for two of the other names together."""
    names, rng = names_in(articles), random.Random(1)
    return names[:COMMON] + [" ".join(rng.sample(names[COMMON:], 2)) for _ in range(WATCHES - COMMON)]


def long_article(articles: list[Row]) -> Row:
    text = "\n\n".join(row["text"] for row in articles)[:LONG_CHARACTERS]
    return {"id": "long", "source": "Anthology", "title": "A year of news", "text": text}


def run(warm_up: list[Row], queries: list[str], articles: list[Row]) -> tuple[Counter[str], int, int]:
    """Each agent's CPU seconds for the articles, and the numbers of matches and alerts."""
    engine = EmbeddedEngine(topology(load_settings()))
    engine.send(Input(TOPICS["article"], encode(row)) for row in warm_up)
    engine.send(Input(TOPICS["watch"], encode({"id": f"w{i}", "query": q})) for i, q in enumerate(queries))
    before = agents_cpu(engine)
    engine.send(Input(TOPICS["article"], encode(row)) for row in articles)
    assert not any(agent.rejected for agent in engine.status().agents)
    return agents_cpu(engine) - before, engine.view.count(WATCHED), engine.view.count(ALERTS)


def compare(title: str, warm_up: list[Row], queries: list[str], articles: list[Row]) -> tuple[float, float]:
    """The ratio of CPU time with the watches to that without, and the megabytes that they add."""
    cases = [run_capped(run, warm_up, q, articles, megabytes=3_000, cpu_seconds=300) for q in ([], queries)]
    print(title)
    for watches, case in zip((0, len(queries)), cases, strict=True):
        seconds, matches, alerts = case.result
        agents = ", ".join(f"{name} {seconds[name]:.2f}" for name in ("stories", "novelty", "alerts"))
        print(
            f"  {watches:,} watches: {seconds.total():.2f} s ({agents}), {case.peak_megabytes:.0f} MB, "
            f"{matches:,} matches, {alerts:,} alerts"
        )
    alone, watched = cases
    ratio = watched.result[0].total() / alone.result[0].total()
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
    ratio, _ = compare(f"{len(articles):,} articles", warm_up, queries_for(articles), articles)
    long = long_article(articles)
    common = [name for name in names_in(articles) if name.strip('"') in long["text"]][:LONG_WATCHES]
    long_ratio, megabytes = compare("One long article", warm_up, common, [long])
    if ratio > MOST_RUN_RATIO or long_ratio > MOST_LONG_RATIO or megabytes > MOST_MORE_MEGABYTES:
        sys.exit("A goal was missed.")


if __name__ == "__main__":
    main()
