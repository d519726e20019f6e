"""The four tasks of TREC's Novelty track, on labelled sentences.

1. Find the sentences that are relevant and new.   3. As 1, given the labels of the first five documents.
2. Given the relevant ones, find the new.          4. As 2, likewise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from agents.novelty.adaptation import Adapters
from agents.novelty.article import Article
from agents.novelty.judge import Verdict, judge, topic_of
from agents.novelty.labelled import Label, Topic
from agents.novelty.memory import Memory
from agents.novelty.model import THRESHOLD, Models

TASKS = (1, 2, 3, 4)
TAUGHT_DOCUMENTS = 5
COSINE_THRESHOLD = 0.5  # the plain model calls a sentence new if none before it is as close
MEAN = "(mean)"
_BLOCK = 512


@dataclass(frozen=True)
class Judged:
    """A labelled sentence, and the verdict on each sentence that the product found in it."""

    label: Label
    document: int
    verdicts: list[Verdict]


def run(topic: Topic, models: Models, *, taught: int = 0) -> list[Judged]:
    """Judge a topic's documents in order, and learn from the labels of the first `taught`."""
    memory, adapters, judged = Memory(), Adapters(), []
    for number, (document, labels) in enumerate(topic.documents):
        about = topic_of(document, topic.query, topic.documents[0][0].sentences[0].text)
        verdicts = judge(Article(document), memory, about, models, adapters if adapters.labels else None)
        rows = [Judged(label, number, []) for label in labels]
        for verdict in verdicts:
            rows[verdict.claim.sentence.paragraph].verdicts.append(verdict)
        judged += rows
        for row in rows if number < taught else ():
            for verdict in row.verdicts:
                adapters.teach("relevant", verdict.claim.stems, verdict.unadapted[0], row.label.relevant)
                if row.label.relevant:
                    adapters.teach("novel", verdict.claim.stems, verdict.unadapted[1], row.label.novel)
    return judged


def top_cosines(sentences: Sequence[list[str]]) -> list[float]:
    """The vector space model: each sentence's highest cosine with an earlier one, on term counts."""
    if not any(sentences):
        return [0.0] * len(sentences)
    vectors = normalize(CountVectorizer(analyzer=list).fit_transform(sentences))
    blocks = (
        np.tril((vectors[at : at + _BLOCK] @ vectors[: at + _BLOCK].T).toarray(), at - 1).max(axis=1)
        for at in range(0, len(sentences), _BLOCK)
    )
    return [float(cosine) for block in blocks for cosine in block]


def scores(guesses: Sequence[bool], truths: Sequence[bool]) -> dict[str, float]:
    hits = sum(guess and truth for guess, truth in zip(guesses, truths, strict=True))
    named, wanted = sum(guesses), sum(truths)
    return {
        "precision": hits / named if named else 0.0,
        "recall": hits / wanted if wanted else 0.0,
        "f": 2 * hits / (named + wanted) if hits else 0.0,
    }


def evaluate(
    topics: Sequence[Topic], models: Models, tasks: Sequence[int] = TASKS
) -> Iterator[dict[str, Any]]:
    """For each task, a row for each topic and method, then each method's mean over the topics.

    A row has `task`, `topic`, `finding` (relevant or new), `method`, `precision`, `recall` and `f`.
    A topic is left out where it has nothing to find.
    """
    for task in tasks:
        rows = [row for topic in topics for row in _score_topic(topic, models, task)]
        yield from rows
        for finding, method in dict.fromkeys((row["finding"], row["method"]) for row in rows):
            group = [row for row in rows if (row["finding"], row["method"]) == (finding, method)]
            means = {name: fmean(row[name] for row in group) for name in ("precision", "recall", "f")}
            yield {"task": task, "topic": MEAN, "finding": finding, "method": method, **means}


def _score_topic(topic: Topic, models: Models, task: int) -> Iterator[dict[str, Any]]:
    given, taught = task in (2, 4), TAUGHT_DOCUMENTS * (task > 2)
    judged = run(topic.relevant_only() if given else topic, models, taught=taught)
    terms = [[term for v in row.verdicts for term in v.claim.sentence.terms] for row in judged]
    asked = set(topic.query.terms) if topic.query else None
    plain = [
        (given or asked is None or not asked.isdisjoint(words), cosine < COSINE_THRESHOLD)
        for words, cosine in zip(terms, top_cosines(terms), strict=True)
    ]
    first = sum(row.document < taught for row in judged)
    judged, plain = judged[first:], plain[first:]
    findings = {
        "new": (
            [row.label.relevant and row.label.novel for row in judged],
            [any(v.novelty >= THRESHOLD and (given or v.relevant) for v in row.verdicts) for row in judged],
            [relevant and new for relevant, new in plain],
        )
    }
    if not given:
        findings["relevant"] = (
            [row.label.relevant for row in judged],
            [any(verdict.relevant for verdict in row.verdicts) for row in judged],
            [relevant for relevant, _ in plain],
        )
    for finding, (truths, ours, cosine) in findings.items():
        methods = {"newsloom": ours, "cosine": cosine, "everything": [True] * len(truths)}
        for method, guesses in methods.items() if any(truths) else ():
            yield {"task": task, "topic": topic.name, "finding": finding, "method": method} | scores(
                guesses, truths
            )
