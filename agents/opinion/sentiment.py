"""Classifies a tweet in intake, with the user's model for its language or else the shipped one."""

import math
from functools import cache
from pathlib import Path

from msgspec import structs

from agents.core.inputs import ParsedPost
from agents.opinion.blend import BlendedClassifier
from agents.opinion.records import SENTIMENTS, OpinionConfig, OpinionFeatures
from agents.text.classifier import Classifier, Model
from stream.errors import UserError

SHIPPED = {path.name.split(".")[0]: path for path in (Path(__file__).parent / "models").glob("*.json.gz")}
LEAST_CERTAINTY = 0.8  # a model without a neutral class is taken to mean neutral when it is less sure


def extract(parsed: ParsedPost, config: OpinionConfig) -> OpinionFeatures | None:
    """Gives None for articles, and for languages that have no model."""
    if parsed.post.kind != "tweet":
        return None
    classifier = _by_language(config.opinion_models).get(parsed.body.lang)
    if not classifier and parsed.enabled:
        classifier = shipped_classifier(parsed.body.lang, config.cache)
    return OpinionFeatures([round(x, 4) for x in classifier.logits(parsed.body.text)]) if classifier else None


@cache
def shipped_classifier(lang: str, cache_folder: Path) -> Classifier | None:
    if lang == "en":
        return BlendedClassifier(Model.load(SHIPPED[lang]), cache_folder)
    return _loaded(SHIPPED[lang]) if lang in SHIPPED else None


@cache
def _by_language(paths: tuple[Path, ...]) -> dict[str, Classifier]:
    classifiers = {classifier.lang: classifier for classifier in map(_loaded, paths)}
    if len(classifiers) < len(paths):
        raise UserError("NEWSLOOM_OPINION_MODELS names two models for one language. Keep one of them.")
    return classifiers


@cache
def _loaded(path: Path) -> Classifier:
    """Load a model, and give it the labels of `SENTIMENTS`, in that order."""
    model = Model.load(path)
    labels = [label.lower() for label in model.labels]
    if sorted(labels) not in (list(SENTIMENTS), ["negative", "positive"]):
        raise UserError(
            f"The model {path} has the labels {', '.join(model.labels)}. For the stream, train one whose "
            "labels are positive, negative and, if you like, neutral."
        )
    weights = dict(zip(labels, model.weights, strict=True))
    biases = dict(zip(labels, model.biases, strict=True))
    # The two logits of a two-label model are opposites, so a constant third one wins when both are small.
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
