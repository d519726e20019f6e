"""Trains the attitude model: `python -m training.attitudes DATA`.

Each direction of a pair is scored by the same weights, so the rare sentences in which the target comes
first learn from all the rest. A word's weight is its own plus a projection of its vector, which lets
words that the training data lacks be weighed too. The vectors are folded in, and not needed afterwards.
"""

import argparse
import json
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.metrics import f1_score

from agents.core.downloads import spacy_pipeline
from agents.intake.linguistics import Text, linguist
from agents.parsed import Parsed
from agents.polarization.attitudes import MODEL_FILE, PARTS, Model, by_model, by_path
from agents.polarization.pair_features import PairFeatures
from agents.polarization.records import Attitude
from agents.polarization.syntax import Tree
from agents.registry import Config
from agents.text.mentions import DocumentEntities, Mention

Floats = NDArray[np.float32]
Feature = tuple[str, str]  # its part and its text

LABELS = ("neutral", "positive_1_to_2", "negative_1_to_2", "positive_2_to_1", "negative_2_to_1")
PENALTY, LEAST_COUNT, FOLDS = 55.0, 3, 4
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


@dataclass
class Example:
    parsed: Parsed
    tree: Tree
    mentions: list[Mention]
    label: int

    def features(self) -> list[list[Feature]]:
        """The features of each direction, or none if no dependency path joins the two mentions."""
        a, b = self.mentions
        if not (path := self.tree.path(a.head, b.head)):
            return []
        of = PairFeatures(self.parsed, self.tree, self.parsed.sentences[a.sentence])
        directions = []
        for holder, target, way in ((a, b, path), (b, a, path.reversed())):
            directed = of.directed(holder, target, way, self.tree.frame(holder.head, target.head))
            found = (
                of.words(),
                of.path_words(way),
                of.mention(holder),
                of.mention(target),
                of.pair(a, b, path) + directed,
            )
            directions.append(
                [(part, text) for part, texts in zip(PARTS, found, strict=True) for text in texts]
            )
        return directions


def read_examples(path: Path, config: Config) -> list[Example]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    texts = [
        Text(r["text"], "en", tuple((r[e]["start"], r[e]["end"], "") for e in ("entity1", "entity2")))
        for r in rows
    ]
    examples = []
    for row, parsed in zip(rows, linguist(config).parse(texts), strict=True):
        if len(parsed.entities) == 2:
            tree = Tree(parsed)
            examples.append(
                Example(
                    parsed,
                    tree,
                    DocumentEntities(parsed, ["1", "2"]).mentions,
                    LABELS.index(row["label"]),
                )
            )
    return examples


def word_vectors(cache: Path, examples: list[Example]) -> dict[str, Floats]:
    """The vectors of common words and those in the examples, reduced to their main components."""
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(spacy_pipeline(cache, "en_core_web_lg") / "vocab")
    common = [vocab.strings[key] for key, row in vocab.vectors.key2row.items() if row < VOCABULARY]
    seen = (word for example in examples for word in example.tree.unnamed)
    words = sorted({w for w in (*common, *seen) if w.islower() and w.isalpha() and vocab.has_vector(w)})
    matrix = np.array([vocab.get_vector(word) for word in words])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix -= matrix.mean(axis=0)
    return dict(zip(words, matrix @ np.linalg.eigh(matrix.T @ matrix)[1][:, -DIMENSIONS:], strict=True))


def train(examples: list[Example], vectors: dict[str, Floats]) -> Model:
    described = [(found, example.label) for example in examples if (found := example.features())]
    counts = Counter(feature for found, _ in described for feature in {*found[0], *found[1]})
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


def label_of(attitudes: list[Attitude]) -> int:
    return 1 + (attitudes[0].score < 0) + 2 * attitudes[0].holder if attitudes else 0


def report(name: str, examples: list[Example], guesses: list[int]) -> None:
    truth = [example.label for example in examples]
    signs = ([label and (label - 1) % 2 + 1 for label in labels] for labels in (truth, guesses))
    by_sign, by_label = f1_score(*signs, average="macro"), f1_score(truth, guesses, average="macro")
    print(f"{name}: sign F1 {by_sign:.3f}, with direction {by_label:.3f}")


def cross_validate(examples: list[Example], vectors: dict[str, Floats]) -> None:
    folds = [zlib.crc32(example.parsed.text.encode()) % FOLDS for example in examples]
    models = [
        train([e for e, f in zip(examples, folds, strict=True) if f != fold], vectors)
        for fold in range(FOLDS)
    ]
    guesses = (
        by_model(e.parsed, e.tree, e.mentions, models[f]) for e, f in zip(examples, folds, strict=True)
    )
    report("Model, cross-validated", examples, [label_of(list(found)) for found in guesses])
    report("Lexicon on the path", examples, [label_of(list(by_path(e.tree, e.mentions))) for e in examples])


def save(model: Model) -> None:
    arrays = {}
    for part, weights in model.items():
        arrays[f"{part}_features"] = np.frombuffer("\n".join(weights).encode(), np.uint8)
        arrays[f"{part}_weights"] = np.array([(w.real, w.imag) for w in weights.values()], np.float16)
    np.savez_compressed(MODEL_FILE, allow_pickle=False, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds directed-sentiment/train.jsonl")
    parser.add_argument("--cross-validate", action="store_true", help="report F1, and save nothing")
    arguments, config = parser.parse_args(), Config()
    examples = read_examples(arguments.data / "directed-sentiment" / "train.jsonl", config)
    vectors = word_vectors(config.cache, examples)
    if arguments.cross_validate:
        cross_validate(examples, vectors)
    else:
        save(train(examples, vectors))


if __name__ == "__main__":
    main()
