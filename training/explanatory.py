"""Builds the filter for explanatory tweets: python -m training.explanatory DATA"""

import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sklearn.metrics import roc_auc_score

from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.depth.explanatory import EXPLANATORY, MODEL, OTHER, form_features
from agents.depth.rules import broken_rules
from agents.intake.cleaning import clean
from agents.intake.parsing import parse_posts
from agents.opinion.sentiment import SHIPPED
from agents.registry import Config
from agents.text.classifier import Classifier, Model
from agents.text.training import fit
from benchmarks.common import read_rows
from training.sentiment import is_for_training

FIRST_YEAR = "2013"  # earlier events are kept for scoring
# Without some text on other topics, the filter learns that only disasters are explained.
NEWS_SENTENCES, OPINION_TWEETS = 600, 200
COST, FOLDS = 1.5, 3


class Example(NamedTuple):
    text: str
    extras: list[str]
    label: str


def examples(texts: Iterable[str], label: str) -> list[Example]:
    posts = [clean(Post(kind="tweet", ref=DocRef("", ""), time=0, text=text, lang="en")) for text in texts]
    parses = (parsed.body for parsed in parse_posts(posts, Config()))
    return [Example(body.text, form_features(body, broken_rules(body) or []), label) for body in parses]


def crisis_events(data: Path) -> Iterator[list[Example]]:
    labels = {row["id"]: row for row in read_rows(data / "crisislex/labels.jsonl.gz")}
    distinct = {
        "".join(filter(str.isalnum, row["text"].lower())): row | labels[row["id"]]
        for row in read_rows(data / "crisislex/tweets.jsonl.gz")
        if row["lang"] == "en" and labels[row["id"]]["event"] >= FIRST_YEAR
    }
    for event in sorted({row["event"] for row in distinct.values()}):
        rows = [row for row in distinct.values() if row["event"] == event]
        informative = [row["text"] for row in rows if row["label"] == "informative"]
        others = [row["text"] for row in rows if row["label"] != "informative"]
        yield examples(informative, EXPLANATORY) + examples(others, OTHER)


def other_topics(data: Path) -> list[Example]:
    """Short paragraphs of reporting, with no quotation, explain. Tweets that take sides do not."""
    genres = {row["id"]: row["genre"] for row in read_rows(data / "allsides/labels.jsonl")}
    paragraphs = [
        text
        for row in read_rows(data / "allsides/articles.jsonl.gz")
        if genres[row["id"]] == "news" and is_for_training(row["id"])
        for text in row["text"].split("\n\n")[1:]
        if 50 < len(text) < 160 and text.endswith(".") and not set(text) & set('"“”?!')
    ]
    tweets = read_rows(data / "semeval_sentiment/items.jsonl.gz")
    opinions = [row["text"] for row in tweets if is_for_training(row["id"]) and row["label"] != "neutral"]
    rng = random.Random(0)
    news = examples(rng.sample(paragraphs, NEWS_SENTENCES), EXPLANATORY)
    return news + examples(rng.sample(opinions, OPINION_TWEETS), OTHER)


def fitted(groups: Iterable[list[Example]]) -> Model:
    texts, extras, labels = zip(*(example for group in groups for example in group), strict=True)
    return fit(texts, labels, "en", valences=Model.load(SHIPPED["en"]).valences, extras=extras, cost=COST)


def main(data: Path) -> None:
    events, others = list(crisis_events(data)), other_topics(data)
    for fold in range(FOLDS):
        classifier = Classifier(fitted([others, *(e for i, e in enumerate(events) if i % FOLDS != fold)]))
        held = [example for event in events[fold::FOLDS] for example in event]
        scores = [classifier.probabilities(example.text, example.extras)[EXPLANATORY] for example in held]
        print(f"AUC on held-out events: {roc_auc_score([e.label == EXPLANATORY for e in held], scores):.3f}")
    fitted([others, *events]).save(MODEL)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
