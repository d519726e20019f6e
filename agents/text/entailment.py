"""Judges whether one English text states another, conflicts with it, or does neither.

The model is a MiniLMv2 cross-encoder (Wang et al., 2021), trained on SNLI and MultiNLI.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.core.downloads import hub_model
from agents.text.inference import load_model

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
REVISION = "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
WEIGHTS, TOKENIZER, GRAPH = "model.safetensors", "tokenizer.json", "int8.onnx"
CHECKSUMS = {
    WEIGHTS: "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
    TOKENIZER: "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
}
MAX_PREMISE, MAX_HYPOTHESIS = 110, 70  # tokens; they bound the cost of a call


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
        ids = [start, *first[:MAX_PREMISE], end, end, *second[:MAX_HYPOTHESIS], end]
        return Verdict(*self._session.run(None, {"ids": np.array([ids], np.int64)})[0].ravel().tolist())


@cache
def entailment_model(cache_folder: Path) -> EntailmentModel:
    return EntailmentModel(cache_folder)


def model_folder(cache_folder: Path) -> Path:
    """The folder that holds the model, which is downloaded and converted on first use."""
    return hub_model(cache_folder, MODEL, REVISION, CHECKSUMS, _convert)


def _convert(folder: Path) -> None:
    from safetensors.numpy import load_file

    from agents.text.roberta import classifier_graph

    (folder / GRAPH).write_bytes(classifier_graph(load_file(folder / WEIGHTS)))
    (folder / WEIGHTS).unlink()
