"""Polarization's costs, and a known frustration index: `python -m benchmarks.polarization DATA`."""

import argparse
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from random import Random

from agents.core.corrections import HideEntity
from agents.core.documents import Document, Sentence
from agents.core.events import Corrected, DocumentAdded, Event, StoryState
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.core.routing import route
from agents.intake.parsing import parse_posts
from agents.polarization.analysis import POLARIZATION
from agents.polarization.candidates import shipped_model
from agents.polarization.features import extract
from agents.polarization.frustration import frustration
from agents.polarization.records import FEATURES, Attitude, PolarizationFeatures, Stance
from agents.polarization.tables import EDGES
from agents.text.mentions import Named
from benchmarks.common import agents_cpu, cpu_seconds, read_rows, stock_spacy_seconds
from newsloom import Client
from newsloom.settings import Settings, load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

ENTITIES, CAMPS, LINKS, PAIRS_IN_A_REPORT = 10_000, 40, 50_000, 250
STORY = StoryState(id="", title="", title_from=None, subject=None, articles=1, voices=1)


def added(
    ref: DocRef, time: int, features: PolarizationFeatures | None, sentences: list[str]
) -> DocumentAdded:
    document = Document(
        kind="article",
        ref=ref,
        time=time,
        arrived=time,
        lang="en",
        sentences=[Sentence(text) for text in sentences],
        features=FEATURES.pack(features),
    )
    return DocumentAdded(document=document, story=STORY, voice=ref.source)


def agent_seconds(engine: EmbeddedEngine, events: list[Event]) -> float:
    inputs = [Input(POLARIZATION.topic.name, encode(route(POLARIZATION, event)[1])) for event in events]
    before = agents_cpu(engine)["polarization"]
    for at in range(0, len(inputs), 64):
        engine.send(inputs[at : at + 64])
    return agents_cpu(engine)["polarization"] - before


def articles(path: Path, count: int, settings: Settings) -> None:
    rows = read_rows(path, count)
    posts = [
        Post(
            kind="article",
            ref=DocRef(r["source"], r["id"]),
            time=int(datetime.fromisoformat(r["published_at"]).timestamp()),
            title=r["title"],
            text=r["text"],
            lang="en",
        )
        for r in rows
    ]
    parses, engine = parse_posts(posts, settings), EmbeddedEngine(topology(settings))
    agent_seconds(engine, [Corrected(HideEntity(entity="Nobody"), 0)])  # loads the agent's libraries
    shipped_model()
    extracted: list[PolarizationFeatures | None] = []
    seconds = cpu_seconds(lambda: extracted.extend(extract(parsed, settings) for parsed in parses))
    events: list[Event] = [
        added(p.post.ref, p.post.time, found, [p.body.quote(span) for span in p.body.sentences])
        for p, found in zip(parses, extracted, strict=True)
    ]
    print(f"Extraction: {seconds / len(rows) * 1000:.1f} ms an article")
    print(f"Agent: {agent_seconds(engine, events) / len(rows) * 1000:.1f} ms an article, refreshes included")
    full = EmbeddedEngine(topology(replace(settings, retain_articles=len(rows) // 2)))
    agent_seconds(full, events[: len(rows) // 2])
    seconds = agent_seconds(full, later := events[len(rows) // 2 :])
    print(f"Agent, with a full archive: {seconds / len(later) * 1000:.1f} ms an article")
    print(f"Stock spaCy: {stock_spacy_seconds([row['text'] for row in rows[:40]]) * 1000:.0f} ms an article")


def large_graph(settings: Settings) -> None:
    """Planted camps with hubs, a third of the edges across, and a tenth of the signs flipped."""
    random, signs = Random(1), dict[tuple[int, int], float]()
    while len(signs) < LINKS:
        a, b = len(signs) % ENTITIES, int(ENTITIES * random.random() ** 2)
        if random.random() < 2 / 3:
            b += a % CAMPS - b % CAMPS
        if a != b:
            signs[min(a, b), max(a, b)] = 0.8 if (a % CAMPS == b % CAMPS) == (random.random() > 0.1) else -0.8
    pairs, events = list(signs), list[Event]()
    for at in range(0, LINKS, PAIRS_IN_A_REPORT):
        some = pairs[at : at + PAIRS_IN_A_REPORT]
        features = PolarizationFeatures(
            [Named(f"Entity {end}", "organization", 1) for pair in some for end in pair],
            [Attitude(2 * i, 2 * i + 1, signs[pair], 0, 0) for i, pair in enumerate(some)],
            [],
            [Stance(2 * i, random.choice(("tolls", "wages", "vaccines")), 0.8, 0) for i in range(30)],
        )
        events += [added(DocRef(source, str(at)), 1, features, ["A report."]) for source in "AB"]
    engine = EmbeddedEngine(topology(settings))
    agent_seconds(engine, events)
    # Any correction brings a refresh at once.
    refreshes = [
        agent_seconds(engine, [Corrected(HideEntity(entity="Nobody", hidden=False), 0)]) for _ in range(3)
    ]
    client = Client(engine=engine)
    camps, dipoles = client.graph_fellowships(), client.graph_dipoles()
    print(f"{engine.view.count(EDGES):,} edges, {len(camps)} fellowships, {len(dipoles)} dipoles")
    for name, seconds in zip(("First", "Second", "Third"), refreshes, strict=True):
        print(f"{name} refresh: {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds allsides and highland-tribes")
    parser.add_argument("--articles", type=int, default=2000)
    arguments, settings = parser.parse_args(), load_settings()
    tribes = frustration(
        (r["u"], r["v"], r["sign"]) for r in read_rows(arguments.data / "highland-tribes/edges.jsonl")
    )
    print(f"Highland tribes: {tribes}")
    if tribes != (7, True):
        raise SystemExit("The frustration index should be exactly 7.")
    large_graph(settings)
    if arguments.articles:
        articles(arguments.data / "allsides/articles.jsonl.gz", arguments.articles, settings)


if __name__ == "__main__":
    main()
