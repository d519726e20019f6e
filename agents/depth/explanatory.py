"""The learned filter: how likely a tweet is to explain something, rather than to chat or react."""

from collections import Counter
from functools import cache
from pathlib import Path

from agents.parsed import Parsed
from agents.text.classifier import Classifier, Model

MODEL = Path(__file__).parent / "explanatory.json.gz"
EXPLANATORY, OTHER = "explanatory", "other"
_COUNTED = ("NOUN", "PROPN", "NUM", "PRON", "ADP", "ADJ", "INTJ")


def form_features(parsed: Parsed, broken: list[int]) -> list[str]:
    """Features beyond the words: the broken rules, the grammar, and signs of a link, retweet or reply."""
    counts, text = Counter(parsed.pos), parsed.text
    return [
        *(f"xrule {number}" for number in broken),
        f"xbroken {min(len(broken), 4)}",
        *(f"x{pos} {min(counts[pos], 4)}" for pos in _COUNTED),
        *(f"xtag {tag}" for tag in sorted(set(parsed.tags))),
        f"xlength {min(len(parsed.words) // 4, 7)}",
        f"xlink {'http' in text}",
        f"xretweet {text.startswith('RT ')}",
        f"xreply {text.startswith('@')}",
    ]


@cache
def _classifier() -> Classifier:
    return Classifier(Model.load(MODEL))


def explanatory(parsed: Parsed, broken: list[int]) -> float:
    """Score a tweet from 0 to 1. Only English has a model; elsewhere the rules decide, as in the paper."""
    if parsed.lang != "en":
        return float(not broken)
    return round(_classifier().probabilities(parsed.text, form_features(parsed, broken))[EXPLANATORY], 4)
