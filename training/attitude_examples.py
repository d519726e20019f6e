"""Prepares the attitude model's examples: `python -m training.attitude_examples DATA FOLDER`."""

import argparse
import csv
import pickle
import random
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from agents.core.identity import DocRef
from agents.core.inputs import ParsedPost, Post
from agents.intake.linguistics import Text, linguist
from agents.intake.parsing import parse_posts
from agents.parsed import Parsed, Span
from agents.polarization.features import Reading
from agents.polarization.stances import StanceFinder
from agents.registry import Config
from agents.text.attitude_model import WordPieces
from agents.text.clauses import FIRST, OTHER, SECOND, Clause, clause, quoted_by
from benchmarks.common import read_rows
from training import attitude_patterns

LABELS = ("neutral", "positive_1_to_2", "negative_1_to_2", "positive_2_to_1", "negative_2_to_1")
MODEL_LABELS = Path(__file__).with_name("data") / "attitude_labels.tsv"
PATTERNS, DEEDS, VOCABULARY = 4_000, 400, 30_522
HELD_OUT_MONTHS = ("2019-11", "2020-05")
# The most pairs, stances and tones to take from each article: for the whole network, and for the pruned one.
UNLABELLED, EXTRA = (9, 1, 1), (24, 6, 10)


class Example(NamedTuple):
    set: str
    label: int | None
    clause: Clause
    parsed: Parsed
    spans: list[Span]  # two mentions in one sentence of running text, or else none
    held_out: bool


def public(data: Path, config: Config) -> Iterator[Example]:
    patterns = list(_from_sentences("patterns", list(attitude_patterns.sentences(PATTERNS)), config))
    yield from patterns
    yield from (tone for example in patterns for tone in _tones(example))
    yield from _from_sentences("deeds", list(attitude_patterns.deeds(DEEDS)), config)
    for name in ("directed-sentiment", "plover_relations", "newsmtsc"):
        yield from _from_sentences(name, read_rows(data / name / "train.jsonl"), config)


def news(data: Path, config: Config, *, unlabelled: bool) -> Iterator[Example]:
    labels, choices = defaultdict(list), random.Random(0)
    for row in csv.DictReader(MODEL_LABELS.read_text().splitlines(), delimiter="\t"):
        labels[row["article"]].append(row)
    for article in read_rows(data / "allsides/articles.jsonl.gz"):
        held_out, rows = article["published_at"].startswith(HELD_OUT_MONTHS), labels[article["id"]]
        if rows or (unlabelled and not held_out):
            post = _parsed(article, config)
            yield from (_from_article(post, row, held_out) for row in rows)
            for name, found in _unlabelled(Reading(post), choices) if unlabelled and not held_out else ():
                yield Example(name, None, found, post.body, [], held_out=False)


def _unlabelled(reading: Reading, choices: random.Random) -> Iterator[tuple[str, Clause]]:
    """Clauses of each kind that the model reads, with the name of their set."""
    body, mentions = reading.body, reading.linked.mentions
    likeliest = sorted(reading.candidates(), key=lambda candidate: -candidate.chance)[: EXTRA[0]]
    finder = StanceFinder(body, reading.tree, reading.linked, reading.quotations)
    unparsed = replace(body, heads=[-1] * len(body.words))  # a watch's tone is read without the parse
    tones = [
        clause(unparsed if i else body, body.sentences[one.sentence], None, Span(one.start, one.end))
        for i, one in enumerate(choices.sample(mentions, min(EXTRA[2], len(mentions))))
    ]
    kinds = map(reading.clause, likeliest), map(finder.clause, finder.claims(EXTRA[1])), tones
    for clauses, few in zip(kinds, UNLABELLED, strict=True):
        yield from (("unlabelled" if i < few else "extra", found) for i, found in enumerate(clauses))


def _tones(pair: Example) -> Iterator[Example]:
    """In "Ruiz attacked Voss", the tone is negative towards Voss, and neutral towards Ruiz."""
    words, first, second = pair.clause
    if not pair.label or first is None:
        return
    holder, target, sign = (first, second, pair.label) if pair.label <= 2 else (second, first, pair.label - 2)
    for place, label in ((holder, 0), (target, sign)):
        masked = [SECOND if w == words[place] else OTHER if w in (FIRST, SECOND) else w for w in words]
        yield pair._replace(set="tones", label=label, clause=Clause(masked, None, place), spans=[])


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
            found, held_out = (
                clause(parsed, sentence, first, spans[-1]),
                zlib.crc32(parsed.text.encode()) % 12 == 0,
            )
            yield Example(name, label, found, parsed, spans if first else [], held_out)


def _from_article(post: ParsedPost, row: dict[str, str], held_out: bool) -> Example:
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
        "allsides",
        LABELS.index(row["label"]),
        found,
        parsed,
        [first, second] * (row["part"] == "text"),
        held_out,
    )


def _sentence(parsed: Parsed, mention: Span) -> Span:
    return parsed.sentences[bisect_right(parsed.sentences, mention.start, key=lambda span: span.start) - 1]


def _parsed(article: dict[str, Any], config: Config) -> ParsedPost:
    ref = DocRef(article["source"], article["id"])
    post = Post(kind="article", ref=ref, time=0, title=article["title"], text=article["text"], lang="en")
    return parse_posts([post], config)[0]


def write(examples: Iterable[Example], pieces: WordPieces, out: Path) -> None:
    """As plain values, for an environment without newsloom. A clause that recurs is written once."""
    rows: dict[object, dict[str, Any]] = {}
    for name, label, found, _, _, held_out in examples:
        tokens, places = pieces.encode(found)
        row = {"set": name, "label": label, "held_out": held_out, "tokens": tokens, "places": places}
        rows.setdefault((name, label, places, *tokens), row | found._asdict())
    out.write_bytes(pickle.dumps(list(rows.values())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("folder", type=Path, help="where to write the examples")
    arguments, config = parser.parse_args(), Config()
    pieces, folder = WordPieces(config.cache), arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vectors").write_bytes(pieces.vectors(np.arange(VOCABULARY)).tobytes())
    write(public(arguments.data, config), pieces, folder / "public.pickle")
    write(news(arguments.data, config, unlabelled=True), pieces, folder / "news.pickle")


if __name__ == "__main__":
    main()
