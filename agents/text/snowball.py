"""The Snowball stemmers."""

from collections.abc import Callable

import Stemmer


def snowball(lang: str) -> Callable[[str], str]:
    """For words in lower case, uncached. A language that has no stemmer keeps its words whole."""
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer({"nb": "no"}.get(lang, lang), 0).stemWord
    except KeyError:
        return str
    return stem
