"""The four tasks of TREC's Novelty track (Soboroff and Harman, 2005), on labelled sentences.

1. Find the sentences that are relevant and new.   3. As 1, given the labels of the first five documents.
2. Given the relevant ones, find the new.          4. As 2, likewise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from msgspec import Struct
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import normalize

from agents.novelty.adaptation import Adapters
from agents.novelty.article import Article
from agents.novelty.labelled import Label, Topic
from agents.novelty.memory import Memory
from agents.novelty.model import THRESHOLD, Models
from agents.novelty.scoring import ScoredSentence, judge, topic_of

TASKS = (1, 2, 3, 4)
TAUGHT_DOCUMENTS = 5
COSINE_THRESHOLD = 0.5  # the plain model calls a sentence new if none before it is as close
MEAN = "(mean)"
_BLOCK = 512


@dataclass(frozen=True)
class Judged:
    """A labelled sentence and its scores. It has several if the parser split it."""

    label: Label
    document: int
    sentences: list[ScoredSentence]


def run(topic: Topic, models: Models, *, taught: int = 0) -> list[Judged]:
    """Judge a topic's documents in order, and learn from the labels of the first `taught`."""
    memory, adapters, judged, seen = Memory(), Adapters(), [], set[frozenset[str]]()
    for number, (document, labels) in enumerate(topic.documents):
        about = topic_of(document, topic.query, topic.documents[0][0].sentences[0].text)
        # The service does not remember a duplicate, which would make the story seem staler than it is.
        terms = frozenset(term for sentence in document.sentences for term in sentence.terms)
        learned = adapters if adapters.labels else None
        sentences = judge(Article(document), memory, about, models, learned, remember=terms not in seen)
        seen.add(terms)
        rows = [Judged(label, number, []) for label in labels]
        for scored in sentences:
            rows[scored.claim.sentence.paragraph].sentences.append(scored)
        judged += rows
        for row in rows if number < taught else ():
            for scored in row.sentences:
                adapters.teach("relevant", scored.claim.stems, scored.unadapted[0], row.label.relevant)
                if row.label.relevant:
                    adapters.teach("novel", scored.claim.stems, scored.unadapted[1], row.label.novel)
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


class Score(Struct):
    """How well one method did on one task and topic."""

    task: int
    topic: str  # or `MEAN`
    finding: str  # what was looked for: "relevant" or "new" sentences
    method: str
    precision: float
    recall: float
    f: float


def scores(guesses: Sequence[bool], truths: Sequence[bool]) -> list[float]:
    """Precision, recall and F."""
    *figures, _ = precision_recall_fscore_support(truths, guesses, average="binary", zero_division=0)
    return [float(figure) for figure in figures]


def evaluate(topics: Sequence[Topic], models: Models, tasks: Sequence[int] = TASKS) -> Iterator[Score]:
    """For each task, the scores on each topic that has something to find, and then their means."""
    for task in tasks:
        rows = [row for topic in topics for row in _score_topic(topic, models, task)]
        yield from rows
        for kind in dict.fromkeys((row.finding, row.method) for row in rows):
            group = [(row.precision, row.recall, row.f) for row in rows if (row.finding, row.method) == kind]
            yield Score(task, MEAN, *kind, *map(fmean, zip(*group, strict=True)))


def _score_topic(topic: Topic, models: Models, task: int) -> Iterator[Score]:
    given, taught = task in (2, 4), TAUGHT_DOCUMENTS * (task > 2)
    judged = run(topic.relevant_only() if given else topic, models, taught=taught)
    terms = [[term for s in row.sentences for term in s.claim.sentence.terms] for row in judged]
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
            [any(s.novelty >= THRESHOLD and (given or s.relevant) for s in row.sentences) for row in judged],
            [relevant and new for relevant, new in plain],
        )
    }
    if not given:
        findings["relevant"] = (
            [row.label.relevant for row in judged],
            [any(scored.relevant for scored in row.sentences) for row in judged],
            [relevant for relevant, _ in plain],
        )
    for finding, (truths, ours, cosine) in findings.items():
        methods = {"newsloom": ours, "cosine": cosine, "everything": [True] * len(truths)}
        for method, guesses in methods.items() if any(truths) else ():
            yield Score(task, topic.name, finding, method, *scores(guesses, truths))
