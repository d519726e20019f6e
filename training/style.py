"""Trains the `opinion` and `bias` scores (see cards/style.md).

python -m training.style DATA
"""

import csv
import sys
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agents.credibility.model import WEIGHTS, form_of, grammar_of, scale_of, words_of
from agents.credibility.wording import Wording, wordings
from agents.intake.linguistics import Text, linguist
from agents.registry import Config
from benchmarks.common import read_rows
from training.style_words import vocabulary

Array = NDArray[Any]
LABELS = Path(__file__).parent / "data" / "style_labels.tsv"
WRITTEN = Path(__file__).parent / "data" / "style_sentences.tsv"
WIRES = ("Associated Press", "Reuters")
RIDGE = 3.0
SPARSE_VALUE = 0.5  # holds a word's own weight closer to zero than the weights of its traits
FORM_VALUES = np.array([3, 1, 1], dtype=np.float32)  # the intercept is hardly held back
DISTANT_SHARE = 0.4
TARGETS = ("opinion", "bias")


@dataclass(frozen=True)
class Example:
    wording: Wording
    distant: dict[str, bool]  # what its article's metadata suggests
    grades: dict[str, int]  # from 0 to 3, if it is model-labelled


def distant_labels(article: dict[str, Any], label: dict[str, Any]) -> dict[str, bool]:
    """Opinion pages against news pages, and a third of the left's and right's articles against the wires."""
    labels = {"opinion": label["genre"] == "opinion"} if label["genre"] else {}
    if article["source"] in WIRES:
        labels["bias"] = False
    elif label["leaning"] != "center" and label["genre"] != "news" and _fold(article["id"], 3) == 0:
        labels["bias"] = True
    return labels


def read_examples(data: Path) -> list[Example]:
    graded: dict[str, dict[int, dict[str, int]]] = {}
    for row in csv.DictReader(LABELS.read_text().splitlines(), delimiter="\t"):
        graded.setdefault(row["article"], {})[int(row["start"])] = _grades(row)
    labels = {row["id"]: row for row in read_rows(data / "allsides/labels.jsonl")}
    examples, reader = [], linguist(Config())
    for article in read_rows(data / "allsides/articles.jsonl.gz"):
        distant, grades = distant_labels(article, labels[article["id"]]), graded.get(article["id"], {})
        if _fold(article["id"], 5) == 0 or not (distant or grades):  # that fifth is kept for scoring
            continue
        [parsed] = reader.parse([Text(article["text"], "en")])
        for span, wording in zip(parsed.sentences, wordings(parsed), strict=True):
            if own := grades.get(parsed.starts[span.start]):
                examples.append(Example(wording, {k: distant[k] for k in distant.keys() - own}, own))
            elif distant and wording.symbols:
                examples.append(Example(wording, distant, {}))
    for row in csv.DictReader(WRITTEN.read_text().splitlines(), delimiter="\t"):
        [parsed] = reader.parse([Text(row["fictional sentence"], "en")])
        examples.append(Example(next(wordings(parsed)), {}, _grades(row)))
    return examples


def _grades(row: dict[str, str]) -> dict[str, int]:
    return {target: int(row[target]) for target in TARGETS if row[target]}


def _fold(article: str, folds: int) -> int:
    return zlib.crc32(article.encode()) % folds


class Design:
    """The sentences' features. Traits are summed over words, so their weights fold into one a word."""

    def __init__(self, sentences: list[Wording]) -> None:
        self.vocabulary = vocabulary(Counter(word for s in sentences for word in set(words_of(s))))
        words = CountVectorizer(analyzer=words_of, vocabulary=self.vocabulary.words, binary=True)
        grammar = CountVectorizer(analyzer=grammar_of, min_df=15, binary=True)
        scale = sparse.diags(np.array([scale_of(s) for s in sentences], dtype=np.float32))
        self._words = (scale @ words.transform(sentences)).astype(np.float32)
        self._grammar = (scale @ grammar.fit_transform(sentences)).astype(np.float32)
        self._form = np.array([form_of(s) for s in sentences], dtype=np.float32) * FORM_VALUES
        self.features = [*self.vocabulary.words, *grammar.get_feature_names_out()]

    def matrix(self, rows: list[int]) -> sparse.csr_matrix:
        words = self._words[rows]
        dense = np.hstack([self._form[rows], words @ self.vocabulary.traits])
        blocks = [sparse.csr_matrix(dense), words * SPARSE_VALUE, self._grammar[rows] * SPARSE_VALUE]
        return sparse.hstack(blocks, format="csr")

    def folded(self, weights: Array) -> tuple[Array, Array]:
        """The weights of `form_of`, and those of `features`."""
        traits = self.vocabulary.traits
        form, of_traits, own = np.split(weights, np.cumsum([len(FORM_VALUES), traits.shape[1]]))
        own = own * SPARSE_VALUE
        own[: len(traits)] += traits @ of_traits
        return form * FORM_VALUES, own


def train(design: Design, examples: list[Example], target: str) -> Array:
    """The weights of the logit: a blend of a model of the distant labels and one of the grades."""
    rows = [i for i, example in enumerate(examples) if target in example.distant]
    distant = LogisticRegression(C=2, class_weight="balanced", fit_intercept=False, max_iter=500)
    distant.fit(design.matrix(rows), [examples[i].distant[target] for i in rows])

    rows = [i for i, example in enumerate(examples) if target in example.grades]
    x, grades = design.matrix(rows), np.array([examples[i].grades[target] for i in rows], dtype=float)
    # Ridge regression in its dual form, which also gives each sentence's score with that one left out.
    inverse = np.linalg.inv((x @ x.T).toarray().astype(float) + RIDGE * np.eye(len(rows)))
    dual = inverse @ grades
    left_out, suggested = grades - dual / np.diag(inverse), x @ distant.coef_[0]

    a, b = (1 - DISTANT_SHARE) / left_out.std(), DISTANT_SHARE / suggested.std()
    blend, positive = a * left_out + b * suggested, grades >= 2
    calibration = LogisticRegression(C=100).fit(blend[:, None], positive)
    right = calibration.score(blend[:, None], positive)
    print(
        f"{target}: {len(rows)} left out in turn, AUC {roc_auc_score(positive, blend):.3f}, right {right:.3f}"
    )
    weights: Array = calibration.coef_[0, 0] * (a * (x.T @ dual) + b * distant.coef_[0])
    weights[0] += calibration.intercept_[0] / FORM_VALUES[0]
    return weights


def _packed(lines: list[str]) -> Array:
    return np.frombuffer("\n".join(lines).encode(), dtype=np.uint8)


def main(data: Path) -> None:
    examples = read_examples(data)
    design = Design([example.wording for example in examples])
    forms, weights = zip(*(design.folded(train(design, examples, t)) for t in TARGETS), strict=True)
    np.savez_compressed(
        WEIGHTS,
        features=_packed(design.features),
        weights=np.column_stack(weights).astype(np.float16),
        form=np.column_stack(forms),
        loaded=_packed(design.vocabulary.loaded),
    )
    print(f"{len(examples):,} sentences, {len(design.features):,} features")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
