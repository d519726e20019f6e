"""Fits the rotation from the multilingual encoder's space to the English one's (see cards/multilingual.md).

python -m training.multilingual DATA
"""

import random
import re
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from agents.core.identity import DAY
from agents.core.settings import CommonConfig
from agents.developments.index import WINDOW
from agents.text.encoder import encoder, unpacked
from agents.text.multilingual import ACROSS_ENCODERS, ROTATION, multilingual_encoder
from benchmarks.stories_harness import rows_of

TEXTS = {
    "allsides/articles": 3_500,
    "timeline17/articles": 2_500,
    "trec_ts/articles": 2_000,
    "propsegment/articles": 1_500,
    "crisis_wikipedia/articles": 500,
    "ecb_plus/articles": 500,
}
HELD_OUT = 600
_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n+")


def sample(data: Path) -> list[str]:
    """Headlines and early sentences."""
    rng, texts = random.Random(0), []
    for name, count in TEXTS.items():
        parts = ([row.get("title") or "", *_BREAK.split(row["text"])[:12]] for row in rows_of(data, name))
        found = sorted({text.strip() for part in parts for text in part if 40 < len(text) < 250})
        texts += rng.sample(found, min(count, len(found)))
    return texts


def fit(ours: NDArray[np.float32], english: NDArray[np.float32]) -> None:
    order = np.random.default_rng(0).permutation(len(ours))
    held, fitted = order[:HELD_OUT], order[HELD_OUT:]
    rotation, _ = orthogonal_procrustes(ours[fitted], english[fitted])
    np.save(ROTATION, np.rint(rotation * 127 / np.abs(rotation).max()).astype(np.int8))
    cosine = (ours[held] @ rotation * english[held]).sum(axis=1).mean()
    print(f"Mean cosine of the two vectors of a held-out text: {cosine:.3f}")


def print_development_weights(data: Path) -> None:
    """English reports stand in for those of other languages, by going through the multilingual encoder."""
    labels = {row["id"]: row["development"] for row in rows_of(data, "developments/labels")}
    reports, cache = (
        [row for row in rows_of(data, "allsides/articles") if labels.get(row["id"])],
        CommonConfig.cache,
    )
    ours = normalize(
        [unpacked(multilingual_encoder(cache).vector(f"{r['title']} {r['text']}")) for r in reports]
    )
    gists = (f"{r['title']}. {_BREAK.split(r['text'])[0]}"[:400] for r in reports)
    english = np.array([encoder(cache).encode(gist) for gist in gists])
    days = np.array([datetime.fromisoformat(r["published_at"]).timestamp() / DAY for r in reports])
    names, apart = np.array([labels[r["id"]] for r in reports]), np.abs(days[:, None] - days)
    for name, cosines in (
        ("other languages", ours @ ours.T),
        ("English", ours @ english.T / ACROSS_ENCODERS),
    ):
        used = (apart <= WINDOW / DAY) & (cosines > 0.35) & ~np.eye(len(reports), dtype=bool)
        table, same = np.c_[cosines[used], np.log1p(apart[used])], (names[:, None] == names)[used]
        fitted = LogisticRegression(C=30).fit(table, same)
        print(f"Against {name}: bias {fitted.intercept_[0]:.1f}, meaning and gap {fitted.coef_[0].round(1)}")


def main(data: Path) -> None:
    texts, cache = sample(data), CommonConfig.cache
    ours = np.array([multilingual_encoder(cache).encode(text) for text in texts])
    fit(ours, np.array([encoder(cache).encode(text) for text in texts]))
    print_development_weights(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
