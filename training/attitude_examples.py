"""Prepares the attitude model's examples: `python -m training.attitude_examples DATA OUT`."""

import argparse
import csv
import pickle
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.core.identity import DocRef
from agents.core.inputs import ParsedPost, Post
from agents.intake.linguistics import Text, linguist
from agents.intake.parsing import parse_posts
from agents.parsed import Parsed, Span
from agents.polarization.features import Reading
from agents.registry import Config
from agents.text.attitude_model import WordPieces
from agents.text.clauses import Clause, clause, quoted_by
from benchmarks.common import read_rows
from training import attitude_patterns

LABELS = ("neutral", "positive_1_to_2", "negative_1_to_2", "positive_2_to_1", "negative_2_to_1")
MODEL_LABELS = Path(__file__).with_name("data") / "attitude_labels.tsv"
PATTERNS, VOCABULARY = 4_000, 30_522


class Example(NamedTuple):
    set: str
    label: int
    clause: Clause
    parsed: Parsed
    spans: list[Span]  # two mentions in one sentence of running text, or else none

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.parsed.text.encode()) % (5 if self.set == "allsides" else 12) == 0


def labelled(data: Path, config: Config) -> Iterator[Example]:
    yield from _from_sentences("patterns", list(attitude_patterns.sentences(PATTERNS)), config)
    for name in ("directed-sentiment", "plover_relations", "newsmtsc"):
        yield from _from_sentences(name, read_rows(data / name / "train.jsonl"), config)
    labels = defaultdict(list)
    for row in csv.DictReader(MODEL_LABELS.read_text().splitlines(), delimiter="\t"):
        labels[row["article"]].append(row)
    for article in read_rows(data / "allsides/articles.jsonl.gz"):
        if rows := labels.get(article["id"]):
            post = _parsed(article, config)
            yield from (_from_article(post, row) for row in rows)


def _from_sentences(name: str, rows: list[dict[str, Any]], config: Config) -> Iterator[Example]:
    keys = ["target"] if name == "newsmtsc" else ["entity1", "entity2"]
    texts = [Text(r["text"], "en", tuple((r[key]["start"], r[key]["end"], "") for key in keys)) for r in rows]
    for row, parsed in zip(rows, linguist(config).parse(texts), strict=True):
        spans = parsed.entities
        if len(spans) == len(keys) and spans[-1].end <= (sentence := _sentence(parsed, spans[0])).end:
            label = next(i for i, known in enumerate(LABELS) if known.startswith(row["label"]))
            if name == "plover_relations" and label > 2:  # its rare backward labels are mostly wrong
                label -= 2
            first = spans[0] if len(spans) == 2 else None
            yield Example(
                name, label, clause(parsed, sentence, first, spans[-1]), parsed, spans if first else []
            )


def _from_article(post: ParsedPost, row: dict[str, str]) -> Example:
    parsed = post.title if post.title and row["part"] == "title" else post.body
    first, second = (
        Span(
            bisect_left(parsed.starts, int(row[f"start{n}"])), bisect_left(parsed.starts, int(row[f"end{n}"]))
        )
        for n in (1, 2)
    )
    if row["part"] == "title":
        found = clause(parsed, Span(0, len(parsed.words)), first, second, Reading(post).headline_names)
    elif row["part"] == "quotation":
        found = quoted_by(clause(parsed, _sentence(parsed, second), None, second))
    else:
        found = clause(parsed, _sentence(parsed, second), first, second)
    return Example(
        "allsides", LABELS.index(row["label"]), found, parsed, [first, second] * (row["part"] == "text")
    )


def _sentence(parsed: Parsed, mention: Span) -> Span:
    return parsed.sentences[bisect_right(parsed.sentences, mention.start, key=lambda span: span.start) - 1]


def _parsed(article: dict[str, Any], config: Config) -> ParsedPost:
    ref = DocRef(article["source"], article["id"])
    post = Post(kind="article", ref=ref, time=0, title=article["title"], text=article["text"], lang="en")
    return parse_posts([post], config)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("out", type=Path)
    arguments, config = parser.parse_args(), Config()
    pieces = WordPieces(config.cache)

    examples = []
    for example in labelled(arguments.data, config):
        tokens, places = pieces.encode(example.clause)
        about = {"set": example.set, "label": example.label, "held_out": example.held_out}
        examples.append({"tokens": tokens, "places": places, "first": example.clause.first, **about})
    vectors = pieces.vectors(np.arange(VOCABULARY)).tobytes()
    arguments.out.write_bytes(pickle.dumps({"examples": examples, "vectors": vectors}))


if __name__ == "__main__":
    main()
