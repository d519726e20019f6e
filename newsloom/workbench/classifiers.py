"""The paper's five classifiers. Each gives a score for every test row and label; the highest wins."""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

MOST_TEXTS_FOR_SMO = 3_000  # SMO takes quadratic time, so larger sets are fitted by coordinate descent
CENTRES_PER_LABEL = 4
NEIGHBOURS = 1


def naive_bayes(train: Any, labels: Any, test: Any) -> Any:
    return MultinomialNB().fit(train, labels).predict_proba(test)


def nearest_neighbour(train: Any, labels: Any, test: Any) -> Any:
    return KNeighborsClassifier(NEIGHBOURS, metric="cosine").fit(train, labels).predict_proba(test)


def decision_tree(train: Any, labels: Any, test: Any) -> Any:
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    return tree.fit(train, labels).predict_proba(test)


def svm(train: Any, labels: Any, test: Any) -> Any:
    small = len(labels) <= MOST_TEXTS_FOR_SMO
    machine = SVC(kernel="linear") if small else LinearSVC(loss="hinge", max_iter=20_000, random_state=0)
    margins = machine.fit(normalize(train), labels).decision_function(normalize(test))
    return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


def rbf_network(train: Any, labels: Any, test: Any) -> Any:
    """Gaussian units on each label's k-means centres, under a logistic output layer."""
    train, test = normalize(train), normalize(test)
    groups = [train[labels == label] for label in np.unique(labels)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated texts cause it
        found = [KMeans(min(CENTRES_PER_LABEL, g.shape[0]), random_state=0).fit(g) for g in groups]
    centres = normalize(np.vstack([means.cluster_centers_ for means in found]))
    squares = euclidean_distances(train, centres, squared=True)
    width = squares.min(axis=1).mean() or 1.0
    scaler, units = StandardScaler(), np.exp(-squares / width)
    output = LogisticRegression(max_iter=1_000).fit(scaler.fit_transform(units), labels)
    return output.predict_proba(scaler.transform(np.exp(-(euclidean_distances(test, centres) ** 2) / width)))


CLASSIFIERS = {
    "naive-bayes": naive_bayes,
    "knn": nearest_neighbour,
    "tree": decision_tree,
    "svm": svm,
    "rbf": rbf_network,
}
