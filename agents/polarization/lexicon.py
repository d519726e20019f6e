"""Words that signal an attitude, by kind. `cues.txt` lists them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple


class Cue(NamedTuple):
    kind: str
    polarity: float
    # "act": its subject holds the attitude, to its object. "effect": the reverse, as with "anger".
    # "quality": whoever uses the word holds the attitude, to what the word describes.
    role: str


@cache
def cues() -> dict[str, Cue]:
    """The cues by lemma. A phrase is a lemma, an underscore and the word that follows."""
    found: dict[str, Cue] = {}
    for block in Path(__file__).with_name("cues.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        heading, _, words = block.partition("]")
        kind, role, polarity = heading.split()
        found |= dict.fromkeys(words.split(), Cue(kind, float(polarity), role))
    return found


@cache
def first_words() -> frozenset[str]:
    return frozenset(entry.partition("_")[0] for entry in cues())
