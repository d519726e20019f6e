"""What novelty costs, and whether the cost grows with a story.

python -m benchmarks.novelty DATA/allsides/articles.jsonl.gz DATA/crisislex/tweets.jsonl.gz
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from msgspec import structs

from agents.core.documents import Document
from agents.core.events import DocumentAdded, StoryState
from agents.core.identity import DocRef
from agents.core.inputs import ParsedPost, Post
from agents.core.routing import route
from agents.intake.documents import document_of
from agents.intake.parsing import parse_posts
from agents.novelty.analysis import NOVELTY
from agents.novelty.features import extract
from agents.novelty.records import FEATURES, NoveltyFeatures
from agents.registry import EXTRACTORS
from agents.text.query.fields import DocumentFields
from agents.text.query.grammar import parse_query
from benchmarks.common import cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.settings import Settings, load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Message

ARTICLES, TWEETS, STORY_LENGTH, SAMPLE = 400, 2_000, 5_000, 40
QUERIES = ('"port strike" OR walkout', "tariff AND china NOT opinion", '"supreme court" abortion', "measles")


def agent(settings: Settings) -> Callable[[Document, str, int], float]:
    """Files a document as a story's nth, and gives the CPU seconds, with decoding and a commit of its own."""
    flow, store = topology(replace(settings, partitions=1)), MemoryStore()
    task = Task(flow, next(s for s in flow.stages if s.name == "novelty"), 0, store, Progress())

    def file(document: Document, story: str, count: int) -> float:
        state = StoryState(id=story, title=story, title_from=None, subject=None, articles=count, voices=count)
        _, event = route(NOVELTY, DocumentAdded(document=document, story=state, voice=document.ref.source))
        message = Message(
            topic=NOVELTY.topic.name,
            partition=0,
            offset=task.committed.offset,
            value=encode(event),
            arrived=0,
        )
        [commit] = task.run([message])
        assert not commit.after.rejected
        store.apply(0, commit.changes)
        return commit.seconds

    return file


def parsed_from(path: Path, limit: int, kind: str, settings: Settings) -> list[ParsedPost]:
    posts = [
        Post(
            kind="tweet" if kind == "tweet" else "article",
            ref=DocRef(row.get("source", "unknown"), row["id"]),
            time=i * 600,
            title=row.get("title", ""),
            text=row["text"],
            lang="en",
        )
        for i, row in enumerate(read_rows(path, limit))
    ]
    return [
        parsed for at in range(0, len(posts), 32) for parsed in parse_posts(posts[at : at + 32], settings)
    ]


def shortened(document: Document) -> Document:
    reading = NoveltyFeatures(FEATURES.required(document).shapes[:3])
    return structs.replace(document, sentences=document.sentences[:3], features=FEATURES.pack(reading))


def long_story(documents: Sequence[Document], settings: Settings) -> list[float]:
    """Each article's cost in one story. Articles come round again with some words changed."""
    file, rng, seconds = agent(settings), random.Random(1), []
    for n in range(STORY_LENGTH):
        document = documents[n % len(documents)]
        sentences = [
            structs.replace(
                s, terms=[f"{t}{rng.randrange(n + 1)}x" if rng.random() < 0.2 else t for t in s.terms]
            )
            for s in document.sentences
        ]
        variant = structs.replace(
            document, ref=DocRef(document.ref.source, str(n)), time=n * 600, sentences=sentences
        )
        seconds.append(file(variant, "long", n + 1))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("articles", type=Path)
    parser.add_argument("tweets", type=Path)
    arguments, settings = parser.parse_args(), load_settings()
    watches = list(map(parse_query, QUERIES))
    file = agent(settings)
    articles: list[Document] = []
    for kind, path, limit in (("article", arguments.articles, ARTICLES), ("tweet", arguments.tweets, TWEETS)):
        parses = parsed_from(path, limit, kind, settings)
        documents = [document_of(parsed, 0, settings, EXTRACTORS) for parsed in parses]
        articles = articles or documents
        costs = {
            "reading": cpu_seconds(lambda: [extract(parsed, settings) for parsed in parses]),  # noqa: B023
            "agent, in stories of 5": sum(
                file(d, str(i // 5 % 80), i % 5 + 1) for i, d in enumerate(documents)
            ),
            "matching 4 watches": cpu_seconds(
                lambda: [list(map(DocumentFields(d).has, watches)) for d in documents]  # noqa: B023
            ),
            "stock spaCy": stock_spacy_seconds([parsed.post.text for parsed in parses[:SAMPLE]])
            * len(parses),
        }
        for name, seconds in costs.items():
            print(f"{kind}, {name}: {1000 * seconds / len(parses):.3f} ms")
    # The same articles come round, so the two ends of the story differ only in what went before.
    whole = articles[:SAMPLE]
    for name, documents in (
        ("whole articles", whole),
        ("their first 3 sentences", list(map(shortened, whole))),
    ):
        story = long_story(documents, settings)
        early, late = fmean(story[50 - SAMPLE // 2 : 50 + SAMPLE // 2]), fmean(story[-10 * SAMPLE :])
        print(f"{name}: 50th {1000 * early:.2f} ms, 5,000th {1000 * late:.2f} ms, ratio {late / early:.2f}")


if __name__ == "__main__":
    main()
