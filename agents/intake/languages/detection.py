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
_LEAST_BYTES_TO_OVERRULE = 60
_LEAD_OVER_DECLARED, _LEAD_OVER_NEXT = 0.5, 0.1  # in log-likelihood a byte
_COMMON = frozenset(
    (*WITH_MODELS, "ar", "de", "es", "fr", "hi", "id", "it", "ko", "nl", "pl", "pt", "uk", "zh")
)
_NOT_LANGUAGE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|\bRT\b")
_WORD = re.compile(r"[^\W\d_]+(?:[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]+[^\W\d_]*)*")
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|with|that|this|from|have|has|been|were|would|said|they|their|you|your|which|about|what)\b"
)
_code = cache(language_code)  # of the model's own labels


def detect(text: str, default: str) -> str:
    words = _words(text)
    if not words:
        return default
    if _is_plainly_english(words):
        return "en"
    scores = _scores(words)
    return max(
        filter(None, scores),
        key=lambda code: (
            scores[code] + (DEFAULT_BONUS if code == default else COMMON_BONUS * (code in _COMMON)),
            code == default,
        ),
    )


def corrected(text: str, declared: str) -> str:
    """The declared language, unless the text is plainly in another. Apps often declare a default."""
    words = _words(text)
    size = len(" ".join(words).encode())
    has_english = len(_ONLY_ENGLISH.findall(" ".join(words))) > 0.03 * len(words)
    if size < _LEAST_BYTES_TO_OVERRULE or (declared == "en" and has_english):
        return declared
    scores = _scores(words)
    best, second = sorted(filter(None, scores), key=scores.__getitem__, reverse=True)[:2]
    # Text in an unusual script, such as Hindi in Latin letters, fits no language much better than the next.
    is_clear = best in _COMMON and scores[best] - scores[second] > _LEAD_OVER_NEXT * size
    is_far = declared in scores and scores[best] - scores[declared] > _LEAD_OVER_DECLARED * size
    return best if is_clear and is_far else declared


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOT_LANGUAGE.sub(" ", text[: 2 * SAMPLE_CHARACTERS])[:SAMPLE_CHARACTERS].lower())


def _is_plainly_english(words: list[str]) -> bool:
    """Most English never needs the model, which takes 100 MB."""
    joined = " ".join(words)
    english = _ONLY_ENGLISH.findall(joined)
    return (
        len(set(english)) > 1
        and len(english) > 0.08 * len(words)
        and len(joined.encode()) < 1.02 * len(joined)
    )


def _scores(words: list[str]) -> dict[str | None, float]:
    return {_code(label): score for label, score in reversed(identifier().rank(f" {' '.join(words)} "))}


@cache
def identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
