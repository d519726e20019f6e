"""Builds the shipped sentiment models: python -m training.sentiment DATA"""

import sys
import zlib
from importlib.resources import files
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from agents.core.settings import CommonConfig
from agents.opinion import sentiment
from agents.opinion.blend import VECTOR_WEIGHTS
from agents.text.tokens import tokenize
from agents.text.training import fit
from agents.text.word_vectors import word_vectors
from benchmarks.common import read_rows

MODELS = Path(sentiment.__file__).parent / "models"


def is_for_training(row_id: str) -> bool:
    """A fifth of each set is kept for scoring."""
    return zlib.crc32(row_id.encode()) % 5 != 0


def vader_valences() -> dict[str, float]:
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    entries = [
        (tokenize(entry, "en"), float(mean)) for entry, mean, *_ in (line.split("\t") for line in lines)
    ]
    # An emoticon that tokenising breaks up would lend its valence to a bare colon or letter.
    return {
        tokens[0]: valence
        for (tokens, valence), line in zip(entries, lines, strict=True)
        if tokens == [line.split("\t")[0].lower().replace("'", "")]
    }


def fit_vectors(rows: list[dict[str, str]]) -> None:
    x = np.array([word_vectors(CommonConfig.cache).summed(row["text"]) for row in rows])
    model = LogisticRegression(C=2, class_weight="balanced", max_iter=200).fit(x, [r["label"] for r in rows])
    np.save(VECTOR_WEIGHTS, np.column_stack([model.coef_, model.intercept_]).astype(np.float64).round(3))


def main(data: Path) -> None:
    for lang, name, valences in (("en", "semeval_sentiment", vader_valences()), ("tr", "tr_movie", {})):
        rows = [row for row in read_rows(next((data / name).glob("items.*"))) if is_for_training(row["id"])]
        model = fit([row["text"] for row in rows], [row["label"] for row in rows], lang, valences=valences)
        model.save(MODELS / f"{lang}.json.gz")
        if lang == "en":
            fit_vectors(rows)
        print(f"{lang}: {len(rows):,} texts, {len(model.features):,} features")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
