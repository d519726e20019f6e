"""Depth, findings, feedback and opinion shifts, on cases beyond the headline figures.

python -m benchmarks.tweets_accuracy DATA
"""

import random
import sys
from pathlib import Path
from statistics import fmean, median
from typing import Any

from sklearn.metrics import roc_auc_score

from agents.depth.contradiction import Judge
from agents.depth.stance import stance_of
from agents.opinion import shifts
from agents.opinion.feedback import FeedbackWeights
from agents.opinion.records import SENTIMENTS, OpinionConfig, strongest
from agents.opinion.sentiment import shipped_classifier
from agents.opinion.tables import StoryOpinion
from benchmarks.common import read_rows
from newsloom import Client
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input
from training.sentiment import is_for_training

Row = dict[str, Any]


def depth_with(facts: list[Row], sentences: list[Row]) -> str:
    """The reference holds `facts`. A sentence is deep if it states only other facts."""
    known, subjects = {fact["id"] for fact in facts}, sorted({fact["subject"] for fact in facts})
    clear = [row for row in sentences if len({fact in known for fact in row["nuggets"]}) == 1]
    deep = {row["id"]: row["nuggets"][0] not in known for row in clear}
    engine = EmbeddedEngine(topology(load_settings()))
    for subject in subjects:
        text = "\n\n".join(fact["text"] for fact in facts if fact["subject"] == subject)
        engine.send([Input("references", encode({"subject": subject, "lang": "en", "text": text}))])
    tweets = (
        {"id": row["id"], "text": row["text"], "subject": row["subject"], "lang": "en"} for row in clear
    )
    engine.send(Input("tweets", encode(tweet)) for tweet in tweets)
    client = Client(engine=engine)
    judged = client.documents()
    groups = [[row for row in judged if row.subject == subject] for subject in subjects]
    groups = [rows for rows in groups if len({deep[row.id] for row in rows}) == 2]
    auc = fmean(roc_auc_score([deep[r.id] for r in rows], [r.depth for r in rows]) for rows in groups)
    found = [[deep[t.document.id] for t in finding.tweets] for finding in client.findings()]
    members = [flag for flags in found for flag in flags]
    return (
        f"AUC {auc:.3f}; {len(found)} findings, whose {len(members)} sentences are "
        f"{fmean(members or [0]):.0%} deep, against {fmean(deep.values()):.0%} of all {len(deep)}"
    )


def trec_events(data: Path, besides: set[str]) -> tuple[list[Row], list[Row]]:
    """The facts and sentences of other events than those that the depth measure was chosen on."""
    titles = {row["story"]: row["title"] for row in read_rows(data / "trec_ts/stories.jsonl")}
    facts = [
        {"id": row["nugget"], "subject": titles[row["story"]], "text": row["text"]}
        for row in read_rows(data / "trec_ts/nuggets.jsonl")
        if titles[row["story"]] not in besides
    ]
    articles, sentences = {row["id"]: row for row in read_rows(data / "trec_ts/articles.jsonl.gz")}, {}
    for number, row in enumerate(read_rows(data / "trec_ts/labels.jsonl")):
        article = articles[row["id"]]
        text, subject = article["text"].split("\n\n")[row["sentence"]], titles[article["story"]]
        if row["nuggets"] and len(text) <= 600 and subject not in besides:
            sentences[text] = {"id": str(number), "subject": subject, "text": text, "nuggets": row["nuggets"]}
    return facts, list(sentences.values())


def stances(replies: list[Row]) -> str:
    """Of the replies that answer a rumour directly."""
    judge, found = Judge(load_settings().cache), []
    for row in (row for row in replies if not row["parent"]):
        judge.next_record()
        found.append((stance_of(row["text"], row["known"], judge.contradicts), row["label"]))
    figures = []
    for stance, label in (("denies", "deny"), ("supports", "support")):
        right = found.count((stance, label))
        given, true = sum(ours == stance for ours, _ in found), sum(theirs == label for _, theirs in found)
        figures.append(
            f"{label}: precision {right / given:.2f} of {given}, recall {right / true:.2f} of {true}"
        )
    return f"{len(found)} replies; {'; '.join(figures)}"


def feedback(rows: list[Row], counts: tuple[int, ...]) -> list[float]:
    """Accuracy for a user who calls neutral tweets negative, after so many of that user's labels."""
    classifier = shipped_classifier("en", load_settings().cache)
    assert classifier
    examples = [
        (classifier.logits(r["text"]), r["text"], r["label"].replace("neutral", "negative")) for r in rows
    ]
    held, weights, accuracies = examples[max(counts) :], FeedbackWeights(), []
    for number, (logits, text, label) in enumerate(examples[: max(counts) + 1]):
        if number in counts:
            right = (strongest(weights.corrected(x, words, "en")) == truth for x, words, truth in held)
            accuracies.append(round(fmean(right), 3))
        weights.add(weights.update(logits, text, "en", label))
    return accuracies


def shifts_in(moods: list[tuple[float, float, float]], rng: random.Random) -> list[int]:
    """The voices at which a shift is found, each voice being drawn from its mood."""
    config, opinion, found = OpinionConfig(), StoryOpinion(), []
    for number, mood in enumerate(moods):
        shifts.add_voice(opinion, str(number), rng.choices(SENTIMENTS, mood)[0], config.opinion_window)
        if shift := shifts.find_shift(opinion, config.opinion_window, config.opinion_min_shift):
            shifts.record_shift(opinion, shift)
            found.append(number)
    return found


def main(data: Path) -> None:
    rng = random.Random(0)
    facts = read_rows(data / "crisis_wikipedia/nuggets.jsonl")
    sentences = list({row["text"]: row for row in read_rows(data / "crisis_wikipedia/labels.jsonl")}.values())
    halves = {"even": facts[::2], "odd": facts[1::2], "random": rng.sample(facts, len(facts) // 2)}
    for name, half in halves.items():
        print(f"Depth, {name} facts known: {depth_with(half, sentences)}")

    facts, sentences = trec_events(data, {fact["subject"] for fact in facts})
    print(f"Depth, even facts known, other events: {depth_with(facts[::2], sentences)}")
    for part in ("train", "dev"):
        print(f"RumourEval {part}: {stances(read_rows(data / f'rumoureval/{part}.jsonl'))}")

    rows = read_rows(data / "semeval_sentiment/items.jsonl.gz")
    unseen = [row for row in rows if not is_for_training(row["id"])]
    counts = (0, 30, 100, 1000)
    print(f"Accuracy after {counts} labels: {feedback(rng.sample(unseen, 4000), counts)}")

    calm, angry = (0.2, 0.45, 0.35), (0.6, 0.3, 0.1)
    print(f"False shifts in 100,000 voices: {len(shifts_in([calm] * 100_000, rng))}")
    runs = [[n - 200 for n in shifts_in([calm] * 200 + [angry] * 100, rng) if n >= 200] for _ in range(200)]
    delays = [run[0] for run in runs if run]
    print(f"Negative from 20% to 60%: found in {len(delays)} of 200 runs, after {median(delays)} voices")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
