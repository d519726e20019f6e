"""English words for dates and times, and the days that a text mentions."""

import re
from contextlib import suppress
from datetime import date
from typing import Literal

from agents.parsed import Parsed, Span
from agents.text.words import word_set

Tense = Literal["past", "open", "future"]
_EPOCH = date(1970, 1, 1).toordinal()
_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_NAMES = "January February March April May June July August September October November December"
_MONTH_NUMBERS = {
    form: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for form in (name, name[:3], f"{name[:3]}.")
} | {"Sept": 9, "Sept.": 9}
_OFFSETS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_OFFSETS |= {word.title(): offset for word, offset in _OFFSETS.items()}
_DATE_WORDS = frozenset((*_DAY_NAMES, *_MONTH_NUMBERS, *_OFFSETS))
_FUTURE = word_set("will 'll ’ll would due expected scheduled slated upcoming plans ahead")
_PRESENT_TAGS = word_set("VBZ VBP MD")
_DAY_OF_MONTH = re.compile(r"([0-3]?[0-9])(?:st|nd|rd|th)?")
_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")

TIME_LABELS = word_set("DATE TIME")  # of named entities
# The rest are lemmas.
WEEKDAYS = frozenset(map(str.lower, _DAY_NAMES))
DAYS = WEEKDAYS | word_set("today yesterday tonight")
TIMES = DAYS | word_set("morning afternoon evening night overnight midnight noon midday dawn dusk tomorrow")
_MONTHS = word_set(f"{_MONTH_NAMES.lower()} jan. feb. aug. sept. oct. nov. dec.")
_AFTER_TIME = word_set("a.m. p.m. am pm a.m p.m gmt utc est edt et o'clock 年 月 日 時")


def days_in(body: Parsed, span: Span, today: int) -> list[tuple[int, bool]]:
    """Each day that a sentence names, and whether it is named by its date rather than as, say, "Friday".

    Days, `today` among them, are counted from 1 January 1970.
    """
    words = body.words[span.start : span.end]
    if _DATE_WORDS.isdisjoint(words):
        return []
    dated, relative = [], []
    for at, word in enumerate(words):
        if word not in _DATE_WORDS:
            continue
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 5]
        tense = _tense(body, span, span.start + at)
        if word in _MONTH_NUMBERS:
            dated += _calendar_day(_MONTH_NUMBERS[word], before, after, today, tense)
        elif word in _DAY_NAMES:
            if _MONTH_NUMBERS.keys().isdisjoint(after[:3]):  # in "Friday, May 3" only the date counts
                relative += _weekday(_DAY_NAMES.index(word), before, today, tense)
        elif word.islower() or not before:  # "USA Today" is no day
            relative.append(today + _OFFSETS[word])
    return [(day, True) for day in dated] + [(day, False) for day in relative]


def is_date_part(body: Parsed, span: Span, i: int, after: int) -> bool:
    """Whether the number in tokens `i` up to `after` of a sentence is a year, a date, a time or an age."""
    before = body.lemmas[i - 1] if i > span.start else ""
    following = body.lemmas[after : min(after + 4, span.end)] or [""]
    return (
        bool(re.fullmatch(r"(19|20)\d\d", body.words[i]))
        or before in _MONTHS
        or following[0] in _MONTHS
        or following[0] in _AFTER_TIME
        or ("old" in following and "year" in following)
        or before == following[0] == ","
    )


def _tense(body: Parsed, span: Span, at: int) -> Tense:
    """The tense of the nearest verb before a token, or else after it.

    The present and the infinitive are "open": "She testifies on Friday" may be news of either week.
    """
    participle = infinitive = False
    for i in (*range(at - 1, span.start - 1, -1), *range(at + 1, span.end)):
        tag = body.tags[i]
        if body.words[i] in _FUTURE:
            return "future"
        if tag == "VBD" or tag in _PRESENT_TAGS:
            past = tag == "VBD" or (participle and tag != "MD")
            return "past" if past and not infinitive else "open"
        participle |= tag == "VBN"
        infinitive |= tag == "VB" and i < at
    return "past"


def _weekday(weekday: int, before: list[str], today: int, tense: Tense) -> list[int]:
    previous = before[-1].lower() if before else ""
    back = (date.fromordinal(today + _EPOCH).weekday() - weekday) % 7
    if previous in ("every", "each"):
        return []
    if previous == "last":
        return [today - (back or 7)]
    if previous == "next":
        return [today + 7 - back]
    ahead = tense == "future" or (back > 3 and (tense == "open" or previous in ("by", "for", "until")))
    return [today + (-back % 7 if ahead else -back)]


def _calendar_day(month: int, before: list[str], after: list[str], today: int, tense: Tense) -> list[int]:
    """Read "May 3" or "3 May". Without a year, take the nearest such day, and favour the past."""
    after = [word for word in after if word not in (".", ",")] if after[:1] != [","] else after[1:]
    if after and (number := _DAY_OF_MONTH.fullmatch(after[0])):
        after = after[1:]
    elif not (before and (number := _DAY_OF_MONTH.fullmatch(before[-1]))):
        return []
    now = date.fromordinal(today + _EPOCH).year
    years = [int(after[0])] if after and _YEAR.fullmatch(after[0]) else [now - 1, now, now + 1]
    days = []
    for year in years:
        with suppress(ValueError):  # 30 February
            days.append(date(year, month, int(number[1])).toordinal() - _EPOCH)
    future_cost = 0.2 if tense == "future" else 2
    return sorted(days, key=lambda day: max(today - day, (day - today) * future_cost))[:1]
