"""Fits the map from summed word embeddings to sentence vectors (see cards/word_vectors.md).

python -m training.word_vectors DATA
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from agents.core.settings import CommonConfig
from agents.text.encoder import encoder
from agents.text.word_vectors import PROJECTION, word_vectors
from benchmarks.common import read_rows
from training.sentiment import is_for_training

TEXTS, HELD_OUT = 2_500, 250  # of each kind
_MARKUP = re.compile(r"https?:\S*|@\w+:?|\bRT\b|#")


def main(data: Path) -> None:
    tweets = [
        r["text"] for r in read_rows(data / "semeval_sentiment/items.jsonl.gz") if is_for_training(r["id"])
    ]
    headlines = [row["title"] for row in read_rows(data / "allsides/articles.jsonl.gz")]
    rng = random.Random(0)
    texts = [_MARKUP.sub("", text) for kind in (tweets, headlines) for text in rng.sample(kind, TEXTS)]
    rng.shuffle(texts)
    sums = np.array([word_vectors(CommonConfig.cache).summed(text) for text in texts])
    wanted = np.array([encoder(CommonConfig.cache).encode(text) for text in texts])
    held = 2 * HELD_OUT
    matrix = Ridge(alpha=0.5, fit_intercept=False).fit(sums[held:], wanted[held:]).coef_.T
    matrix = np.rint(matrix * 127 / np.abs(matrix).max()).astype(np.int8)
    np.save(PROJECTION, matrix)
    for name, found in (("the sum", sums[:held]), ("the mapped sum", normalize(sums[:held] @ matrix))):
        cosine = (found * wanted[:held]).sum(axis=1).mean()
        print(f"Mean cosine of {name} with the encoder's vector: {cosine:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
