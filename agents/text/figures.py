"""Finds a sentence's numbers, and what each one counts."""

import re
import unicodedata

from msgspec import Struct

from agents.parsed import Parsed, Span
from agents.text.dates import TIME_LABELS, is_date_part
from agents.text.words import fold, word_set

MAX_FIGURES = 8  # a sentence with more is a table
_TO_NINETEEN = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = dict(zip(f"{_TO_NINETEEN} {_TENS}".split(), [*range(1, 20), *range(20, 100, 10)], strict=True))
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
DURATIONS = word_set("second minute min hour hrs day week month year time")
MEASURES = DURATIONS | word_set("mile kilometre kilometer km metre meter foot magnitude")
PEOPLE = word_set("people person other more life")
# Counts of people that grow as a story goes on. The first word of each is its unit.
TOLL_WORDS = (
    "dead die kill death fatality toll perish deadly fatal slay".split(),
    "injured injure injury wound wounded hurt".split(),
    "missing unaccounted".split(),
    "arrested arrest detain apprehend custody".split(),
    "evacuated evacuate evacuation".split(),
)
TOLLS = tuple(words[0] for words in TOLL_WORDS)
TOLL_OF = {word: words[0] for words in TOLL_WORDS for word in words}
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(\d{1,3}(?:[,.]\d{3}){1,4}|\d{1,15})(?:[.,](\d{1,2}))?")
_CLAUSE_ENDS = frozenset((",", ";", "and", "but", "while", "after", "when", "as", "with", "including"))
_REACH = 7


class Figure(Struct, frozen=True, array_like=True):
    """A number and what it counts: "31 people died" is 31 of `dead`."""

    value: float
    unit: str
    start: int  # character offsets into the sentence
    end: int


def figures_in(body: Parsed, span: Span, text: str, lemmas: set[str]) -> list[Figure]:
    """The figures of a sentence, whose `text` and `lemmas` are given. Dates, times and ages are left out."""
    if not _DIGIT.search(text) and lemmas.isdisjoint(NUMBERS):
        return []
    figures: list[Figure] = []
    after = span.start
    for i in range(span.start, span.end):
        word = body.words[i]
        if i < after or not (word[0].isdigit() or body.lemmas[i] in NUMBERS):
            continue
        value, after = number_at(body, i, span.end)
        if value is None or is_date_part(body, span, i, after):
            continue
        unit = _unit(body, span, i, after)
        if unit and (body.lemmas[i] != "one" or unit in TOLLS):
            start = body.starts[i] - body.starts[span.start]
            figures.append(Figure(float(value), fold(unit), start, start + len(body.quote(Span(i, after)))))
            if len(figures) == MAX_FIGURES:
                break
    return figures


def numbers_in(parsed: Parsed, end: int) -> list[str]:
    """The numbers before token `end`, less dates. This is for telling whether two texts' numbers differ."""
    dates = {i for span in parsed.entities if span.label in TIME_LABELS for i in range(span.start, span.end)}
    numbers = (i for i in range(end) if parsed.pos[i] == "NUM" or parsed.words[i].isdigit())
    return [parsed.lemmas[i] for i in numbers if i not in dates]


def number_at(body: Parsed, i: int, end: int) -> tuple[float | None, int]:
    """The number that starts at token `i`, in digits or in words, and the token after it."""
    value: float
    after = i + 1
    if match := _NUMBER.fullmatch(unicodedata.normalize("NFKC", body.words[i])):
        value = float(f"{re.sub('[,.]', '', match[1])}.{match[2] or 0}")
    elif body.lang == "en" and body.lemmas[i] in NUMBERS:
        value = NUMBERS[body.lemmas[i]]
        if value >= 20 and i + 2 < end and body.words[i + 1] == "-" and body.lemmas[i + 2] in NUMBERS:
            value, after = value + NUMBERS[body.lemmas[i + 2]], i + 3
    else:
        return None, after
    if after < end and body.lemmas[after] in SCALES:
        value, after = value * SCALES[body.lemmas[after]], after + 1
        if body.lemmas[after - 1] == "hundred" and after + 1 < end:  # "two hundred and ten"
            rest = after + (body.lemmas[after] == "and")
            if NUMBERS.get(body.lemmas[rest]) and body.lemmas[rest + 1 : rest + 2] != ["hundred"]:
                more, after = number_at(body, rest, end)
                value += more or 0
    return value, after


def _unit(body: Parsed, span: Span, i: int, after: int) -> str | None:
    if i > span.start and unicodedata.category(body.words[i - 1][-1]) == "Sc":
        return body.words[i - 1][-1]
    ahead = range(after, min(after + _REACH, span.end))
    if ahead and body.lemmas[after] in ("%", "percent", "per"):
        return "%"
    if body.lang != "en":
        near = [*ahead[:2], *range(i - 1, max(i - 4, span.start - 1), -1)]
        return next((body.lemmas[j] for j in near if not body.stop[j] and body.words[j].isalpha()), None)
    noun = None
    for j in ahead[:3]:
        if body.pos[j] == "NOUN":
            noun = body.lemmas[j]
        elif noun or (body.pos[j] not in ("ADJ", "PROPN") and body.words[j] != "-"):
            break
    plain = noun is None or noun in PEOPLE or noun in TOLL_OF
    if noun not in MEASURES and (noun or not ahead or body.lemmas[after] != "of"):
        behind = range(i - 1, max(i - 1 - (_REACH + 3 if plain else 4), span.start - 1), -1)
        if toll := _toll(body, ahead) or _toll(body, behind):
            return toll
    if noun is None:  # "the price rose to 40"
        nouns = (j for j in range(i - 1, max(i - 5, span.start - 1), -1) if body.pos[j] == "NOUN")
        return next((body.lemmas[j] for j in nouns), None)
    return noun


def _toll(body: Parsed, tokens: range) -> str | None:
    for j in tokens:
        if toll := TOLL_OF.get(body.lemmas[j]) or TOLL_OF.get(body.words[j].lower()):
            return toll
        if body.lemmas[j] in _CLAUSE_ENDS or body.words[j][0].isdigit():
            break
    return None
