"""What chains costs beside stock spaCy, then the report's experiment: `python -m benchmarks.chains DATA`."""

import argparse
import random
from pathlib import Path

from agents.chains.features import mentions
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from benchmarks import chain_experiment
from benchmarks.chain_experiment import Record, analysed, send
from benchmarks.common import agents_cpu, cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.settings import load_settings
from stream.embedded import EmbeddedEngine

SAMPLE = 40
PINNED = 300


def speed(rows: list[Record], engine: EmbeddedEngine) -> None:
    rng = random.Random(0)
    sample = rng.sample(rows, SAMPLE)
    stock = stock_spacy_seconds([row["text"] for row in sample])

    def report(what: str, seconds: float) -> None:
        print(f"| {what} | {seconds * 1000:,.2f} ms | {seconds / stock:.3f} |", flush=True)

    print("| Work | CPU time | In articles of stock spaCy |\n| --- | --: | --: |")
    report("Stock spaCy, an article", stock)
    posts = [Post(kind="article", ref=DocRef("", ""), time=0, text=row["text"], lang="en") for row in sample]
    parses = parse_posts(posts, load_settings())
    report(
        "Finding dates, an article", cpu_seconds(lambda: [mentions(p.body, 18_000) for p in parses]) / SAMPLE
    )
    report("The agent, an article", agents_cpu(engine)["chains"] / len(rows))

    # The costliest case: one story, so a full window, and articles alike enough that no link is empty.
    crowded = analysed([])
    send(crowded, [{**row, "story": "one"} for row in rows if "impeach" in row["title"].lower()][:PINNED])
    report("An update of a full window", agents_cpu(crowded)["chains"] / crowded.status().accepted)


def main(data: Path) -> None:
    rows = read_rows(data / "allsides/articles.jsonl.gz")
    engine = analysed(rows)
    speed(rows, engine)
    chain_experiment.run(data, rows, engine, chain_experiment.index_of(engine))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds allsides, gva_incidents and timeline17")
    main(parser.parse_args().data)
