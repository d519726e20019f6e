"""The paper's table of measures. Precision, recall, F and ROC area are weighted by class, as in Weka."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from sklearn import metrics

ROC_POINTS = 101


class Measures(Struct, kw_only=True):
    classifier: str
    correct: int
    wrong: int
    accuracy: float
    precision: float
    recall: float
    f: float
    kappa: float
    roc_area: float
    labels: list[str]
    confusion: list[list[int]]  # a row for each true label, a column for each guess
    roc: list[tuple[float, float]]  # false and true positive rates


def measure(classifier: str, labels: Sequence[str], truth: Any, scores: Any) -> Measures:
    """`truth` holds indexes into `labels`, and `scores` has a column for each label."""
    guesses = scores.argmax(axis=1)
    precision, recall, f, _ = metrics.precision_recall_fscore_support(
        truth, guesses, average="weighted", zero_division=0
    )
    curves = [metrics.roc_curve(truth == i, scores[:, i])[:2] for i in range(len(labels))]
    weights, grid = np.bincount(truth), np.linspace(0, 1, ROC_POINTS)
    lines = [np.interp(grid, *curve) for curve in curves]
    # With two labels, one curve is the other's mirror image.
    heights = lines[1] if len(labels) == 2 else np.average(lines, axis=0, weights=weights)
    correct = int((guesses == truth).sum())
    return Measures(
        classifier=classifier,
        correct=correct,
        wrong=len(truth) - correct,
        accuracy=round(correct / len(truth), 4),
        precision=round(float(precision), 4),
        recall=round(float(recall), 4),
        f=round(float(f), 4),
        kappa=round(float(metrics.cohen_kappa_score(truth, guesses)), 4),
        roc_area=round(float(np.average([metrics.auc(*curve) for curve in curves], weights=weights)), 4),
        labels=list(labels),
        confusion=metrics.confusion_matrix(truth, guesses).tolist(),
        roc=[(0.0, 0.0), *zip(grid.round(2).tolist(), heights.round(4).tolist(), strict=True)],
    )
