"""Learns the relevance and novelty weights in agents/novelty/weights.json.

python -m training.novelty DATA [--rows FILE]

DATA holds trec_ts/ and propsegment/. --rows writes trec_ts as a file for `newsloom evaluate novelty`.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agents.novelty.evaluation import run
from agents.novelty.labelled import Label, Topic
from agents.novelty.model import WEIGHTS_FILE, Models
from agents.novelty.sentence_features import NoveltyVector, RelevanceVector
from agents.text.linear import Linear
from agents.text.vectors import Floats
from benchmarks.common import read_rows
from newsloom.labelled_sentences import topics_of
from newsloom.settings import load_settings

PROPSEGMENT_WEIGHT = 2.0  # it is small, and the only set that labels paraphrase as such
SHRINKAGE = 0.1  # the prior deviation of a standardized weight for novelty, whose labels are noisy
NEARLY_NEW, OLD_WEIGHT = -0.5, 0.03
THRESHOLDS = np.arange(-2.5, 1, 0.05)
FOLDS = 11
NEVER = -30.0


def labels_of(folder: Path) -> Iterator[Label]:
    """A paragraph without a label is what the reader already knows."""
    articles = next(folder.glob("articles.jsonl*"))
    labelled = {(row["id"], row["sentence"]): row for row in read_rows(folder / "labels.jsonl")}
    described = folder / "stories.jsonl"
    queries = {row["story"]: row["query"] for row in read_rows(described)} if described.exists() else {}
    for article in read_rows(articles):
        for index, text in enumerate(article["text"].split("\n\n")):
            row = labelled.get((article["id"], index), {"relevant": False, "novel": False})
            yield Label(
                topic=article["story"],
                document=article["id"],
                text=text,
                relevant=row.get("relevant", True),
                novel=row["novel"],
                query=queries.get(article["story"]),
                lang="en",
            )


@dataclass
class Examples:
    """A labelled sentence may be several of the product's, and then scores as the best of them."""

    relevance: Floats  # these five have a row for each of the product's sentences
    novelty: Floats
    repeat: NDArray[np.bool_]
    certain: NDArray[np.bool_]
    label: NDArray[np.intp]
    topic: NDArray[np.intp]  # these three have one for each labelled sentence
    relevant: NDArray[np.bool_]
    novel: NDArray[np.bool_]

    @classmethod
    def of(cls, topics: Sequence[Topic]) -> "Examples":
        # No feature depends on a score, so the weights that extract them do not matter.
        blank = Models(Linear(0, {}), Linear(0, {}))
        rows = [(number, row) for number, topic in enumerate(topics) for row in run(topic, blank)]
        sentences = [scored for _, row in rows for scored in row.sentences]
        return cls(
            np.array([scored.topicality for scored in sentences], float),
            np.array([scored.comparison.features for scored in sentences], float),
            np.array([scored.comparison.repeat for scored in sentences]),
            np.array([scored.comparison.certain for scored in sentences]),
            np.array([i for i, (_, row) in enumerate(rows) for _ in row.sentences]),
            np.array([number for number, _ in rows]),
            np.array([row.label.relevant for _, row in rows]),
            np.array([row.label.novel for _, row in rows]),
        )

    def best(self, scores: Floats) -> Floats:
        pooled = np.full(len(self.topic), NEVER)
        np.maximum.at(pooled, self.label, scores)
        return pooled

    def novelty_logits(self, model: Linear) -> Floats:
        logits = np.where(self.repeat, NEVER, model.logits(self.novelty))
        return np.where(self.certain, np.maximum(logits, 0.01), logits)

    def both_logits(self, models: Models) -> Floats:
        return np.minimum(models.relevance.logits(self.relevance), self.novelty_logits(models.novelty))

    def f_by_topic(self, logits: Floats) -> Floats:
        guess = self.best(logits) >= 0
        hits, total = (
            np.bincount(self.topic, guess & self.novel),
            np.bincount(self.topic, 1.0 * guess + self.novel),
        )
        return np.asarray(2 * hits / np.maximum(total, 1), float)


def _fit(
    features: Floats,
    truths: NDArray[np.bool_],
    weights: Floats,
    names: Sequence[str],
    scales: Floats | float = 1,
) -> Linear:
    """The smaller a feature's scale, the more its weight is drawn towards zero."""
    fitted = LogisticRegression(solver="newton-cholesky").fit(features * scales, truths, weights)
    learned = zip(names, (fitted.coef_[0] * scales).round(3).tolist(), strict=False)
    return Linear(round(float(fitted.intercept_[0]), 3), dict(learned))


def _centred(model: Linear, f_score: Callable[[Linear], float]) -> Linear:
    """With the bias that gives the best F at a score of 0.5. The curve is smoothed, as it is noisy."""
    shifted = [Linear(round(float(model.bias - threshold), 3), model.weights) for threshold in THRESHOLDS]
    return shifted[int(np.convolve([f_score(linear) for linear in shifted], np.ones(7), "same").argmax())]


def train(whole: Examples, given: Examples, pairs: Examples, topics: NDArray[np.bool_]) -> Models:
    """`whole` is trec_ts, `given` its relevant sentences, and `pairs` propsegment."""
    # The last column says which set a row is from. Their base rates differ tenfold.
    features = np.block(
        [[given.novelty, np.zeros((len(given.label), 1))], [pairs.novelty, np.ones((len(pairs.label), 1))]]
    )
    truths = np.r_[given.novel[given.label], pairs.novel[pairs.label]]
    # F1 is a mean over events, so each event's new sentences have the same weight in all.
    novel = np.bincount(given.topic, given.novel)
    usable = (topics * novel.mean() / novel)[given.topic[given.label]] * ~given.repeat
    scales = np.r_[SHRINKAGE / given.novelty.std(axis=0), 1]
    weights = np.asarray(1 / np.bincount(given.label)[given.label], float)
    for _ in range(2):  # the second time, on the best part of each labelled sentence
        all_weights = np.r_[weights * usable, PROPSEGMENT_WEIGHT * pairs.relevant[pairs.label]]
        novelty = _fit(features, truths, all_weights, NoveltyVector._fields, scales)
        logits = given.novelty_logits(novelty)
        weights = 1.0 * (logits >= given.best(logits)[given.label])
    novelty = _centred(novelty, lambda m: given.f_by_topic(given.novelty_logits(m))[topics].mean())

    # New sentences count most, or the model would learn that relevant means often said.
    weights = np.where(whole.novelty_logits(novelty) > NEARLY_NEW, 1, OLD_WEIGHT) * ~whole.repeat
    weights *= topics[whole.topic[whole.label]] / np.bincount(whole.label)[whole.label]
    relevance = _fit(whole.relevance, whole.relevant[whole.label], weights, RelevanceVector._fields)
    relevance = _centred(
        relevance, lambda m: whole.f_by_topic(whole.both_logits(Models(m, novelty)))[topics].mean()
    )
    return Models(relevance, novelty)


def cross_validate(whole: Examples, given: Examples, pairs: Examples) -> dict[str, float]:
    """Each event is scored by weights and thresholds that were fitted without it."""
    folds = np.arange(whole.topic.max() + 1) % FOLDS
    both, novel = np.zeros(len(whole.label)), np.zeros(len(given.label))
    for fold in range(FOLDS):
        models = train(whole, given, pairs, folds != fold)
        both = np.where(folds[whole.topic[whole.label]] == fold, whole.both_logits(models), both)
        novel = np.where(folds[given.topic[given.label]] == fold, given.novelty_logits(models.novelty), novel)
    return {
        "relevant and novel F1": whole.f_by_topic(both).mean(),
        "novel F1, relevant given": given.f_by_topic(novel).mean(),
        "novelty AUC, relevant given": roc_auc_score(given.novel, given.best(novel)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=Path)
    arguments = parser.parse_args()
    labels = list(labels_of(arguments.data / "trec_ts"))
    if arguments.rows:
        arguments.rows.write_bytes(msgspec.json.Encoder().encode_lines(labels))
        return
    settings = load_settings()
    events = topics_of(labels, settings, print)
    whole, given = Examples.of(events), Examples.of([event.relevant_only() for event in events])
    pairs = Examples.of(topics_of(labels_of(arguments.data / "propsegment"), settings, print))
    for name, figure in cross_validate(whole, given, pairs).items():
        print(f"trec_ts {name}, cross-validated: {figure:.3f}")
    models = train(whole, given, pairs, np.ones(len(events), bool))
    WEIGHTS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(models)) + b"\n")


if __name__ == "__main__":
    main()
