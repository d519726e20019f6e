"""The models that every service needs, fetched at set-up so that nothing calls out later."""

from pathlib import Path


def fetch_models(cache: Path) -> None:
    from agents.core.downloads import spacy_pipeline
    from agents.text import encoder, entailment, multilingual

    spacy_pipeline(cache, "en_core_web_sm")
    for model in (encoder, entailment, multilingual):
        model.model_folder(cache)
