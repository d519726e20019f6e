"""Credibility on real text: the report's experiment, polarity, drift alerts and speed.

python -m benchmarks.credibility DATA
"""

import random
import sys
import zlib
from pathlib import Path
from typing import Any, Literal

from scipy.stats import pearsonr
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from agents.alerts.tables import ALERTS
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.credibility.agent import CHECK_EVERY
from agents.credibility.drift import LEAST_VALUES, find_shift
from agents.credibility.factors import FACTORS, Factor
from agents.credibility.features import extract, relativistic
from agents.credibility.inference import anova, moments_of, scheffe
from agents.credibility.orientation import orientation, phrases
from agents.credibility.tables import ARTICLES, PHRASES, SOURCES, ArticleScores
from agents.intake.linguistics import Text, linguist
from agents.intake.parsing import parse_posts
from agents.parsed import Span
from benchmarks.common import agents_cpu, cpu_seconds, read_rows
from newsloom.cli.commands import topology_of
from newsloom.settings import load_settings
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input
from stream.view import View

Record = dict[str, Any]  # a line of a data set
Groups = dict[str, list[tuple[str, ArticleScores]]]  # articles with their ids
SETTINGS = load_settings()
STAGES = ("intake", "stories", "credibility", "alerts", "rejections")
WIRES = ("Associated Press", "Reuters")
NEWSPAPERS = (
    "Chicago Sun-Times",
    "Christian Science Monitor",
    "New York Post",
    "New York Times (Online News)",
    "New York Times - News",
    "The Guardian",
    "USA TODAY",
    "Washington Post",
    "Washington Times",
)
TRAINED: tuple[Factor, ...] = ("opinion", "bias", "separation")


def held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % 5 == 0


def experiment(view: View, genres: dict[str, str | None]) -> Groups:
    """The three groups, factor by factor. The trained factors use only articles that training never saw."""
    groups: Groups = {"opinion": [], "papers": [], "wires": []}
    for key, scored in view.rows(ARTICLES):
        ref = DocRef.from_key(key)
        kind = "wires" if ref.source in WIRES else "papers" if ref.source in NEWSPAPERS else None
        group = "opinion" if genres[ref.id] == "opinion" else kind
        if group and not scored.duplicate and not scored.wire_copy:
            groups[group].append((ref.id, scored))
    for factor in FACTORS:
        moments = {
            name: moments_of(
                [
                    value
                    for article, scored in members
                    if (value := scored.factors[factor]) is not None
                    and (factor not in TRAINED or held_out(article))
                ]
            )
            for name, members in groups.items()
        }
        if test := anova(moments):
            means = "  ".join(f"{name} {m.mean:.3f} (n {m.count})" for name, m in moments.items())
            print(f"{factor}: {means}  F {test.f:.1f}  p {test.p:.1e}  eta squared {test.eta_squared:.3f}")
            print("   ", "  ".join(f"{c.a}-{c.b} d {c.d:.2f} p {c.p:.1e}" for c in scheffe(moments)))
    everything = [scored.factors for members in groups.values() for _, scored in members]
    for factor in ("bias_words", "bias_share"):
        pairs = [(f["so_pmi"], f[factor]) for f in everything if f["so_pmi"] is not None]
        print(f"r of so_pmi and {factor}: {pearsonr(*zip(*pairs, strict=True)).statistic:.2f}")
    return groups


def polarity(view: View, name: str, rows: list[Record]) -> None:
    """Positive against negative texts, by each method's sign. A text without a score counts as 0."""
    counts = {int(key): hits for key, hits in view.rows(PHRASES)}
    rows = [row for row in rows if row["label"] != "neutral"]
    scores: dict[str, list[float]] = {"relativistic": [], "SO-PMI": []}
    for parsed in linguist(SETTINGS).parse([Text(row["text"], "en") for row in rows]):
        positivity, negativity, _ = relativistic(parsed, Span(0, len(parsed.words)))
        scores["relativistic"].append((positivity or 0) - (negativity or 0))
        scores["SO-PMI"].append(orientation(counts, [p for found in phrases(parsed) for p in found]) or 0)
    truth = [row["label"] == "positive" for row in rows]
    for method, values in scores.items():
        signed = [(positive, value > 0) for positive, value in zip(truth, values, strict=True) if value]
        accuracy = balanced_accuracy_score(*zip(*signed, strict=True))
        print(
            f"{name} ({len(rows)}), {method}: AUC {roc_auc_score(truth, values):.3f}, "
            f"a sign for {len(signed) / len(rows):.0%}, balanced accuracy {accuracy:.3f}"
        )


def drift(view: View, groups: Groups, trials: int = 100) -> None:
    """The stream's own alerts; then made-up sources that draw real articles' scores at random."""
    watched = sum(source.measured >= LEAST_VALUES for _, source in view.rows(SOURCES))
    titles = [row.alert.title for _, row in view.rows(ALERTS) if row.alert.kind == "credibility"]
    print(f"{len(titles)} alerts on the {watched} sources with enough articles", *titles, sep="\n    ")
    scores = {name: [s.factors["opinion"] or 0 for _, s in members] for name, members in groups.items()}
    draw = random.Random(0)
    for before, after, length in (
        *((name, name, 1_000) for name in groups),
        ("wires", "papers", 100),
        ("papers", "opinion", 100),
        ("opinion", "wires", 100),
    ):
        delays = []
        for _ in range(trials):
            values = draw.choices(scores[before], k=100) + draw.choices(scores[after], k=length)
            windows = ((n, values[n : n + 100]) for n in range(0, length + 1, CHECK_EVERY))
            delays += next(([n] for n, w in windows if find_shift(w, SETTINGS.credibility_min_shift)), [])
        median = sorted(delays)[len(delays) // 2] if delays else None
        print(f"{before} then {length} {after}: {len(delays)} of {trials} alert, median delay {median}")


def extraction_speed(kind: Literal["article", "tweet"], rows: list[Record]) -> None:
    posts = [Post(kind=kind, ref=DocRef("", row["id"]), time=0, text=row["text"], lang="en") for row in rows]
    parses = parse_posts(posts, SETTINGS)
    extract(parses[0], SETTINGS)
    seconds = cpu_seconds(lambda: sum(1 for parsed in parses if extract(parsed, SETTINGS)))
    print(f"extraction: {1000 * seconds / len(rows):.3f} ms for each {kind}")


def main(data: Path) -> None:
    articles = read_rows(data / "allsides/articles.jsonl.gz")
    tweets = [row for row in read_rows(data / "semeval_sentiment/items.jsonl.gz") if held_out(row["id"])]
    engine = EmbeddedEngine(topology_of(*STAGES))
    engine.send(Input("articles", encode(row)) for row in articles)
    seconds = agents_cpu(engine)["credibility"]
    print(f"agent: {1000 * seconds / len(articles):.3f} ms for each article")
    extraction_speed("article", articles[:300])
    extraction_speed("tweet", tweets[:1000])

    genres = {row["id"]: row["genre"] for row in read_rows(data / "allsides/labels.jsonl")}
    groups = experiment(engine.view, genres)
    polarity(engine.view, "newsmtsc", read_rows(data / "newsmtsc/train.jsonl"))
    polarity(engine.view, "semeval_sentiment", tweets)
    drift(engine.view, groups)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
