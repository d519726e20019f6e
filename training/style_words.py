"""What the style model knows of a word before it has seen it in a sentence."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from spacy.strings import StringStore
from spacy.vectors import Vectors

from agents.core.downloads import conda_data, spacy_pipeline
from agents.core.settings import CommonConfig

LOADED_WORDS = Path(__file__).parent / "data" / "loaded_words.txt"
COMMON_WORDS = 60_000


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    traits: NDArray[np.float32]  # a row for each word: its vector, then how loaded, negative and positive
    loaded: list[str]


def vocabulary(counts: Counter[str]) -> Vocabulary:
    """The words counted more than once, and the commonest of English, which their vectors speak for."""
    folder = spacy_pipeline(CommonConfig.cache, "en_core_web_lg") / "vocab"
    strings = StringStore().from_disk(folder / "strings.json")
    vectors = Vectors().from_disk(folder)
    rows = {word: vectors.key2row.get(strings[word]) for word in strings}
    known = {
        word: row for word, row in rows.items() if row is not None and re.fullmatch(r"[a-z]+(-[a-z]+)?", word)
    }
    listed = set(LOADED_WORDS.read_text().split())
    common = sorted(known, key=known.__getitem__)[:COMMON_WORDS]
    words = sorted({*common, *listed, *(word for word, count in counts.items() if count > 1)})

    found = np.array([vectors.key2row.get(strings[word], -1) for word in words])
    embedded = normalize(vectors.data[found] * (found >= 0)[:, None])
    seen = np.array([counts[word] >= 3 for word in words])

    def likeness(examples: set[str]) -> list[NDArray[np.float64]]:
        """How much each word is like the examples, and whether it is one."""
        member = np.array([word in examples for word in words])
        fit = (seen | member) & (found >= 0)
        model = LogisticRegression(C=3, class_weight="balanced", max_iter=200).fit(embedded[fit], member[fit])
        return [model.predict_proba(embedded)[:, 1] * (found >= 0), member]

    loaded, is_listed = likeness(listed)
    polar = [*likeness(_opinion_words("negative")), *likeness(_opinion_words("positive"))]
    traits = np.column_stack([embedded, loaded, loaded**4, is_listed, *polar]).astype(np.float32)
    return Vocabulary(words, traits, sorted(listed))


def _opinion_words(polarity: str) -> set[str]:
    """Hu and Liu's opinion lexicon."""
    folder = (
        conda_data(CommonConfig.cache, "nltk_data", "2022.05.27") / "lib/nltk_data/corpora/opinion_lexicon"
    )
    return set((folder / f"{polarity}-words.txt").read_text(encoding="latin-1").splitlines())
