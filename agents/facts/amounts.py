"""Reads an English amount with its qualifier: "at least 12", "30 to 40", "nearly two hundred"."""

from collections.abc import Iterator
from typing import NamedTuple

from agents.facts.records import Qualifier
from agents.parsed import Parsed, Span
from agents.text.dates import is_date_part
from agents.text.figures import NUMBERS, SCALES, number_at

_WORDINGS: dict[Qualifier, str] = {
    "at least": "at least, atleast, no fewer than, no less than, a minimum of",
    "more than": "more than, over, well over, upwards of, upward of, above, past",
    "about": "about, around, some, nearly, almost, roughly, approximately, an estimated, close to",
    "up to": "up to, as many as, as high as, fewer than, less than",
}
_QUALIFIERS = {tuple(words.split()): name for name, all in _WORDINGS.items() for words in all.split(", ")}
DASHES = frozenset("-–—")


class Amount(NamedTuple):
    start: int  # tokens, the qualifier's included
    end: int
    value: float
    high: float | None
    qualifier: Qualifier | None

    @property
    def shown(self) -> str:
        if self.high:
            return f"{self.value:,.0f} to {self.high:,.0f}"
        return f"{self.qualifier or ''} {self.value:,.0f}".lstrip()


def amounts_in(text: Parsed, span: Span) -> Iterator[Amount]:
    """The amounts of a sentence. Dates, times and ages are left out."""
    lemmas, after = text.lemmas, span.start
    for i in range(span.start, span.end):
        value: float | None
        if i < after:
            continue
        if lemmas[i][0].isdigit() or lemmas[i] in NUMBERS:
            value, after = number_at(text, i, span.end)
        elif lemmas[i] == "a" and i + 1 < span.end and text.words[i + 1] in SCALES:
            value, after = SCALES[text.words[i + 1]] / (2 if lemmas[i - 1] == "half" else 1), i + 2
        else:
            continue
        if value is None or is_date_part(text, span, i, after):
            continue
        before = [word.lower() for word in text.words[max(i - 3, span.start) : i]]
        words = next((w for n in (3, 2, 1) if (w := tuple(before[-n:])) in _QUALIFIERS), ())
        start, high = i - len(words), None
        between = before[-1:] == ["between"]
        joins = ("and",) if between else () if before[-1:] == ["from"] else ("to", "or", *DASHES)
        if after + 1 < span.end and lemmas[after] in joins:
            top, end = number_at(text, after + 1, span.end)
            if top and top > value:
                start, high, after = start - between, top, end
        yield Amount(start, after, value, high, "between" if high else _QUALIFIERS.get(words))


def characters(text: Parsed, sentence: Span, start: int, end: int) -> tuple[int, int]:
    """Where these tokens are in their sentence's text."""
    first = text.starts[start] - text.starts[sentence.start]
    return first, first + len(text.quote(Span(start, end)))
