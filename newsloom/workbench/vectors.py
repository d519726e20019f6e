"""The paper's preparation of a text, and its three kinds of vector."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import regex
from scipy import sparse

from agents.text.edits import Editor, Edits
from agents.text.negation import NEGATING_TOKENS
from agents.text.stems import token_stemmer
from agents.text.tokens import UNSPACED_SCRIPTS, tokenize
from agents.text.words import fold_case
from stream.errors import UserError

# spaCy's lists count these as stop words, but they carry opinion.
_MEANINGFUL = {"en": "against well please serious", "tr": "iyi hos cok az keske bosuna"}
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{N}]*")
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")


def stop_words(lang: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    try:
        listed = get_lang_class(lang).Defaults.stop_words
    except ImportError:  # a language that spaCy does not know
        listed = set()
    kept = {*NEGATING_TOKENS.get(lang, ()), *_MEANINGFUL.get(lang, "").split()}
    return frozenset(fold_case(word, lang).replace("'", "") for word in listed) - kept


@dataclass(frozen=True)
class VectorOptions:
    """How texts become vectors."""

    lang: str
    weighting: str = "tfidf"  # or binary, or frequency
    min_letters: int = 3
    min_texts: int = 1
    edits: Edits = field(default_factory=Edits)

    @property
    def own_features(self) -> frozenset[str]:
        """The features that the user added or merged, which no limit removes."""
        return Editor(self.edits, self.lang).features

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's stems, without markup, numbers, punctuation, stop words and short words."""
        editor, stem, stop = Editor(self.edits, self.lang), token_stemmer(self.lang), stop_words(self.lang)

        def is_term(word: str) -> bool:
            long_enough = len(word) >= self.min_letters or _UNSPACED.match(word)
            return bool(long_enough and word not in stop and _WORD.fullmatch(word))

        return [
            [
                word if word in editor.features else stem(word)
                for word in editor.apply(tokenize(text, self.lang))
                if word in editor.features or is_term(word)
            ]
            for text in texts
        ]


class Vocabulary:
    """The features of some texts, and the number of texts that hold each."""

    def __init__(self, documents: Sequence[Sequence[str]], options: VectorOptions) -> None:
        self.texts_with = Counter(term for terms in documents for term in set(terms))
        common = {term for term, count in self.texts_with.items() if count >= options.min_texts}
        self.features = sorted(common | options.own_features)
        if not self.features:
            raise UserError("No feature is left. Check --lang, or lower --min-letters or --min-texts.")
        self._weighting, self._size = options.weighting, len(documents)

    def vectors(self, documents: Sequence[Sequence[str]]) -> Any:
        """A sparse row for each document. TF-IDF is n/|d| * log2(N/n_j)."""
        column_of = {feature: column for column, feature in enumerate(self.features)}
        cells = [(row, column_of[t]) for row, terms in enumerate(documents) for t in terms if t in column_of]
        rows, columns = np.array(cells, dtype=np.int32).reshape(-1, 2).T
        matrix = sparse.csr_matrix((np.ones(len(cells)), (rows, columns)), (len(documents), len(column_of)))
        if self._weighting == "binary":
            matrix.data[:] = 1
        elif self._weighting == "tfidf":
            lengths = np.array([len(terms) for terms in documents])
            holders = np.array([self.texts_with[feature] or self._size for feature in self.features])
            matrix.data *= np.log2(self._size / holders)[matrix.indices]
            matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
            matrix.eliminate_zeros()
        return matrix
