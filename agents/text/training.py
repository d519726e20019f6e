"""Trains a `Model`: logistic regression over features scaled by their naive Bayes log ratio.

The method is from Wang and Manning, "Baselines and Bigrams" (2012).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize

from agents.text import features
from agents.text.classifier import Model
from agents.text.edits import Editor, Edits
from agents.text.tokens import tokenize
from stream.errors import UserError

MAX_FEATURES = 150_000  # the commonest are kept
MIN_SCALE = 0.05
COSTS = (10.0, 1.5)  # the inverse strengths of regularisation that are tried
FOLDS = 3
MIN_EXAMPLES_TO_TUNE = 100  # of each label


def fit(
    texts: Sequence[str],
    labels: Sequence[str],
    lang: str,
    *,
    valences: Mapping[str, float] | None = None,
    edits: Edits | None = None,
    extras: Sequence[Sequence[str]] | None = None,
    cost: float | None = None,
) -> Model:
    """Train a model in which all labels weigh the same. Without a `cost`, cross-validation picks one."""
    valences, edits = dict(valences or {}), edits or Edits()
    editor = Editor(edits, lang)

    def features_of(number: int) -> list[str]:
        tokens = editor.apply(tokenize(texts[number], lang))
        own = [feature for token in tokens for feature in features.of_word(token)]
        return [*own, *features.of_sequence(tokens, lang, valences), *(extras[number] if extras else ())]

    counter = CountVectorizer(analyzer=features_of, binary=True)
    try:
        present = counter.fit_transform(range(len(texts)))
    except ValueError as error:
        raise UserError("The texts hold no words to learn from.") from error
    kept = _commonest(np.asarray(present.sum(axis=0))[0])
    present, names, truth = present[:, kept], counter.get_feature_names_out()[kept], np.array(labels)
    kind_weights = np.array([features.KIND_WEIGHTS[name[0]] for name in names])
    scales = _scales(present, truth, kind_weights)
    regression = _regression(cost or _best_cost(present, truth, kind_weights))
    regression.fit(_vectors(present, scales), truth)
    weights, biases = regression.coef_, regression.intercept_
    if len(weights) == 1:  # two labels share one column of weights
        weights, biases = np.vstack([-weights, weights]) / 2, np.hstack([-biases, biases]) / 2
    return Model(
        lang=lang,
        labels=regression.classes_.tolist(),
        features=names.tolist(),
        scales=scales.round(2).tolist(),
        weights=weights.round(3).tolist(),
        biases=biases.round(4).tolist(),
        valences=valences,
        edits=edits,
    )


def _commonest(counts: Any) -> Any:
    """The columns to keep. Equally common features stay or go together, whatever their spelling."""
    if len(counts) <= MAX_FEATURES:
        return np.arange(len(counts))
    above = np.flatnonzero(counts > np.sort(counts)[-MAX_FEATURES - 1])
    return above if len(above) else np.arange(MAX_FEATURES)


def _scales(present: Any, truth: Any, kind_weights: Any) -> Any:
    counts = np.vstack([np.asarray(present[truth == label].sum(axis=0)) for label in np.unique(truth)])
    totals = counts.sum(axis=1, keepdims=True) + 1
    rates = counts / totals + 1 / totals.mean()
    return (np.log(rates.max(axis=0) / rates.min(axis=0)) + MIN_SCALE) * kind_weights * counts.any(axis=0)


def _vectors(present: Any, scales: Any) -> Any:
    return normalize(present @ sparse.diags(scales))


def _regression(cost: float) -> Any:
    return LogisticRegression(C=cost, class_weight="balanced", solver="newton-cg", tol=1e-4)


def _best_cost(present: Any, truth: Any, kind_weights: Any) -> float:
    if np.unique(truth, return_counts=True)[1].min() < MIN_EXAMPLES_TO_TUNE:
        return COSTS[0]
    recalls = dict.fromkeys(COSTS, 0.0)
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(present, truth):
        vectors = _vectors(present, _scales(present[train], truth[train], kind_weights))
        for cost in COSTS:
            guesses = _regression(cost).fit(vectors[train], truth[train]).predict(vectors[test])
            recalls[cost] += balanced_accuracy_score(truth[test], guesses)
    return max(COSTS, key=recalls.__getitem__)
