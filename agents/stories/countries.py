"""Whether a tweet places its event in a country that a story does not mention."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from agents.stories.profile import Profile
from agents.text.gazetteer import gazetteer
from agents.text.vectors import Ids, term_ids


def countries_in(words: Sequence[str]) -> set[str]:
    """Those that the lower-case words name, by the country's name, its demonym or its capital."""
    return {_names()[name] for name in (*words, *map(" ".join, pairwise(words))) if name in _names()}


def is_elsewhere(countries: set[str], story: Profile) -> bool:
    """Whether there are countries, and the story mentions none of them and none of their provinces."""
    return bool(countries) and not any(_mentions(story, country) for country in countries)


def _mentions(story: Profile, country: str) -> bool:
    # A story keeps single terms, so it has a name if it has the name's first and last words.
    ends = _ends_of_places()[country]
    return bool(np.isin(ends, story.terms).all(axis=1).any())


@cache
def _names() -> dict[str, str]:
    known = gazetteer()
    return {name.lower(): of for name, of in (known.capitals | known.demonyms | known.countries).items()}


@cache
def _ends_of_places() -> dict[str, Ids]:
    """For each country, a row for each name of it or of a province: the ids of the first and last word."""
    ends = defaultdict[str, list[str]](list)
    for name, country in (*_names().items(), *gazetteer().provinces.items()):
        if words := name.lower().split():
            ends[country] += words[0], words[-1]
    return {country: term_ids(words, "en").reshape(-1, 2) for country, words in ends.items()}
