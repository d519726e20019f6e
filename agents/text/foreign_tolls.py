"""Finds the counts of the dead, injured and so on in the opening of an article that is not in English.

In place of a word list for each language, the multilingual encoder says what the words near a number mean.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.core.inputs import ParsedPost
from agents.parsed import Parsed, Span
from agents.text.figures import TOLLS
from agents.text.multilingual import KNOWN, multilingual_encoder
from agents.text.words import UNSPACED

SENTENCES, MAX_NUMBERS = 3, 8  # that are read of an article
REACH = 8  # words on either side of a number
SAME_WORD = 0.8  # the least cosine
CUED, UNCUED = 0.25, 0.6  # likewise for a clause, with and without a word such as "died"
QUALIFIERS = ("at least", "more than", "about")
# Each is a meaning and its phrases. Those of no meaning are what the model puts close to the others.
Phrases = tuple[tuple[str, str], ...]
_WORDS: Phrases = (
    ("dead", "dead,died,killed,deaths,death toll"),
    ("injured", "injured,wounded,injuries"),
    ("missing", "missing,lost,disappeared"),
    ("arrested", "arrested,detained,arrests"),
    ("evacuated", "evacuated"),
    ("people", "people,humans,person,persons,passengers,residents,others"),
    ("thousand", "thousand"),
    ("at least", "at least"),
    ("more than", "more than,over"),
    ("about", "about,approximately,nearly"),
    ("", "damaged,destroyed,victims,rescued,survived,murderer,life,hospital,police,fled,accident,attack"),
    ("", "he,it,they,was,and,the,in,of,children,men,years,million,disaster,sick,condemned"),
)
_CLAUSES: Phrases = (
    ("dead", "20 people died,20 people were killed,20 people lost their lives,The death toll rose to 20"),
    ("injured", "20 people were injured"),
    ("missing", "20 people are missing"),
    ("arrested", "20 people were arrested"),
    ("evacuated", "20 people were evacuated"),
    ("", "20 people were rescued,20 people took part,20 people were there"),
    (
        "",
        "20 people fell ill,20 people lost their jobs",
    ),
)
# The model has no clear meaning for these, which are too common to do without.
_AS_WRITTEN = {
    "人": "people",
    "名": "people",
    "не менее": "at least",
    "en az": "at least",
    "以上": "more than",
}
_NUMBER = re.compile(
    r"(?<![\w.,:/-])(\d{1,3}(?:[.,'’٬ \u00a0\u202f]\d{3}){1,2}|\d{1,7})(?:[.,](\d\d?))?(?:万(\d{0,4}))?"
    r"(?![.,:/-]?\d)",
    re.ASCII,
)
_CLAUSE_END = re.compile("[,;:،、。，]")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Toll(NamedTuple):
    unit: str  # one of `TOLLS`
    value: float
    qualifier: str | None
    sentence: int | None  # None for the headline
    span: tuple[int, int]  # character offsets into that sentence


class _Number(NamedTuple):
    value: float
    span: tuple[int, int]
    first: int  # its first token
    after: int  # the token after its last


def foreign_tolls(parsed: ParsedPost, cache_folder: Path) -> list[Toll]:
    """The first toll of each kind in the opening sentences, or else in the headline."""
    body, title = parsed.body, parsed.title
    if body.lang == "en" or body.lang not in KNOWN:
        return []
    parts: list[tuple[int | None, Parsed, Span]] = [
        (i, body, s) for i, s in enumerate(body.sentences[:SENTENCES])
    ]
    if title and title.words and title is not body:
        parts.append((None, title, Span(0, len(title.words))))
    this_year, found = 1970 + int(parsed.post.time / (365.25 * 86_400)), dict[str, Toll]()
    for index, text, span in parts:
        tolls = list(_Sentence(text, span, cache_folder).tolls(index))
        found_years = _YEAR.finditer(text.quote(span))
        years = {int(year[0]) for year in found_years if all(year.end() != toll.span[1] for toll in tolls)}
        for toll in tolls if years <= {this_year} else ():  # or else it tells of an earlier event
            found.setdefault(toll.unit, toll)
    return list(found.values())


class _Sentence:
    def __init__(self, text: Parsed, span: Span, cache_folder: Path) -> None:
        self._text, self._span, self._folder = text, span, cache_folder

    def tolls(self, index: int | None) -> Iterator[Toll]:
        """Languages put the verb before or after the count, so a clause's counts and verbs pair in order."""
        clauses: dict[range, list[_Number]] = {}
        for number in filter(None, map(self._of_people, self._numbers()[:MAX_NUMBERS])):
            clauses.setdefault(self._clause(number), []).append(number)
        for clause, numbers in clauses.items():
            near = range(
                max(clause.start, numbers[0].first - REACH), min(clause.stop, numbers[-1].after + REACH)
            )
            units = list(dict.fromkeys(unit for unit in map(self._word, near) if unit in TOLLS))
            if len(numbers) == 1 and len(units) < 2:  # the whole clause tells "lost" from "lost their lives"
                clause_text, least = self._text.quote(Span(near.start, near.stop)), CUED if units else UNCUED
                units = [unit] if (unit := _nearest(self._folder, clause_text, _CLAUSES, least)) else []
            if len(units) == len(numbers):
                for unit, number in zip(units, numbers, strict=True):
                    yield Toll(unit, number.value, self._qualifier(number), index, number.span)

    def _numbers(self) -> list[_Number]:
        text, span = self._text, self._span
        plain = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), text.quote(span))
        starts = [start - text.starts[span.start] for start in text.starts[span.start : span.end]]
        numbers = []
        for match in _NUMBER.finditer(plain):
            value = float(f"{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}")
            value = value if match[3] is None else value * 10_000 + int(match[3] or 0)
            first, after = (span.start + sum(start < at for start in starts) for at in match.span())
            numbers.append(_Number(value, match.span(), first, after))
        return numbers

    def _of_people(self, number: _Number) -> _Number | None:
        """The number with any word for thousands, unless it counts something else, as in "12 May"."""
        if self._word(number.after) == "thousand":
            number = number._replace(value=round(number.value * 1000), after=number.after + 1)
        following = self._text.quote(self._span)[number.span[1] :][:1]  # a counter, in Chinese and Japanese
        counted = [self._word(number.after), UNSPACED.match(following) and _nearest(self._folder, following)]
        stands_alone = (
            number.after == self._clause(number).stop or not self._text.words[number.after].isalpha()
        )
        bare = stands_alone and self._text.words[number.after : number.after + 1] != ["%"]
        beside = number.first - 1, number.after + 1
        is_count = bare or (self._text.stop[number.after] and any(self._word(at) in TOLLS for at in beside))
        wanted = is_count or any(each in (*TOLLS, "people") for each in counted)
        return number if wanted and number.value and not number.value % 1 else None

    def _clause(self, number: _Number) -> range:
        words, span = self._text.words, self._span
        ends = [at for at in range(span.start, span.end) if _CLAUSE_END.fullmatch(words[at])]
        start = max((at + 1 for at in ends if at < number.first), default=span.start)
        return range(start, min((at for at in ends if at >= number.after), default=span.end))

    def _qualifier(self, number: _Number) -> str | None:
        before = (self._phrase(number.first - length, number.first) for length in (1, 2, 3))
        after = _AS_WRITTEN.get(self._text.quote(self._span)[number.span[1] + 1 :][:2])
        return next((each for each in (*before, after) if each in QUALIFIERS), None)

    def _word(self, at: int) -> str:
        """Without a model, an unspaced text's tokens are letters, and their lemmas are pairs of letters."""
        if not self._span.start <= at < self._span.end or not self._text.words[at][0].isalpha():
            return ""
        word = self._text.lemmas[at] if UNSPACED.match(self._text.words[at]) else self._text.words[at]
        return _nearest(self._folder, word) or _nearest(self._folder, word.lower())

    def _phrase(self, start: int, end: int) -> str:
        inside = self._span.start <= start and end <= self._span.end
        return _nearest(self._folder, self._text.quote(Span(start, end))) if inside else ""


@lru_cache(50_000)
def _nearest(cache_folder: Path, text: str, known: Phrases = _WORDS, least: float = SAME_WORD) -> str:
    if text.lower() in _AS_WRITTEN:
        return _AS_WRITTEN[text.lower()]
    meanings, vectors = _encoded(cache_folder, known)
    cosines = vectors @ multilingual_encoder(cache_folder).encode(text)
    return meanings[int(cosines.argmax())] if cosines.max() >= least else ""


@cache
def _encoded(cache_folder: Path, known: Phrases) -> tuple[list[str], NDArray[np.float32]]:
    pairs = [(meaning, phrase) for meaning, phrases in known for phrase in phrases.split(",")]
    vectors = [multilingual_encoder(cache_folder).encode(phrase) for _, phrase in pairs]
    return [meaning for meaning, _ in pairs], np.array(vectors)
