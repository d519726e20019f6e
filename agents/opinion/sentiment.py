"""Which model judges the tweets of each language."""

import math
from functools import cache
from pathlib import Path

from msgspec import structs

from agents.opinion.records import SENTIMENTS
from agents.text.classifier import Classifier, Model
from stream.errors import UserError

SHIPPED = {path.name.split(".")[0]: path for path in (Path(__file__).parent / "models").glob("*.json.gz")}
LEAST_CERTAINTY = 0.8  # below which a model that knows no neutral class is taken to mean neutral


def own_classifier(lang: str, paths: tuple[Path, ...]) -> Classifier | None:
    """Its labels are `SENTIMENTS`, in that order, as are those of `shipped_classifier`."""
    return _by_language(paths).get(lang)


def shipped_classifier(lang: str) -> Classifier | None:
    return _loaded(SHIPPED[lang]) if lang in SHIPPED else None


@cache
def _by_language(paths: tuple[Path, ...]) -> dict[str, Classifier]:
    classifiers = {classifier.lang: classifier for classifier in map(_loaded, paths)}
    if len(classifiers) < len(paths):
        raise UserError("NEWSLOOM_OPINION_MODELS names two models for one language. Keep one of them.")
    return classifiers


@cache
def _loaded(path: Path) -> Classifier:
    model = Model.load(path)
    labels = [label.lower() for label in model.labels]
    if sorted(labels) not in (list(SENTIMENTS), ["negative", "positive"]):
        raise UserError(
            f"The model {path} has the labels {', '.join(model.labels)}. For the stream, train one whose "
            "labels are positive, negative and, if you like, neutral."
        )
    weights, biases = (
        dict(zip(labels, model.weights, strict=True)),
        dict(zip(labels, model.biases, strict=True)),
    )
    # The two logits of a two-label model are opposites, so a constant between them is a band of doubt.
    weights.setdefault("neutral", [0.0] * len(model.features))
    biases.setdefault("neutral", math.log(LEAST_CERTAINTY / (1 - LEAST_CERTAINTY)) / 2)
    return Classifier(
        structs.replace(
            model,
            labels=list(SENTIMENTS),
            weights=[weights[label] for label in SENTIMENTS],
            biases=[biases[label] for label in SENTIMENTS],
        )
    )
