"""Says whether two names with different keys are spellings of one actor's."""

import re
from functools import cache, lru_cache
from typing import Any

from agents.polarization.entity import PEOPLES, Entity
from agents.text.name_words import INVERTIBLE, MINOR_WORDS, PARTICLES, SUFFIXES
from agents.text.names import key_of, surname_of

LEAST_LETTERS = 6  # shorter words that sound alike are mostly different names
LEAST_SHARED_CONTEXT = 2
LEAST_DOCUMENTS_OF_A_JUNIOR = 3
# Letters that transliterations interchange.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("abdel", "abdul"),
        (r"(?<=a)h\b", ""),
        ("ph", "f"),
        ("[kg]h|ck|[qg]|c(?![eih])", "k"),
        ("dh|th", "d"),
        ("w", "v"),
        ("z", "s"),
        ("[ou]+", "u"),
        ("[eiy]+j?", "i"),
        (r"(.)\1+", r"\1"),
    )
]
_VOWELS = re.compile("(?<=.)[aiu]")
_NUMBERED = re.compile(r"\d|\b[ivx]+\b")
_CONSONANTS = re.compile("[^aeiouy]{2}")
_INITIALS = re.compile("^u-?[skn](?=-)")
_AMERICAN = {"centre": "center", "centres": "centers", "defence": "defense", "labour": "labor"}


@lru_cache(maxsize=50_000)
def signature(key: str, kind: str) -> str:
    """What the spellings of one name share. For people, it only finds those whom `same_person` compares.

    >>> signature("ministry-of-defence", "organization"), signature("omar-qadiry", "person")
    ('difinsi-ministri', 'person kdr')
    """
    if kind == "person":
        return (
            f"person {_VOWELS.sub('', _sound(surname)).replace('h', '')}"
            if (surname := surname_of(key))
            else ""
        )
    key = _INITIALS.sub(lambda found: key_of(found[0].replace("-", "").upper()), key)
    words = [_AMERICAN.get(word, word) for word in key.split("-") if word not in MINOR_WORDS]
    if kind in PEOPLES:
        return re.sub("(?<=...)(ish|s)$", "", "-".join(words))
    text = "-".join([*words[1:], words[0]] if words and words[0] in INVERTIBLE else words)
    return _sound(text) if len(text) >= LEAST_LETTERS and not _NUMBERED.search(text) else text


def same_person(a: str, first: Entity, b: str, second: Entity) -> bool:
    """Whether two people's keys are alike, and the news names them in like company."""
    if first.initials and second.initials not in ("", first.initials):
        return False
    least = max(LEAST_SHARED_CONTEXT, min(len(first.context), len(second.context)) // 3)
    if len(first.context.keys() & second.context.keys()) < least:
        return False
    (words, entity), (longer, other) = sorted(((a.split("-"), first), (b.split("-"), second)), key=_length)
    if len(longer[-1]) == 1 or any(
        _CONSONANTS.fullmatch(word) for word in set(longer) - set(words) - SUFFIXES
    ):
        # These are initials, which keep namesakes apart.
        return False
    if longer[-1] in SUFFIXES and words[-1] != longer[-1]:
        # A formal style gives "Jr." with the middle initial. A son is told from his father without it.
        is_formal = other.initials and other.initials in other.name.lower().replace(".", "").split()
        is_senior = other.documents > entity.documents or other.documents < LEAST_DOCUMENTS_OF_A_JUNIOR
        return bool(is_formal) and not is_senior and longer[:-1] == words
    if not _alike(words[-1], longer[-1], LEAST_LETTERS):
        return False
    if len(words) == len(longer):
        return all(_alike(x, y) or _is_nickname(x, y) for x, y in zip(words[:-1], longer[:-1], strict=True))
    remaining = iter(longer[:-1])
    if len(set(longer) - PARTICLES) > len(words) + 1 or not all(
        any(_alike(word, each) for each in remaining) for word in words[:-1]
    ):
        return False
    # The shorter name may already stand for someone with another middle name.
    fuller = (form for form in map(key_of, entity.forms) if form.count("-") >= len(words))
    return all(
        all(any(_alike(x, y) for y in longer) for x in set(form.split("-")) - PARTICLES) for form in fuller
    )


def _length(item: tuple[list[str], Entity]) -> int:
    return len(item[0])


def _alike(a: str, b: str, least_length: int = LEAST_LETTERS - 1) -> bool:
    """Short words that differ in a vowel are mostly different names, and long ones mostly spellings."""
    if a == b or max(len(a), len(b)) < least_length:
        return a == b
    a, b, is_long = _sound(a), _sound(b), min(len(a), len(b)) > least_length
    # A last vowel can be all that tells a woman's name from a man's.
    return a == b or (is_long and a[-1] == b[-1] and _VOWELS.sub("", a) == _VOWELS.sub("", b))


@lru_cache(maxsize=50_000)
def _sound(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return word


def is_given_name(word: str) -> bool:
    return bool(_nicknames().nicknames_of(word) or _nicknames().canonicals_of(word))


def _is_nickname(a: str, b: str) -> bool:
    """The package lists many rare pairs, so this takes only those that also look alike."""
    is_listed = b in _nicknames().nicknames_of(a) or a in _nicknames().nicknames_of(b)
    return is_listed and (a[0] == b[0] or a in b or b in a)


@cache
def _nicknames() -> Any:
    from nicknames import NickNamer

    return NickNamer()
