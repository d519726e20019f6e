"""Says whether two names are spellings of one actor's. The graph and `entity:` share it."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Protocol
from zlib import crc32

from agents.text.mentions import Named
from agents.text.name_words import INVERTIBLE, MINOR_WORDS, PARTICLES, SUFFIXES
from agents.text.names import key_of, surname_of

PEOPLES = ("group", "nationality", "religion")  # types whose names are in the plural
CONTEXT_OF_A_DOCUMENT, MAX_CONTEXT = 6, 20
MAX_COMPARED = 40  # people with a like surname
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
        (r"(.)(?=\1)", ""),
    )
]
_VOWELS = re.compile("(?<=.)[aiu]")
_NUMBERED = re.compile(r"\d|\b[ivx]+\b")
_CONSONANTS = re.compile("[^aeiouy]{2}")
_INITIALS = re.compile("^u-?[skn](?=-)")
_AMERICAN = {"centre": "center", "centres": "centers", "defence": "defense", "labour": "labor"}


class Person(Protocol):
    """What the news has shown of someone, as in the graph's `Entity`."""

    @property
    def name(self) -> str: ...
    @property
    def initials(self) -> str: ...
    @property
    def documents(self) -> int: ...
    @property
    def forms(self) -> Mapping[str, int]: ...
    @property
    def context(self) -> Mapping[str, int]: ...


def is_due(documents: int) -> bool:
    """What is known of an entity changes ever more slowly, so it is compared ever less often."""
    return documents < 4 or documents % (4 if documents < 32 else 16) == 0


def context_of(entities: list[Named]) -> list[list[str]]:
    """For each entity of a document, its role and whom the document is mainly about.

    They are hashes, so that no row holds the names in a document that has been forgotten.
    """
    main = sorted(entities, key=lambda named: -named.mentions)[:CONTEXT_OF_A_DOCUMENT]
    words = [_hash(key_of(named.name)) for named in main]
    others = {id(named): words[:at] + words[at + 1 :] for at, named in enumerate(main)}
    return [
        others.get(id(named), words) + ([_hash(named.role)] if named.role else [])
        if named.type == "person" or " " not in named.name
        else []
        for named in entities
    ]


@lru_cache(maxsize=50_000)
def _hash(text: str) -> str:
    return f"{crc32(text.encode()) & 0xFFFFF:x}"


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


def same_person(a: str, first: Person, b: str, second: Person) -> bool:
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


def _length(item: tuple[list[str], Person]) -> int:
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
