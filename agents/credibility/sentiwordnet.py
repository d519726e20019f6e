"""English words' sentiment, from SentiWordNet 3.0 (see training/cards/sentiwordnet.md)."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson

TABLE = Path(__file__).parent / "data" / "sentiwordnet.json"


class Sentiment(NamedTuple):
    positive: float  # SentiWordNet's own scores, averaged over senses
    negative: float
    # The relativistic scores of Sezerer and Tekir (2017): the share of the lexicon that scores
    # no higher than this word, except that 0 stays 0.
    positivity: float
    negativity: float
    objectivity: float


@cache
def lexicon() -> dict[str, dict[str, Sentiment]]:
    """By universal tag (ADJ, ADV, NOUN, VERB), then by lemma.

    >>> lexicon()["ADJ"]["excellent"].positive
    1.0
    """
    words: dict[str, dict[str, Sentiment]] = {}
    for scores, lemmas in orjson.loads(TABLE.read_bytes())["rows"]:
        for pos, listed in lemmas.items():
            words.setdefault(pos, {}).update(dict.fromkeys(listed.split(), Sentiment(*scores)))
    return words
