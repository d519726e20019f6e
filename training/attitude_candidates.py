"""Trains the linear model that ranks pairs of mentions: `python -m training.attitude_candidates DATA`.

Each direction of a pair is scored by the same weights, so the rare sentences in which the target comes
first learn from all the rest. A word's weight is its own plus a projection of its vector, which lets
words that the training data lacks be weighed too. The vectors are folded in, and not needed afterwards.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from agents.core.downloads import spacy_pipeline
from agents.parsed import Span
from agents.polarization.candidates import MODEL_FILE, PARTS, Model
from agents.polarization.pair_features import Bundle, PairFeatures, spelled_out
from agents.polarization.syntax import Tree
from agents.registry import Config
from agents.text.mentions import Mention
from training.attitude_examples import LABELS, Example, news, public

Floats = NDArray[np.float32]
Feature = tuple[str, str]  # its part and its text

PENALTY, LEAST_COUNT = 55.0, 3
REPEATS = {"directed-sentiment": 1, "plover_relations": 2, "allsides": 3}
VOCABULARY, DIMENSIONS, LEAST_WEIGHT = 30_000, 100, 0.004
# A group with a larger scale is penalised less.
SCALES = {
    "words": 0.4,
    "left": 0.6,
    "right": 0.6,
    "frame": 0.6,
    "shape": 0.7,
    "place": 0.8,
    "cue": 1.2,
    "rule": 1.5,
    "bias": 5,
}
VECTOR_SCALES = {
    ("words", ""): 0.7,
    ("path", ""): 1.5,
    ("pair", "top:"): 1,
    ("holder", "does:"): 1,
    ("target", "undergoes:"): 1,
}
# Weights for a positive attitude, for a negative one, and for having one at all.
OUTPUTS = np.array([[1, 0], [0, 1], [0.7, 0.7]], np.float32)


def features(example: Example) -> list[list[Feature]]:
    """The features of each direction, or none if no dependency path joins the two mentions."""
    parsed, tree = example.parsed, Tree(example.parsed)
    a, b = (Mention(i, span.start, span.end, _head(tree, span), 0) for i, span in enumerate(example.spans))
    if not (path := tree.path(a.head, b.head)):
        return []
    of = PairFeatures(parsed, tree, next(span for span in parsed.sentences if a.start < span.end))
    directions = []
    for holder, target, way in ((a, b, path), (b, a, path.reversed())):
        directed = of.directed(holder, target, way, tree.frame(holder.head, target.head))
        found = (
            of.words(),
            of.path_words(way),
            _texts(of.mention(holder)),
            _texts(of.mention(target)),
            _texts(of.pair(a, b, path) + directed),
        )
        directions.append([(part, text) for part, texts in zip(PARTS, found, strict=True) for text in texts])
    return directions


def _texts(bundles: list[Bundle]) -> list[str]:
    return [text for bundle in bundles for text in spelled_out(bundle)]


def _head(tree: Tree, span: Span) -> int:
    inside = range(span.start, span.end)
    return next((i for i in reversed(inside) if tree.heads[i] not in inside), span.end - 1)


def word_vectors(cache: Path, examples: list[Example]) -> dict[str, Floats]:
    """The vectors of common words and those in the examples, reduced to their main components."""
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(spacy_pipeline(cache, "en_core_web_lg") / "vocab")
    common = [vocab.strings[key] for key, row in vocab.vectors.key2row.items() if row < VOCABULARY]
    seen = (word for example in examples for word in example.parsed.lemmas)
    words = sorted({w for w in (*common, *seen) if w.islower() and w.isalpha() and vocab.has_vector(w)})
    matrix = np.array([vocab.get_vector(word) for word in words])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix -= matrix.mean(axis=0)
    return dict(zip(words, matrix @ np.linalg.eigh(matrix.T @ matrix)[1][:, -DIMENSIONS:], strict=True))


def train(examples: list[Example], vectors: dict[str, Floats]) -> Model:
    distinct = [(found, example) for example in examples if (found := features(example))]
    described = [(found, example.label) for found, example in distinct for _ in range(REPEATS[example.set])]
    counts = Counter(feature for found, _ in distinct for feature in {*found[0], *found[1]})
    with_vectors = [(part, prefix + word) for part, prefix in VECTOR_SCALES for word in vectors]
    frequent = [feature for feature, count in counts.items() if count >= LEAST_COUNT]
    columns = {feature: i for i, feature in enumerate(dict.fromkeys([*with_vectors, *sorted(frequent)]))}
    rows = [[columns[f] for f in found[way] if f in columns] for way in (0, 1) for found, _ in described]
    flat = np.concatenate(rows)
    seen = sparse.csr_array(
        (np.ones(len(flat), np.float32), flat, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns))
    )
    own = np.array([columns[feature] for feature in sorted(frequent)])
    scales = np.array(
        [SCALES.get(part) or SCALES.get(text.partition(":")[0], 1) for part, text in sorted(frequent)],
        np.float32,
    )
    matrix, size = np.array(list(vectors.values())), len(vectors)
    blocks = [
        (slice(i * size, (i + 1) * size), scale * matrix) for i, scale in enumerate(VECTOR_SCALES.values())
    ]
    dense = np.hstack([seen[:, block] @ scaled for block, scaled in blocks])
    fitted = _fit(seen[:, own] @ sparse.diags_array(scales), dense, [label for _, label in described])

    weights = np.zeros((len(columns), 2))
    weights[own] = fitted[: len(own)] * scales[:, None]
    for (block, scaled), projection in zip(blocks, np.split(fitted[len(own) :], len(blocks)), strict=True):
        weights[block] += scaled @ projection
    model: Model = {part: {} for part in PARTS}
    for (part, text), (positive, negative) in zip(columns, weights.round(3).tolist(), strict=True):
        if max(abs(positive), abs(negative)) >= LEAST_WEIGHT and "\n" not in text:
            model[part][text] = complex(positive, negative)
    return model


def _fit(counts: sparse.csr_array, dense: Floats, labels: list[int]) -> Floats:
    """Conditional logit. The first half of the rows are the forward directions, the second the backward."""
    size, own, transposed = len(labels), counts.shape[1], counts.T.tocsr()
    truth = np.eye(len(LABELS), dtype=np.float32)[labels]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.astype(np.float32).reshape(-1, len(OUTPUTS)) @ OUTPUTS
        odds = counts @ weights[:own] + dense @ weights[own:]
        chances = softmax(np.hstack([np.zeros((size, 1), np.float32), odds[:size], odds[size:]]), axis=1)
        errors = np.vstack(np.split((chances - truth)[:, 1:], 2, axis=1))
        gradient = np.vstack([transposed @ errors, dense.T @ errors]) @ OUTPUTS.T
        surprise = -np.log(chances[np.arange(size), labels] + 1e-30).sum(dtype=float)
        return surprise + PENALTY / 2 * float(flat @ flat), gradient.ravel() + PENALTY * flat

    start = np.zeros((own + dense.shape[1]) * len(OUTPUTS))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "maxcor": 5})
    weights: Floats = found.x.reshape(-1, len(OUTPUTS)) @ OUTPUTS
    return weights


def save(model: Model) -> None:
    arrays = {}
    for part, weights in model.items():
        arrays[f"{part}_features"] = np.frombuffer("\n".join(weights).encode(), np.uint8)
        arrays[f"{part}_weights"] = np.array([(w.real, w.imag) for w in weights.values()], np.float16)
    np.savez_compressed(MODEL_FILE, allow_pickle=False, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    data, config = parser.parse_args().data, Config()
    found = [*public(data, config), *news(data, config, unlabelled=False)]
    examples = [e for e in found if e.set in REPEATS and e.spans and not e.held_out]
    save(train(examples, word_vectors(config.cache, examples)))


if __name__ == "__main__":
    main()
