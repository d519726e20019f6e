"""Intake's linguistic analysis against stock spaCy: rate, agreement, growth with length, and workers.

python -m benchmarks.intake ARTICLES.jsonl [--only rate|length|workers]
"""

import argparse
import os
import resource
import sys
import time
import tracemalloc
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agents.intake.languages import language
from agents.intake.linguistics import Linguist, Text
from agents.parsed import Parsed
from benchmarks.common import cpu_seconds, read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

ROUND = 50  # articles that each side reads in turn, so that both meet the same load on the machine


def agreement(pairs: Iterable[tuple[Parsed, "Doc"]]) -> dict[str, float]:
    """The share of spaCy's tokens that have each answer the same, and F1 over labelled entities."""
    same: Counter[str] = Counter()
    tokens = entities = 0
    for parsed, doc in pairs:
        places = {token: i for i, token in enumerate(zip(parsed.starts, parsed.words, strict=True))}
        for token in doc:
            tokens += not token.is_space
            if (i := places.get((token.idx, token.text))) is not None:
                same["tags"] += parsed.tags[i] == token.tag_
                same["parts of speech"] += parsed.pos[i] == token.pos_
                same["lemmas"] += parsed.lemmas[i] == token.lemma_.lower()
                same["heads"] += parsed.starts[parsed.heads[i]] == token.head.idx
                same["dependency labels"] += parsed.deps[i] == token.dep_
        ours = {(parsed.starts[span.start], parsed.quote(span), span.label) for span in parsed.entities}
        same["entities"] += 2 * len(ours & {(e.start_char, e.text.strip(), e.label_) for e in doc.ents})
        entities += len(ours) + len(doc.ents)
    return {name: count / (entities if name == "entities" else tokens) for name, count in same.items()}


def rate(texts: Sequence[str]) -> None:
    import spacy

    nlp = spacy.load(language("en").download(load_settings().cache))
    batch_size = _best_batch_size(nlp, texts[-16:])
    linguist = _loaded_linguist()
    parses: list[Parsed] = []
    docs: list[Doc] = []

    def read_ours(part: Sequence[str]) -> None:
        parses.extend(linguist.parse([Text(text, "en") for text in part]))

    def read_stock(part: Sequence[str]) -> None:
        for doc in nlp.pipe(part, batch_size=batch_size):
            doc.tensor = doc.tensor[:0].copy()
            docs.append(doc)

    rounds = [texts[start : start + ROUND] for start in range(0, len(texts), ROUND)]
    seconds = [(cpu_seconds(partial(read_ours, p)), cpu_seconds(partial(read_stock, p))) for p in rounds]
    print(f"{len(texts)} articles, {sum(map(len, docs)):,} tokens; stock is best in batches of {batch_size}")
    half = len(rounds) // 2
    for name, first in (("from empty caches", 0), ("the second half alone", half)):
        ours, stock = map(sum, zip(*seconds[first:], strict=True))
        count = sum(map(len, rounds[first:]))
        print(f"  {name}: {count / ours:.1f} a second against {count / stock:.1f}, {stock / ours:.1f}x")
    singly = cpu_seconds(lambda: [linguist.parse([Text(text, "en")]) for text in rounds[-1]])
    print(f"  in batches of one, with their words known: {1000 * singly / len(rounds[-1]):.0f} ms each")
    for name, share in agreement(zip(parses, docs, strict=True)).items():
        print(f"  agreement on {name}: {share:.4f}")


def _best_batch_size(nlp: "Language", texts: Sequence[str]) -> int:
    def read(size: int) -> None:
        list(nlp.pipe(texts, batch_size=size))

    read(1)
    return min((1, 2, 4, 8, 16), key=lambda size: cpu_seconds(partial(read, size)))


def _loaded_linguist() -> Linguist:
    linguist = Linguist(load_settings())
    linguist.parse([Text("Loaded.", "en")])
    return linguist


def length(texts: Sequence[str]) -> None:
    """A long article is one at the 99th percentile. Each document has no blank line, the harder case."""
    long = sorted(len(text.split()) for text in texts)[len(texts) * 99 // 100]
    words = " ".join(texts).split()
    linguist = _loaded_linguist()
    linguist.parse([Text(" ".join(words[: 10 * long]), "en")])  # so that no size pays for new words
    for times in (1, 2, 5, 10):
        part = words[: times * long]
        work = partial(linguist.parse, [Text(" ".join(part), "en")])
        seconds = min(cpu_seconds(work) for _ in range(3))
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{times:2} x a long article, {len(part):6,} words: {1e6 * seconds / len(part):.1f} µs "
            f"and {peak / len(part):,.0f} bytes a word"
        )


def workers(rows: Sequence[dict[str, Any]]) -> None:
    """All of intake, start-up included, by the clock: the machine must be otherwise idle."""
    whole = topology(load_settings())
    unread = tuple(whole.topics.values())
    intake = replace(whole, stages=whole.stages[:1], outputs=unread)
    seconds = {}
    for count in (2, 1):  # two first: a child's peak memory counts its parent's at the time it starts
        started = time.perf_counter()
        EmbeddedEngine(intake, workers=count).send(Input("articles", encode(row)) for row in rows)
        seconds[count] = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 1024
    )
    print(
        f"{len(rows):,} articles: one worker {len(rows) / seconds[1]:.1f} a second, "
        f"two {len(rows) / seconds[2]:.1f}, {seconds[1] / seconds[2]:.2f}x; at most {peak:.0f} MB each"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="English articles as JSON Lines, gzipped or not")
    parser.add_argument("--only", choices=("rate", "length", "workers"))
    parser.add_argument("--count", type=int, default=600, help="articles for the rate")
    parser.add_argument("--worker-count", type=int, default=3000, help="articles for the workers")
    arguments = parser.parse_args()
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    rows = read_rows(arguments.articles)
    texts = [row["text"] for row in rows]
    if arguments.only in (None, "workers"):
        workers(rows[: arguments.worker_count])
    if arguments.only in (None, "rate"):
        rate(texts[:: max(1, len(texts) // arguments.count)][: arguments.count])
    if arguments.only in (None, "length"):
        length(texts)


if __name__ == "__main__":
    main()
