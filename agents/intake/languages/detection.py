"""Tells a text's language, offline."""

import re
from functools import cache
from typing import TYPE_CHECKING

from agents.intake.languages import WITH_MODELS, language_code

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

SAMPLE_CHARACTERS = 600
# Added to log-likelihoods. A few words are weak evidence, so rarer languages must win by a margin.
DEFAULT_BONUS = 25.0
COMMON_BONUS = 12.0
_COMMON = frozenset(
    (*WITH_MODELS, "ar", "de", "es", "fr", "hi", "id", "it", "ko", "nl", "pl", "pt", "uk", "zh")
)
_NOT_LANGUAGE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|\bRT\b")
_WORD = re.compile(r"[^\W\d_]+(?:[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]+[^\W\d_]*)*")
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|with|that|this|from|have|has|been|were|would|said|they|their|you|your|which|about|what)\b"
)


def detect(text: str, default: str) -> str:
    sample = _NOT_LANGUAGE.sub(" ", text[: 2 * SAMPLE_CHARACTERS])[:SAMPLE_CHARACTERS]
    words = _WORD.findall(sample.lower())
    if not words:
        return default
    joined = " ".join(words)
    # Most English never needs the model, which takes 100 MB.
    english = _ONLY_ENGLISH.findall(joined)
    if (
        len(set(english)) > 1
        and len(english) > 0.08 * len(words)
        and len(joined.encode()) < 1.02 * len(joined)
    ):
        return "en"
    scores = {language_code(code): score for code, score in reversed(_identifier().rank(f" {joined} "))}
    return max(
        filter(None, scores),
        key=lambda code: (
            scores[code] + (DEFAULT_BONUS if code == default else COMMON_BONUS * (code in _COMMON)),
            code == default,
        ),
    )


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
