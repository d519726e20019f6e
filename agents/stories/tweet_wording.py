"""The features that tell a tweet that informs from chat. They leave out hashtags, which spam borrows."""

import math
import re

import numpy as np

from agents.stories.hashtags import without_hashtags
from agents.text.word_vectors import Vector, WordVectors

FORM_SCALE = 0.5
_MARKUP = re.compile(r"https?:\S*|@\w+:?|\bRT\b")
_WORD = re.compile(r"[A-Za-z']+")
_DIGIT = re.compile(r"\d")
_PERSONAL = re.compile(r"\b(i|me|my|you|your|u)\b", re.IGNORECASE)


def wording_of(text: str, vectors: WordVectors) -> Vector:
    """The sum of its word vectors, and then some signs of its form."""
    prose = _MARKUP.sub("", without_hashtags(text))
    words = _WORD.findall(prose)
    form = [
        text.startswith("RT "),
        text.startswith("@"),
        "http" in text,
        math.log1p(len(words)) / 2,
        sum(word[0].isupper() for word in words) / (len(words) + 1),
        *(mark in prose for mark in "?!:"),
        bool(_DIGIT.search(prose)),
        bool(_PERSONAL.search(prose)),
    ]
    return np.concatenate((vectors.summed(prose), np.array(form, np.float32) * FORM_SCALE))
