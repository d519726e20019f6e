"""Trains and cross-validates classifiers. Vocabulary and IDF are fitted inside each fold."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from agents.opinion.sentiment import SHIPPED
from agents.text.classifier import Classifier, Model
from agents.text.edits import Edits
from agents.text.linear import softmax
from agents.text.training import fit
from newsloom.wording import counted
from newsloom.workbench.classifiers import CLASSIFIERS
from newsloom.workbench.measures import Measures, measure
from newsloom.workbench.vectors import VectorOptions, Vocabulary
from stream.errors import UserError


def train(texts: Sequence[str], labels: Sequence[str], lang: str, edits: Edits) -> Model:
    """Train the stream's kind of model, with the word valences of the language's shipped one, if any."""
    valences = Model.load(SHIPPED[lang]).valences if lang in SHIPPED else {}
    return fit(texts, labels, lang, valences=valences, edits=edits)


def compare(
    texts: Sequence[str],
    labels: Sequence[str],
    options: VectorOptions,
    classifiers: Sequence[str],
    folds: int,
    advance: Callable[[int], None] = lambda count: None,
) -> list[Measures]:
    """`classifiers` are keys of `CLASSIFIERS`, or "ngrams" for the model that `train` builds."""
    label, count = Counter(labels).most_common()[-1]
    if count < folds:
        raise UserError(
            f"The label {label!r} has {counted(count, 'text')}, too few for {folds} folds. "
            + (f"Use --folds {count}, or add texts." if count > 1 else "Add texts, or correct the label.")
        )
    names, truth = np.unique(labels, return_inverse=True)
    documents = options.terms(texts)
    scores = {name: np.zeros((len(texts), len(names))) for name in classifiers}
    for known, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(truth, truth):
        vocabulary = Vocabulary(_at(documents, known), options)
        vectors = vocabulary.vectors(documents)
        for name in scores:
            if name in CLASSIFIERS:
                scores[name][held] = CLASSIFIERS[name](vectors[known], truth[known], vectors[held])
            else:
                model = Classifier(train(_at(texts, known), _at(labels, known), options.lang, options.edits))
                scores[name][held] = [softmax(model.logits(text)) for text in _at(texts, held)]
            advance(1)
    return [measure(name, names.tolist(), truth, scores[name]) for name in scores]


def _at(items: Sequence[Any], indexes: Any) -> list[Any]:
    return [items[i] for i in indexes]
