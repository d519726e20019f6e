"""Real, repeated, random and built chains under all three measures, and how the alert fares."""

import random
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any, get_args

from agents.alerts.tables import ALERTS
from agents.chains import queries
from agents.chains.chain_index import ChainIndex
from agents.chains.options import CliqueSearch, ConnectSearch, LatticeSearch, Pick, Step
from agents.core.stories import DOCUMENTS
from benchmarks.common import read_rows
from newsloom.cli.commands import topology_of
from newsloom.client import Client
from newsloom.search.chain_corpus import chain_index
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

Record = dict[str, Any]  # a line of a data set
Chain = list[str]
LENGTH = 8
STARTS = 20
SPLICES = 100
REPORTS_THETA = 0.22
HEADER = (
    "\n| Chains | Number | Articles | Minedge | Dispersion, Θ 0.22 | Dispersion, Θ 0.9 | Coherence |\n"
    "| --- | --: | --: | --: | --: | --: | --: |"
)


def analysed(rows: list[Record]) -> EmbeddedEngine:
    engine = EmbeddedEngine(topology_of("intake", "stories", "chains", "alerts"))
    send(engine, rows)
    return engine


def index_of(engine: EmbeddedEngine) -> ChainIndex:
    return chain_index(Client(engine=engine).state)


def send(engine: EmbeddedEngine, rows: Iterable[Record]) -> None:
    engine.send(Input("articles", encode(row)) for row in rows)


def run(data: Path, rows: list[Record], engine: EmbeddedEngine, index: ChainIndex) -> None:
    print(HEADER)
    labels = {row["id"]: row["story"] for row in read_rows(data / "gva_incidents/labels.jsonl")}
    incidents = analysed(read_rows(data / "gva_incidents/articles.jsonl.gz"))
    real = [story[:LENGTH] for story in _stories(incidents, labels) if len(story) >= 5]
    _spoiled("Incidents", index_of(incidents), real)

    entries, real = [], []
    for timeline in read_rows(data / "timeline17/labels.jsonl"):
        days = {f"{timeline['timeline']}/{day['date']}": day["sentences"] for day in timeline["entries"]}
        entries += [{"id": id, "text": " ".join(sentences), "lang": "en"} for id, sentences in days.items()]
        real += [list(days)[at : at + LENGTH] for at in range(0, len(days) - LENGTH + 1, LENGTH)]
    _spoiled("Editors' timelines", index_of(analysed(entries)), real)

    stories = sorted(_stories(engine), key=len, reverse=True)
    _built(index, stories[:STARTS], [row["id"] for row in rows])
    _alerts(engine, {row["id"]: row for row in rows}, [story for story in stories if len(story) >= 5])


def _stories(engine: EmbeddedEngine, labels: dict[str, str] | None = None) -> list[Chain]:
    """The originals of each story in time order: by the labels if given, or else as clustered."""
    members = defaultdict(list)
    for _, row in engine.view.rows(DOCUMENTS):
        if row.duplicate_of is None:
            id = row.document.ref.id
            members[labels[id] if labels else row.story].append((row.document.time, id))
    return [[id for _, id in sorted(story)] for story in members.values()]


def _report(name: str, index: ChainIndex, chains: list[Chain]) -> None:
    scored = [index.score(chain) for chain in chains]
    minedge, dispersion, coherence = (
        mean(getattr(s, m) for s in scored) for m in ("minedge", "dispersion", "coherence")
    )
    strict = mean(index.score(chain, theta=REPORTS_THETA).dispersion for chain in chains)
    figures = f"{minedge:.4f} | {strict:.3f} | {dispersion:.3f} | {coherence:.3f}"
    print(f"| {name} | {len(chains)} | {mean(map(len, chains)):.1f} | {figures} |", flush=True)


def _spoiled(name: str, index: ChainIndex, real: list[Chain]) -> None:
    rng, everything = random.Random(0), [id for chain in real for id in chain]
    _report(f"{name}: real", index, real)
    _report("… fourth article three times", index, [[*chain[:4], chain[3], *chain[3:]] for chain in real])
    _report("… copies of the fourth", index, [[chain[3]] * len(chain) for chain in real])
    _report("… random", index, [rng.sample(everything, len(chain)) for chain in real])


def _built(index: ChainIndex, stories: list[Chain], everything: Chain) -> None:
    """Each builder's best chain from each story's first article. It may use any article of the corpus."""

    def report(name: str, found: Iterable[queries.Chain | None]) -> None:
        _report(name, index, [[article.id for article in row.articles] for row in found if row])

    rng = random.Random(0)
    _report("AllSides: stories as clustered", index, [story[:LENGTH] for story in stories])
    _report("… random", index, [rng.sample(everything, LENGTH) for _ in stories])
    searches: dict[str, LatticeSearch | CliqueSearch] = {
        f"… lattice, {step}, {pick}": LatticeSearch(step=step, pick=pick, in_time_order=False)
        for step, pick in product(get_args(Step), get_args(Pick))
    }
    searches |= {"… lattice, the first in time order": LatticeSearch(), "… cliques": CliqueSearch()}
    for name, search in searches.items():
        report(name, (row for story in stories for row in index.suggest(search, start=story[0], limit=1)))
    report(
        "… `connect`, first to last",
        (index.connect(story[0], story[-1], ConnectSearch()) for story in stories),
    )


def _alerts(engine: EmbeddedEngine, rows: dict[str, Record], stories: list[Chain]) -> None:
    def raised() -> list[Any]:
        return [row.alert for _, row in engine.view.rows(ALERTS) if row.alert.kind == "coherence"]

    natural, rng = raised(), random.Random(0)
    print(f"\n{len(natural)} alerts on {len(rows):,} articles as clustered:")
    print(*(f"- {alert.title}" for alert in natural), sep="\n")
    for number in range(SPLICES):
        first, second = rng.sample(stories, 2)
        pinned = {"story": f"splice {number}", "published_at": "2020-07-01T00:00:00Z", "url": None}
        send(
            engine,
            (rows[id] | pinned | {"id": f"{number}/{at}"} for at, id in enumerate([*first[:5], second[0]])),
        )
    ends = [alert.detail["link"]["to"]["id"] for alert in raised() if alert.story.startswith("splice ")]
    right = sum(end.endswith("/5") for end in ends)
    print(f"{SPLICES} splices: {right} alerts at the spliced link, {len(ends) - right} elsewhere.")
