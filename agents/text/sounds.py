"""Keys under which a name or a number is the same in different languages and scripts."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

from anyascii import anyascii

KEY_LETTERS = 4  # the rest of a word is often an ending
MIN_STEM = 5
MIN_SPELLING, MIN_SHORT_SPELLING = 0.4, 0.7  # the share of letters in common, where the consonants agree
_ENDINGS = "a e i u y s om em ym im ou oy".split()  # of Slavic languages and Greek
# How Greek writes the sounds of foreign names, which is not how its own words are transliterated.
_GREEK_PAIRS = {"μπ": "b", "ντ": "d", "γκ": "g", "τζ": "j", "ου": "u", "χ": "h"}
_GREEK_PAIR = re.compile("|".join(_GREEK_PAIRS))
_SPELLINGS = {
    "ph": "f",
    "kh": "",
    "x": "ks",
    "dzh": "s",
    "dz": "s",
    "j": "s",
    "tch": "s",
    "sch": "s",
    "ch": "s",
}
_SPELLINGS |= {"ts": "s", "tz": "s", "ce": "s", "ci": "s", "cy": "s"}
_SPELLING = re.compile("|".join(_SPELLINGS))
# Letters that languages exchange when they borrow a name. Vowels, and letters that may stand for them, go.
_CLASSES = str.maketrans("bdqczl", "ptkksr", "aeiouyhwv")
_UNSTABLE = re.compile(r"n(?=[dtg])|[mn](?=[bp])|(.)(?=\1)")  # Greek does not tell "nd" from "d"
_TOKEN = re.compile(r"\d+(?:[.,\u00a0\u202f ]\d{3}(?!\d))*(?:[.,]\d+)?|[ァ-ヺー]+|[^\W\d_ぁ-ヿ一-鿿]+")


def in_latin(word: str) -> str:
    """A word in plain Latin letters, in lower case.

    >>> in_latin("Erdoğan"), in_latin("Эрдоган"), in_latin("Ερντογάν")
    ('erdogan', 'erdogan', 'erdogan')
    """
    bare = re.sub("\u0301", "", unicodedata.normalize("NFD", word.lower()))
    joined = _GREEK_PAIR.sub(lambda pair: _GREEK_PAIRS[pair[0]], unicodedata.normalize("NFC", bare))
    return re.sub("[^a-z0-9]", "", anyascii(joined).lower())


@lru_cache(50_000)
def sound_of(word: str) -> str:
    """A word's consonants, as in Soundex. Many names share one, so it is evidence and never proof.

    >>> sound_of("Trump"), sound_of("Трамп"), sound_of("Τραμπ")
    ('trp', 'trp', 'trp')
    """
    respelled = _SPELLING.sub(lambda found: _SPELLINGS[found[0]], in_latin(word))
    return _UNSTABLE.sub("", respelled).translate(_CLASSES)


def uninflected(name: str) -> list[str]:
    """What a name in Latin letters may be without a case ending.

    >>> uninflected("erdoganom"), uninflected("iran")
    (['erdogan'], [])
    """
    stems = (name.removesuffix(ending) for ending in _ENDINGS if name.endswith(ending))
    return [stem for stem in stems if len(stem.rpartition("-")[2]) >= MIN_STEM]


def sounds_like(name: str, english: str) -> bool:
    """Whether a name in any script and case could be the English one, word for word."""
    ours, theirs = re.split("['’]", name)[0].split(), english.split()

    def alike(word: str, other: str) -> bool:
        latin, wanted = in_latin(word), in_latin(other)
        least = MIN_SPELLING if len(sound_of(other)) > 2 else MIN_SHORT_SPELLING
        forms = (form for form in (latin, *uninflected(latin)) if sound_of(form) == sound_of(other))
        return any(SequenceMatcher(None, form, wanted).ratio() >= least for form in forms)

    return len(ours) == len(theirs) and all(map(alike, ours, theirs))


def anchors_in(text: str) -> list[str]:
    """The keys of what a translation would keep of a text, in order: its numbers, and what may be names."""
    keys = []
    for token in _TOKEN.findall(text):
        if token[0].isdigit():
            keys.append("".join(str(unicodedata.digit(each)) for each in token if each.isdigit()))
        elif not token[0].islower() and len(sound := sound_of(token)) > 2:
            keys.append(sound[:KEY_LETTERS])
    return list(dict.fromkeys(keys))
