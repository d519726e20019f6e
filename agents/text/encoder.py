"""Embeds short English texts with MiniLM, a Sentence-BERT model (Reimers and Gurevych, 2019)."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.core.downloads import hub_model
from agents.text.inference import load_model

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
CHECKSUMS = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
DIMENSIONS = 384
SCALE = 256  # of a unit vector stored as int8; its components are well under a half
CACHED_WORDS, CACHED_PHRASES = 50_000, 1_000


class Encoder:
    def __init__(self, cache_folder: Path) -> None:
        from agents.text.minilm import minilm_graph

        self._session = load_model(minilm_graph(_weights(cache_folder)))
        self._tokenizer = _tokenizer(cache_folder)
        self.encode = lru_cache(CACHED_PHRASES)(self._encode)  # reprints have the same headline and lead

    def _encode(self, phrase: str) -> NDArray[np.float32]:
        """The phrase's unit vector. It is encoded alone, since quantized results depend on the batch."""
        ids = np.array([self._tokenizer.encode(phrase, padding=None).ids], dtype=np.int64)
        mean: NDArray[np.float32] = self._session.run(None, {"ids": ids})[0][0].mean(axis=0)
        mean /= np.linalg.norm(mean)
        mean.flags.writeable = False  # later callers get this very array
        return mean


@cache
def encoder(cache_folder: Path) -> Encoder:
    return Encoder(cache_folder)


class InputEmbeddings(NamedTuple):
    """The encoder's vector for each word piece, which is `(table[piece] - zero) * scale`."""

    table: NDArray[np.uint8]
    scale: float
    zero: float


@cache
def input_embeddings(cache_folder: Path) -> InputEmbeddings:
    stored = _weights(cache_folder)
    table, scale, zero = (
        stored[f"embeddings.word_embeddings.weight_{part}"] for part in ("quantized", "scale", "zero_point")
    )
    return InputEmbeddings(table, float(scale), float(zero))


def _weights(cache_folder: Path) -> dict[str, NDArray[Any]]:
    import onnx

    stored = onnx.load(model_folder(cache_folder) / WEIGHTS).graph.initializer
    return {each.name: onnx.numpy_helper.to_array(each) for each in stored}


@cache
def word_splitter(cache_folder: Path) -> Callable[[str], list[int]]:
    """A function from a word to its word pieces."""
    tokenizer = _tokenizer(cache_folder)
    return lru_cache(CACHED_WORDS)(lambda word: tokenizer.encode(word, padding=None).ids[1:-1])


@cache
def _tokenizer(cache_folder: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(model_folder(cache_folder) / TOKENIZER)).compile()


def model_folder(cache_folder: Path) -> Path:
    """The folder that holds the model, which is downloaded on first use."""
    return hub_model(cache_folder, MODEL, REVISION, CHECKSUMS)


def packed(unit_vector: NDArray[np.floating]) -> bytes:
    return np.rint(unit_vector * SCALE).clip(-127, 127).astype(np.int8).tobytes()


def unpacked(vector: bytes) -> NDArray[np.float32]:
    """Whole numbers, whose products add up exactly, so no result depends on the order of a sum."""
    return np.frombuffer(vector, np.int8).astype(np.float32)
