"""Normalises names, so that the spellings of one name share a key."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from agents.text.name_words import COMPANY_FORMS, NICKNAMES, PARTICLES, SUFFIXES, SYNONYMS, TITLES
from agents.text.words import ALPHANUMERIC, strip_accents

K = TypeVar("K")
DOMINANCE = 3  # a short name goes to a bearer who is mentioned this many times as often as all the others
WELL_KNOWN = 20  # mentions, after which a surname is a person even where it was read as something else
_POSSESSIVE = re.compile(r"['’]s\b")
_PARTY = re.compile(r"(\w+(?:an|ic|ist|ive|al)) Party")
_PLURAL_ENDINGS = ("an", "ist", "ite", "ive", "ral", "lic", "nic", "at", "i", "im", "ino", "ab")


def plural(group: str) -> str:
    """A group's adjective or singular as the name of its members."""
    if group in SYNONYMS:
        return SYNONYMS[group]
    return f"{group}s" if group.endswith(_PLURAL_ENDINGS) else group


def usual(name: str) -> str:
    """The usual one of several names for a country or a party."""
    if party := _PARTY.fullmatch(name):
        return plural(party[1])
    return SYNONYMS.get(name.replace(".", ""), name)


@lru_cache(maxsize=50_000)
def _parts(name: str) -> tuple[str, str]:
    bare = _POSSESSIVE.sub("", usual(name.strip()))
    words = ALPHANUMERIC.findall(strip_accents(bare).casefold())
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if len(words) > 1 and words[-1] in COMPANY_FORMS:
        del words[-1]
    initials = ""
    if len(words) > 1 and len(words[0]) > 1:
        initials = "".join(word for word in words[1:-1] if len(word) == 1)
        first = NICKNAMES.get(words[0], words[0])
        words = [first, *(word for word in words[1:-1] if len(word) > 1), words[-1]]
    return "-".join(words) or name.strip(), initials


def key_of(name: str) -> str:
    """The id that an entity of this name gets.

    >>> key_of("Donald J. Trump"), key_of("Donald Trump Jr."), key_of("U.S.")
    ('donald-trump', 'donald-trump-jr', 'united-states')
    """
    return _parts(name)[0]


def initials_of(name: str) -> str:
    """The middle initials, which `key_of` leaves out."""
    return _parts(name)[1]


@lru_cache(maxsize=50_000)
def surname_of(key: str) -> str:
    """The last word of a key, or "" if it has only one."""
    words = [word for word in key.split("-") if word not in SUFFIXES]
    return words[-1] if len(words) > 1 else ""


@lru_cache(maxsize=20_000)
def is_surname(name: str) -> bool:
    """Whether a person's name has no more to it than "Dyk", "van Dyk" or "Dyk Jr."."""
    first, *others = name.lower().replace(".", "").split() or [""]
    return not others or first in PARTICLES or others[0] in SUFFIXES


def dominant(bearers: Mapping[K, float]) -> K | None:
    """Whom a short name means, given each bearer's weight. None if nobody clearly outweighs the rest."""
    best = max(bearers, key=bearers.__getitem__, default=None)
    if best is None or bearers[best] < DOMINANCE * (sum(bearers.values()) - bearers[best]):
        return None
    return best


def untitled(name: str) -> str:
    words = name.split()
    while len(words) > 1 and words[0].lower().rstrip(".") in TITLES:
        del words[0]
    return " ".join(words)
