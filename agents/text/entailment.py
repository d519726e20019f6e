"""Judges whether one English text states another, conflicts with it, or does neither.

The model is the smallest DeBERTa-v3 (He et al., 2021), trained on SNLI and MultiNLI.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.core.downloads import hub_model
from agents.text.inference import load_model

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
WEIGHTS, TOKENIZER, GRAPH = "model.safetensors", "tokenizer.json", "int8.onnx"
CHECKSUMS = {
    WEIGHTS: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    TOKENIZER: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
}
MAX_TOKENS, MAX_HYPOTHESIS = 128, 60  # the premise is cut to what is left; they bound the cost of a call


class Verdict(NamedTuple):
    """Three probabilities, which add up to 1."""

    contradicted: float
    entailed: float
    neutral: float


class EntailmentModel:
    def __init__(self, cache_folder: Path) -> None:
        from tokenizers import Tokenizer

        folder = model_folder(cache_folder)
        self._session = load_model(folder / GRAPH)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    def judge(self, premise: str, hypothesis: str) -> Verdict:
        """Each pair is run alone, so that no result depends on a batch."""
        (start, *first, end), (_, *second, _) = (
            self._tokenizer.encode(text, padding=None).ids for text in (premise, hypothesis)
        )
        tail = [end, *second[:MAX_HYPOTHESIS], end]
        ids = [start, *first][: MAX_TOKENS - len(tail)] + tail
        return Verdict(*self._session.run(None, {"ids": np.array([ids], np.int64)})[0].ravel().tolist())


@cache
def entailment_model(cache_folder: Path) -> EntailmentModel:
    return EntailmentModel(cache_folder)


def model_folder(cache_folder: Path) -> Path:
    """The folder that holds the model, which is downloaded and converted on first use."""
    return hub_model(cache_folder, MODEL, REVISION, CHECKSUMS, _convert)


def _convert(folder: Path) -> None:
    from safetensors.numpy import load_file

    from agents.text.deberta import classifier_graph

    (folder / GRAPH).write_bytes(classifier_graph(load_file(folder / WEIGHTS), MAX_TOKENS))
    (folder / WEIGHTS).unlink()
