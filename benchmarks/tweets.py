"""Tweets through the whole pipeline, against stock spaCy alone: python -m benchmarks.tweets DATA

The tweets are CrisisLex's English ones. Those of three events get their subject and its reference, so that
depth, clustering and findings do their full work.
"""

import argparse
from pathlib import Path
from typing import Any

from agents.intake.linguistics import Text, linguist
from agents.intake.parsing import language_of
from agents.text.encoder import encoder
from benchmarks.common import agents_cpu, cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

WARM_UP = 200
STOCK_BATCH = 256  # spaCy's own default for this pipeline


def load_models(rows: list[dict[str, Any]]) -> None:
    """Those that the warm-up does not need. Some tweets that are marked as English are in other languages."""
    settings = load_settings()
    languages = {language_of(row["text"], row["lang"], settings) for row in rows}
    linguist(settings).parse([Text("Velmouth", lang) for lang in sorted(languages)])
    encoder(settings.cache)


def main(data: Path, limit: int | None) -> None:
    references = read_rows(data / "crisis_wikipedia/references.jsonl")
    subjects = {row["event"]: row["subject"] for row in references}
    events = {row["id"]: row["event"] for row in read_rows(data / "crisislex/labels.jsonl.gz")}
    rows = [row for row in read_rows(data / "crisislex/tweets.jsonl.gz") if row["lang"] == "en"][:limit]
    tweets = [Input("tweets", encode({**row, "subject": subjects.get(events[row["id"]])})) for row in rows]

    engine = EmbeddedEngine(topology(load_settings()))
    engine.send([*(Input("references", encode(row)) for row in references), *tweets[:WARM_UP]])
    load_models(rows)
    before, timed = agents_cpu(engine), tweets[WARM_UP:]
    ours = cpu_seconds(lambda: engine.send(timed)) / len(timed)
    stock = stock_spacy_seconds([row["text"] for row in rows[WARM_UP:]], STOCK_BATCH)

    print(f"{len(timed):,} tweets; CPU milliseconds for each")
    for agent, seconds in agents_cpu(engine).items():
        print(f"  {agent:16}{(seconds - before.get(agent, 0)) / len(timed) * 1000:7.3f}")
    print(f"{'whole pipeline':18}{ours * 1000:7.3f}  ({1 / ours:,.0f} a second)")
    print(f"{'stock nlp.pipe':18}{stock * 1000:7.3f}  ({1 / stock:,.0f} a second)")
    print(f"The pipeline runs at {stock / ours:.2f} times the rate of stock spaCy.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int, help="Take only the first so many tweets.")
    arguments = parser.parse_args()
    main(arguments.data, arguments.limit)
