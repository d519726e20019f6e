"""Fits agents/chains/link_model.json: `python -m training.chains DATA`. See cards/chains.md."""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agents.chains.coherence import Similarities, link_features
from agents.chains.corpus import Corpus
from agents.chains.entry import Entry, packed
from agents.chains.minedge import Matrix
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from benchmarks.common import read_rows
from newsloom.settings import load_settings

MODEL = Path(__file__).parent.parent / "agents" / "chains" / "link_model.json"
CHAINS = 400  # from each set
Story = tuple[str, list[list[str]]]  # an article's story, and each of its sentences' terms


def parsed(rows: list[dict[str, Any]], stories: dict[str, str] | None = None) -> list[Story]:
    settings, result = load_settings(), []
    for at in range(0, len(rows), 100):
        batch = rows[at : at + 100]
        posts = [
            Post(kind="article", ref=DocRef("", r["id"]), time=0, text=r["text"], lang="en") for r in batch
        ]
        for row, post in zip(batch, parse_posts(posts, settings), strict=True):
            story = stories[row["id"]] if stories else row["story"]
            result.append((story, [post.body.terms(span) for span in post.body.sentences]))
    return result


def labelled(folder: Path, articles: str) -> list[Story]:
    stories = {row["id"]: row["story"] for row in read_rows(folder / "labels.jsonl")}
    return parsed(read_rows(folder / articles), stories)


def links(articles: list[Story], rng: random.Random) -> Iterator[tuple[Matrix, bool]]:
    """As many true links as false: those of real chains, and where an intruder or another story comes in."""
    numbers: dict[str, int] = {}
    entries, by_story = [], defaultdict(list)
    for at, (story, sentences) in enumerate(articles):
        bag = Counter(numbers.setdefault(term, len(numbers)) for terms in sentences for term in terms)
        entries.append(Entry(DocRef("", str(at)), at, story, "", None, False, *packed(bag)))
        by_story[story].append(at)
    words = dict(enumerate(numbers))
    corpus, stories = (
        Corpus(entries, lambda _: words),
        [story for story in by_story.values() if len(story) > 3],
    )

    def stretch(story: list[int]) -> list[int]:
        spaced = story[:: rng.choice((1, 3)) if len(story) > 30 else 1]
        length = min(rng.randint(4, 8), len(spaced))
        start = rng.randrange(len(spaced) - length + 1)
        return spaced[start : start + length]

    def features(chain: list[int]) -> Matrix:
        return link_features(Similarities.of(corpus.bags(chain)))

    for _ in range(CHAINS):
        real, other = map(stretch, rng.sample(stories, 2))
        at = rng.randrange(1, len(real) - 1)
        sound, intruded = features(real), features([*real[:at], rng.choice(other), *real[at + 1 :]])
        yield from ((sound[link], True) for link in (at - 1, at, rng.randrange(len(sound))))
        yield from ((intruded[link], False) for link in (at - 1, at))
        yield features([*real[:at], *other[: len(real) - at]])[at - 1], False


def main(data: Path) -> None:
    rng = random.Random(0)
    relevant = {row["id"] for row in read_rows(data / "trec_ts/labels.jsonl") if row["relevant"]}
    long_running = parsed(read_rows(data / "timeline17/articles.jsonl.gz"))
    sets = [
        labelled(data / "ecb_plus", "articles.jsonl"),
        parsed([row for row in read_rows(data / "trec_ts/articles.jsonl.gz") if row["id"] in relevant]),
        long_running,
        [(story, sentences[: rng.randint(1, 3)]) for story, sentences in long_running],
    ]
    x, y = zip(*(link for articles in sets for link in links(articles, rng)), strict=True)
    model = LogisticRegression().fit(x, y)
    weights = dict(zip(("specific", "subject", "size"), model.coef_[0].round(3).tolist(), strict=True))
    fitted = {"bias": round(float(model.intercept_[0]), 3), "weights": weights}
    MODEL.write_text(json.dumps(fitted) + "\n")
    print(fitted)

    held_out = list(links(labelled(data / "gva_incidents", "articles.jsonl.gz"), rng))
    for name, (features, labels) in {"fitted": (x, y), "held out": zip(*held_out, strict=True)}.items():
        chances, truth = model.predict_proba(features)[:, 1], np.array(labels)
        print(f"{name}: AUC {roc_auc_score(truth, chances):.3f}, accuracy {model.score(features, truth):.3f}")
        for fifth in range(5):
            inside = np.minimum(chances * 5, 4).astype(int) == fifth
            print(f"  from {fifth / 5:.1f}: {inside.sum():5} links, {truth[inside].mean():.2f} true")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds ecb_plus, trec_ts, timeline17 and gva_incidents")
    main(parser.parse_args().data)
