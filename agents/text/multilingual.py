"""Embeds short texts of some 50 languages in one space (Reimers and Gurevych, 2020).

A rotation takes that space to the English encoder's (see training/cards/multilingual.md). An English article
can so be compared with any other through the vector that it already has, and never needs this model.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agents.core.documents import Document
from agents.core.downloads import hub_model
from agents.text.encoder import packed
from agents.text.inference import load_model
from agents.text.words import word_set

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WEIGHTS, TOKENIZER, GRAPH = "model.safetensors", "sentencepiece.bpe.model", "int8.onnx"
CHECKSUMS = {
    WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    TOKENIZER: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
}
ROTATION = Path(__file__).with_name("multilingual.npy")
# Those that it was trained on. It reads their close relatives too, and others poorly.
KNOWN = word_set(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb "
    "nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)
ACROSS_ENCODERS = 0.85  # the cosine of two texts shrinks by this much when each has another encoder
OPENING_SENTENCES = 6
HEADS = 12
MAX_TOKENS, MAX_CHARACTERS = 96, 600  # they bound the cost of a call
_START, _END, _UNKNOWN = 0, 2, 3  # the model numbers every other piece one higher than the tokenizer does


class MultilingualEncoder:
    def __init__(self, cache_folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor  # `tokenizers` takes 280 MB more for this vocabulary

        folder = model_folder(cache_folder)
        self._session = load_model(folder / GRAPH)
        self._tokenizer = SentencePieceProcessor(str(folder / TOKENIZER))

    def encode(self, text: str) -> NDArray[np.float32]:
        """The text's unit vector. Each text is run alone, so that no result depends on a batch."""
        pieces = self._tokenizer.encode(text[:MAX_CHARACTERS])[:MAX_TOKENS]
        ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        mean: NDArray[np.float32] = self._session.run(None, {"ids": np.array([ids], np.int64)})[0]
        return mean / np.linalg.norm(mean)

    def vector(self, text: str) -> bytes:
        """The text's packed vector, in the space of the English encoder."""
        rotated = self.encode(text) @ _rotation()
        return packed(rotated / np.linalg.norm(rotated))


def opening_of(document: Document) -> str:
    """The text whose vector stands for an article that is not in English."""
    return " ".join(sentence.text for sentence in document.with_title[:OPENING_SENTENCES])[:MAX_CHARACTERS]


def shrinkage(lang: str, other: str) -> float:
    """What to divide two articles' cosine by, to put it on one scale whether or not one is English."""
    return ACROSS_ENCODERS if (lang == "en") != (other == "en") else 1


@cache
def _rotation() -> NDArray[np.float32]:
    matrix: NDArray[np.float32] = np.load(ROTATION).astype(np.float32)
    return matrix


@cache
def multilingual_encoder(cache_folder: Path) -> MultilingualEncoder:
    return MultilingualEncoder(cache_folder)


def model_folder(cache_folder: Path) -> Path:
    """The folder that holds the model, which is downloaded and converted on first use."""
    return hub_model(cache_folder, MODEL, REVISION, CHECKSUMS, _convert)


def _convert(folder: Path) -> None:
    from safetensors.numpy import load_file

    from agents.text.transformer import bert_graph

    (folder / GRAPH).write_bytes(bert_graph(load_file(folder / WEIGHTS), HEADS))
    (folder / WEIGHTS).unlink()
