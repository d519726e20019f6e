"""spaCy's token encoder: hashed word embeddings, then residual maxout convolutions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from thinc.api import NumpyOps

from agents.intake.fast.graph import Floats, Graph, Ints, Layer, layers, weights

# So many tokens at a time keep a layer's weights and activations in the processor's cache.
ROWS = 640
DEVIATIONS = 6  # from the mean, beyond which a value is clipped
_WINDOW = (0, -2), (1, -1), (2, 2**62)  # the rows of the tokens before, the tokens, and the tokens after
# Adds to a graph what a component computes from each token's encoding.
Head = Callable[[Graph, str], str]


class Embeddings:
    """Each known word's vector, without and with a space after it. Word 0 is padding, and all zeros."""

    def __init__(self, model: Layer) -> None:
        self.columns = layers(model, "extract_features")[0].attrs["columns"]
        self._tables = [(weights(table, "E"), table.attrs["seed"]) for table in layers(model, "hashembed")]
        self._static = layers(model, "static_vectors")
        self._variants = 2 if "SPACY" in self.columns else 1
        mixer, graph = layers(model, "maxout")[0], Graph()
        x = graph.input("hashed", None, None)
        if self._static:
            static = graph.op("MatMul", graph.input("static", None, None), weights(self._static[0], "W").T)
            x = graph.op("Concat", x, static, axis=1)
        x = graph.maxout(x, weights(mixer, "W"), weights(mixer, "b"))
        self._session = graph.session([graph.normalized(x, layers(model, "layernorm")[0])])
        self.width = mixer.get_dim("nO")
        self._vectors = np.zeros((1, self._variants, self.width), np.float32)
        self._known = 1

    def learn(self, words: Doc) -> None:
        """Embed the lexicon's next words."""
        first, self._known = self._known, self._known + len(words)
        if self._known > len(self._vectors):
            self._vectors.resize((self._known * 5 // 4, self._variants, self.width), refcheck=False)
        features = words.to_array(self.columns).reshape(len(words), -1)
        inputs = {"static": _static_vectors(words)} if self._static else {}
        for spaced in range(self._variants):
            if self._variants > 1:
                features[:, self.columns.index("SPACY")] = spaced
            inputs["hashed"] = self._hashed(features)
            self._vectors[first : self._known, spaced] = self._session.run(None, inputs)[0]

    def of(self, words: Ints, spaced: Ints) -> Floats:
        rows = words * 2 + spaced if self._variants > 1 else words
        return self._vectors.reshape(-1, self.width).take(rows, axis=0)

    def _hashed(self, features: NDArray[Any]) -> Floats:
        ops: Any = NumpyOps()
        return np.hstack(
            [
                ops.gather_add(table, ops.hash(np.ascontiguousarray(column), seed) % len(table))
                for column, (table, seed) in zip(features.T, self._tables, strict=True)
            ]
        )


def _static_vectors(words: Doc) -> Floats:
    vectors = words.vocab.vectors
    rows = vectors.find(keys=words.to_array(vectors.attr))
    return np.where(rows[:, None] < 0, np.float32(0), vectors.data[rows])


def ranges(model: Layer, depth: int | None = None) -> Floats:
    """How far from zero each of a token's values may be, after the first `depth` layers or after all.

    A token's vector is the sum of normalized vectors, one a layer. So its mean and spread follow from the
    weights, and no sample of text is needed.
    """
    norms = layers(model, "layernorm")[:depth]
    gains, biases = (np.array([weights(norm, name) for norm in norms]) for name in ("G", "b"))
    return np.asarray(np.abs(biases.sum(axis=0)) + DEVIATIONS * np.linalg.norm(gains, axis=0))


class Encoder:
    def __init__(self, model: Layer, heads: Sequence[Head]) -> None:
        self.embeddings = Embeddings(model.get_ref("embed"))
        stack = model.get_ref("encode")
        mixers, norms = layers(stack, "maxout"), layers(stack, "layernorm")
        # Each layer sees one token further. Texts are kept so far apart, so that none affects another.
        self.reach = len(mixers)
        graph = Graph()
        x = graph.input("x", None, self.embeddings.width)
        for depth, (mixer, norm) in enumerate(zip(mixers, norms, strict=True), 1):
            tokens = graph.quantized(x, limits := ranges(model, depth))
            windows = graph.op("Concat", *(graph.rows(tokens, *ends) for ends in _WINDOW), axis=1)
            mixed = graph.maxout(windows, weights(mixer, "W"), weights(mixer, "b"), np.tile(limits, 3))
            x = graph.op("Add", graph.rows(x, 1, -1), graph.normalized(mixed, norm))
        self._session = graph.session([head(graph, x) for head in heads])

    def encode(self, words: Ints, spaced: Ints) -> list[NDArray[Any]]:
        """Each head's result, with a row for each of `words`."""
        padded = np.zeros((2, len(words) + 2 * self.reach), np.int64)
        padded[:, self.reach : self.reach + len(words)] = words, spaced
        parts = [
            self._session.run(None, {"x": self.embeddings.of(*padded[:, at : at + ROWS + 2 * self.reach])})
            for at in range(0, len(words), ROWS)
        ]
        return [np.concatenate(results) for results in zip(*parts, strict=True)]


def classifier(model: Layer) -> Head:
    """The head of a tagger, a morphologizer or a trained lemmatizer: each token's best class."""
    [output] = layers(model, "softmax")
    return lambda graph, x: graph.best(graph.affine(x, weights(output, "W"), weights(output, "b")))
