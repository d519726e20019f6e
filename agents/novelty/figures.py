"""Finds a sentence's numbers, and what each one counts."""

import re
import unicodedata

from agents.novelty import english
from agents.novelty.records import Figure
from agents.parsed import Parsed, Span
from agents.text.query.words import fold

MAX_FIGURES = 8  # a sentence with more is a table
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(\d{1,3}(?:[,.]\d{3}){1,4}|\d{1,15})(?:[.,](\d{1,2}))?")
_TOLL_OF = {word: line[0] for line in english.SYNONYMS if line[0] in english.TOLLS for word in line}
_CLAUSE_ENDS = frozenset((",", ";", "and", "but", "while", "after", "when", "as", "with", "including"))
_REACH = 7


def figures_in(body: Parsed, span: Span, text: str, lemmas: set[str]) -> list[Figure]:
    """Years, dates, times and ages count nothing, and are left to the sentence's terms."""
    if not _DIGIT.search(text) and lemmas.isdisjoint(english.NUMBERS):
        return []
    figures: list[Figure] = []
    after = span.start
    for i in range(span.start, span.end):
        word = body.words[i]
        if i < after or not (word[0].isdigit() or body.lemmas[i] in english.NUMBERS):
            continue
        value, after = _value(body, i, span.end)
        if value is None or _is_date(body, span, i, after):
            continue
        unit = _unit(body, span, i, after)
        if unit and (body.lemmas[i] != "one" or unit in english.TOLLS):
            start = body.starts[i] - body.starts[span.start]
            figures.append(Figure(float(value), fold(unit), start, start + len(body.quote(Span(i, after)))))
            if len(figures) == MAX_FIGURES:
                break
    return figures


def _value(body: Parsed, i: int, end: int) -> tuple[float | None, int]:
    """The number that starts at token `i`, and the token after it."""
    value: float
    after = i + 1
    if match := _NUMBER.fullmatch(unicodedata.normalize("NFKC", body.words[i])):
        value = float(f"{re.sub('[,.]', '', match[1])}.{match[2] or 0}")
    elif body.lang == "en" and body.lemmas[i] in english.NUMBERS:
        value = english.NUMBERS[body.lemmas[i]]
        if value >= 20 and i + 2 < end and body.words[i + 1] == "-" and body.lemmas[i + 2] in english.NUMBERS:
            value, after = value + english.NUMBERS[body.lemmas[i + 2]], i + 3
    else:
        return None, after
    if after < end and body.lemmas[after] in english.SCALES:
        value, after = value * english.SCALES[body.lemmas[after]], after + 1
    return value, after


def _is_date(body: Parsed, span: Span, i: int, after: int) -> bool:
    before = body.lemmas[i - 1] if i > span.start else ""
    following = body.lemmas[after : min(after + 4, span.end)] or [""]
    return (
        bool(re.fullmatch(r"(19|20)\d\d", body.words[i]))
        or before in english.MONTHS
        or following[0] in english.MONTHS
        or following[0] in english.CLOCK
        or following[0] in ("年", "月", "日", "時")
        or ("old" in following and "year" in following)
        or before == following[0] == ","
    )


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
    plain = noun is None or noun in english.PEOPLE or noun in _TOLL_OF
    if noun not in english.MEASURES and (noun or not ahead or body.lemmas[after] != "of"):
        behind = range(i - 1, max(i - 1 - (_REACH + 3 if plain else 4), span.start - 1), -1)
        if toll := _toll(body, ahead) or _toll(body, behind):
            return toll
    if noun is None:  # "the price rose to 40"
        nouns = (j for j in range(i - 1, max(i - 5, span.start - 1), -1) if body.pos[j] == "NOUN")
        return next((body.lemmas[j] for j in nouns), None)
    return noun


def _toll(body: Parsed, tokens: range) -> str | None:
    for j in tokens:
        if toll := _TOLL_OF.get(body.lemmas[j]) or _TOLL_OF.get(body.words[j].lower()):
            return toll
        if body.lemmas[j] in _CLAUSE_ENDS or body.words[j][0].isdigit():
            break
    return None
