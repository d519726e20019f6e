"""Russian: spaCy's large pipeline, with lemmas from pymorphy3."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from agents.intake.languages.language import Language, Model

if TYPE_CHECKING:
    from spacy.language import Language as Nlp


class Russian(Language):
    name = "Russian"
    model = Model("ru_core_news_lg", "3.4.0", 322, "MIT")
    extra = "russian"

    def load(self, cache: Path) -> "Nlp":
        import numpy as np
        import spacy
        import srsly

        folder = self.download(cache)
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", r"\[W095\]"
            )  # trained under spaCy 3.4, whose layers are the same
            nlp = spacy.load(
                folder,
                exclude=[*self.unused, "vectors"],
                config={"components.lemmatizer.mode": "pymorphy3"},
            )
        # Mapped, not read: only the rows of the words met are ever loaded, out of 600 MB.
        nlp.vocab.vectors.data = np.load(folder / "vocab" / "vectors", mmap_mode="r")
        nlp.vocab.vectors.key2row = srsly.read_msgpack(folder / "vocab" / "key2row")
        return nlp

    def lower(self, word: str) -> str:
        """Most newspapers print ё as е."""
        return super().lower(word).replace("ё", "е")
