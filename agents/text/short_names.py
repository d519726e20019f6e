"""The shorter ways in which news may write a name that it has given in full."""

import re
from functools import lru_cache

from agents.text.gazetteer import SEATS, gazetteer
from agents.text.name_words import DESIGNATORS, INVERTIBLE, MINOR_WORDS, SUFFIXES
from agents.text.names import key_of, usual

_WORD = re.compile(r"[^\s\-–,]+")


@lru_cache(maxsize=20_000)
def without_country(name: str) -> tuple[str, str]:
    """The country that a body's name starts with, or "", and the rest.

    >>> without_country("Kenya's Water Board"), without_country("Water Board")
    (('Kenya', 'Water Board'), ('', 'Water Board'))
    """
    words, places = name.split(), gazetteer()
    for length in (2, 1):
        first = usual(re.sub("['’]s$", "", " ".join(words[:length])))
        if len(words) > length and (country := places.countries.get(first) or places.demonyms.get(first)):
            return country, " ".join(words[length:])
    return "", name


@lru_cache(maxsize=20_000)
def acronyms(name: str, is_person: bool = False) -> frozenset[str]:
    """In capitals.

    >>> sorted(acronyms("Water Department"))
    ['DOW', 'DW', 'WD']
    """
    forms = [_WORD.findall(name)]
    if not is_person:
        forms.append(words := _WORD.findall(without_country(name)[1]))
        if words[-1:] and words[-1].lower() in INVERTIBLE:
            forms.append([words[-1], "of", *words[:-1]])
        elif len(words) > 3 and words[0].lower() in INVERTIBLE:
            forms.append(words[2:])
        if "and" in words[3:]:
            forms.append(words[: words.index("and", 3)])
    found = set()
    for words in forms:
        letters = [(w.replace(".", "") if w.isupper() else w[0], w.lower() in MINOR_WORDS) for w in words]
        found.add("".join(letter for letter, _ in letters).upper())
        found.add("".join(letter for letter, is_minor in letters if not is_minor).upper())
    return frozenset(letters for letters in found if len(letters) > 1 + is_person)


@lru_cache(maxsize=20_000)
def shortened(name: str, is_person: bool = False) -> frozenset[str]:
    """The keys of the names that are left when words are dropped from this one.

    >>> sorted(shortened("Ministry of Water Affairs"))
    ['water-affairs']
    """
    words = name.split()
    if is_person:
        parts = [part for part in key_of(name).split("-") if part not in SUFFIXES]
        ends = ["-".join(key_of(name).split("-")[i:]) for i in range(1, len(parts))]
        starts = [key_of(" ".join(words[:i])) for i in range(1, len(words)) if len(parts) > i]
        return frozenset((*ends, *starts))
    words = without_country(name)[1].split()
    forms = [words]
    if len(words) > 1 and words[-1].lower().rstrip(".") in DESIGNATORS:
        forms.append(words[:-1])
    if len(words) > 2 and words[1] == "of" and words[0].lower() in INVERTIBLE:
        forms.append(words[2:])
    elif len(words) == 3 and words[1] == "of":
        forms.append(words[:1])
    if "and" in words[3:]:
        forms.append(words[: words.index("and", 3)])
    keys = {key_of(" ".join(form)) for form in forms} - {key_of(name)}
    return frozenset(keys - {key_of(form) for form in map(" ".join, forms) if form in gazetteer().countries})


@lru_cache(maxsize=20_000)
def after_the(name: str) -> frozenset[str]:
    """The keys that may stand for a body only after "the": its last word, or the start of its first."""
    words = without_country(name)[1].lower().split()
    if len(words) < 2 or name in SEATS or not MINOR_WORDS.isdisjoint(words):
        return frozenset()
    return frozenset((words[-1], *(words[0][:n] for n in range(3, len(words[0]) - 2))))
