"""A linear text classifier and its model file. The file is gzipped JSON, so loading it runs no code."""

import gzip
import math
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct, field

from agents.text import features
from agents.text.edits import Editor, Edits
from agents.text.linear import softmax
from agents.text.tokens import tokenize
from stream.errors import UserError

FORMAT = "newsloom text model"
VERSION = 1
MAX_MODEL_BYTES = 200_000_000  # unpacked
CACHED_WORDS = 50_000


class _Header(Struct):
    format: str
    version: int


class Model(Struct, kw_only=True):
    """A trained model. A text's vector holds the scale of each feature that it has, at unit length."""

    format: str = FORMAT
    version: int = VERSION
    lang: str
    labels: list[str]
    features: list[str]
    scales: list[float]  # one for each feature
    weights: list[list[float]]  # for each label, one for each feature
    biases: list[float]  # one for each label
    valences: dict[str, float] = field(default_factory=dict)  # each word's sentiment, from -4 to 4
    edits: Edits = field(default_factory=Edits)

    def __post_init__(self) -> None:
        if not 2 <= len(set(self.labels)) == len(self.labels) == len(self.weights) == len(self.biases):
            raise ValueError("it needs two or more labels, each with its weights and bias")
        if any(len(column) != len(self.features) for column in (self.scales, *self.weights)):
            raise ValueError("its features and weights differ in number")

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(msgspec.json.encode(self), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with gzip.open(path) as file:
                data = file.read(MAX_MODEL_BYTES + 1)
            if len(data) > MAX_MODEL_BYTES:
                raise UserError(f"The model {path} unpacks to over {MAX_MODEL_BYTES:,} bytes, the limit.")
            header = msgspec.json.decode(data, type=_Header)
            if header != _Header(FORMAT, VERSION):
                raise UserError(
                    f"{path} is version {header.version} of {header.format!r}, but this newsloom reads "
                    f"version {VERSION} of {FORMAT!r}. Train it again with `newsloom opinion train`."
                )
            return msgspec.json.decode(data, type=cls)
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
            raise UserError(f"{path} is not a model from `newsloom opinion train`: {error}.") from error
        except OSError as error:
            raise UserError(f"Cannot read the model {path}: {error.strerror}.") from error


class Classifier:
    def __init__(self, model: Model) -> None:
        self.lang, self.labels, self.valences = model.lang, model.labels, model.valences
        self._editor, self._biases = Editor(model.edits, model.lang), model.biases
        self._row_of = {feature: row for row, feature in enumerate(model.features)}
        scales = np.array(model.scales)
        # One sum over a text's rows gives every label's product, and the text's squared length.
        self._rows = np.column_stack([*(np.array(model.weights) * scales), scales**2])
        self._rows_of_word = lru_cache(CACHED_WORDS)(lambda word: self._known(features.of_word(word)))

    def logits(self, text: str, extra: Iterable[str] = ()) -> list[float]:
        """The logit of each label. `extra` holds the caller's own features, named as in training."""
        tokens = self._editor.apply(tokenize(text, self.lang))
        rows = set(self._known([*features.of_sequence(tokens, self.lang, self.valences), *extra]))
        rows.update(*map(self._rows_of_word, tokens))
        *products, squares = self._rows.take(list(rows), axis=0).sum(axis=0).tolist()
        length = math.sqrt(squares) or 1.0
        return [bias + product / length for bias, product in zip(self._biases, products, strict=True)]

    def probabilities(self, text: str, extra: Iterable[str] = ()) -> dict[str, float]:
        return dict(zip(self.labels, softmax(self.logits(text, extra)), strict=True))

    def _known(self, names: Iterable[str]) -> list[int]:
        return [row for row in map(self._row_of.get, names) if row is not None]
