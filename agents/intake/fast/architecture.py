"""Tells whether a pipeline is built like spaCy's own small, medium and large ones."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language as Nlp
from spacy.tokenizer import Tokenizer
from spacy.vectors import Vectors

from agents.intake.fast.graph import OtherArchitecture

CLASSIFIERS = ("tagger", "morphologizer", "trainable_lemmatizer")
# A factory, and those that must not run before it.
_ORDER = {
    "tok2vec": (),
    "tagger": ("attribute_ruler", "lemmatizer"),
    "morphologizer": ("attribute_ruler", "lemmatizer"),
    "trainable_lemmatizer": ("lemmatizer",),
    "parser": ("attribute_ruler",),
    "attribute_ruler": ("lemmatizer",),
    "lemmatizer": (),
    "ner": (),
}


def components_of(nlp: Nlp) -> dict[str, Any]:
    """The active components by the names of their factories. Raises `OtherArchitecture`."""
    components: dict[str, Any] = {}
    vectors = nlp.vocab.vectors
    if type(nlp.tokenizer) is not Tokenizer or type(vectors) is not Vectors or vectors.mode != "default":
        raise OtherArchitecture
    for name, component in nlp.pipeline:
        settings = nlp.get_pipe_config(name)
        factory = settings["factory"]
        if (
            factory not in _ORDER
            or any(earlier in components for earlier in (factory, *_ORDER[factory]))
            or not _is_usual(factory, settings)
        ):
            raise OtherArchitecture
        components[factory] = component
    return components


def _is_usual(factory: str, settings: Mapping[str, Any]) -> bool:
    model = settings.get("model")
    if not model:
        return not settings.get("overwrite")
    if factory == "tok2vec":
        return _is_encoder(model)
    source = model.get("tok2vec", {})
    if not (_is_encoder(source) if factory == "ner" else _is(source, "Tok2VecListener.v1")):
        return False
    if factory in CLASSIFIERS:
        return _is(model, "Tagger.v1", "Tagger.v2") and settings.get("top_k", 1) == 1
    return bool(
        _is(model, "TransitionBasedParser.v2")
        and model["use_upper"]
        and model["maxout_pieces"] > 1
        and not model["extra_state_tokens"]
    )


def _is_encoder(model: Mapping[str, Any]) -> bool:
    return (
        _is(model, "Tok2Vec.v2")
        and _is(model["embed"], "MultiHashEmbed.v2")
        and _is(model["encode"], "MaxoutWindowEncoder.v2")
        and model["encode"]["window_size"] == 1
    )


def _is(model: Mapping[str, Any], *architectures: str) -> bool:
    return model.get("@architectures", "").removeprefix("spacy.") in architectures
