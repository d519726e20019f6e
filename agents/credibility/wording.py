"""The writer's own wording: each sentence without its names, numbers, quotations and dateline."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agents.credibility.wires import DATELINE
from agents.parsed import Parsed
from agents.text.dates import WEEKDAYS
from agents.text.speech import ATTRIBUTING_VERBS, QUOTATION_PATTERN

NAME, NUMBER, WEEKDAY, QUOTATION, QUOTED_TERM = "<name>", "<number>", "<weekday>", "<quotation>", "<term>"
LONGEST_TERM = 3  # tokens. Up to here it may be in scare quotes, which are the writer's own doing

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_NAMED = frozenset(("ORG", "PERSON", "GPE", "LOC", "FAC", "WORK_OF_ART"))


class Wording(NamedTuple):
    symbols: list[str]  # words in lower case, and a placeholder for each thing masked
    tags: list[str]
    shapes: list[str]  # the symbol of a function word or mark, and the tag of any other
    tokens: list[int]  # where each symbol is in the parse
    attributed: bool  # it says that someone else said so
    paragraph: int

    def owns(self, token: int) -> bool:
        """Whether this token of the parse is among the writer's words, unmasked."""
        at = bisect_left(self.tokens, token)
        return self.tokens[at : at + 1] == [token] and self.symbols[at][0] != "<"


def wordings(parsed: Parsed) -> Iterator[Wording]:
    """One for each sentence."""
    breaks = [match.start() for match in _BLANK_LINE.finditer(parsed.text)]
    symbols, tags = _masked(parsed, breaks)
    shapes = [
        symbol if stop or not symbol[:1].isalpha() else tag
        for symbol, tag, stop in zip(symbols, tags, parsed.stop, strict=True)
    ]
    for span in parsed.sentences:
        start, end = span.start, span.end
        # A run of one symbol, such as a quotation or a full name, counts once.
        kept = [i for i in range(start, end) if symbols[i] and (i == start or symbols[i] != symbols[i - 1])]
        own = [symbols[i] for i in kept]
        attributed = not ATTRIBUTING_VERBS.isdisjoint(parsed.lemmas[start:end]) and any(
            tags[i][:1] == "V" and not _first_person(own, at)
            for at, i in enumerate(kept)
            if parsed.lemmas[i] in ATTRIBUTING_VERBS
        )
        paragraph = bisect_left(breaks, parsed.starts[start])
        yield Wording(own, [tags[i] for i in kept], [shapes[i] for i in kept], kept, attributed, paragraph)


def _first_person(symbols: list[str], verb: int) -> bool:
    """Whether the writer is the one who says it: "I would argue", "it is fair to say"."""
    return not {"i", "we", "to", "you"}.isdisjoint(symbols[max(verb - 2, 0) : verb])


def _masked(parsed: Parsed, breaks: list[int]) -> tuple[list[str], list[str]]:
    """A symbol and a tag for each token. The symbol is empty where the token does not count at all."""
    starts, tags = parsed.starts, list(parsed.tags)
    symbols = [word.lower().replace("’", "'") for word in parsed.words]
    for i, pos in enumerate(parsed.pos):
        if pos == "PROPN":
            symbols[i], tags[i] = WEEKDAY if symbols[i] in WEEKDAYS else NAME, "NNP"
        elif pos == "NUM" and symbols[i] != "one":
            symbols[i] = NUMBER

    def mask(first: int, end: int, symbol: str, tag: str) -> None:
        symbols[first:end], tags[first:end] = [symbol] * (end - first), [tag] * (end - first)

    for entity in parsed.entities:
        if entity.label in _NAMED:
            for i in range(entity.start, entity.end):
                if parsed.words[i][0].isupper() and not parsed.stop[i]:
                    symbols[i], tags[i] = NAME, "NNP"
    for start, end in pairwise([0, *breaks, len(parsed.text)]):
        for match in QUOTATION_PATTERN.finditer(parsed.text, start, end):
            first, last = bisect_left(starts, match.start()), bisect_left(starts, match.end())
            symbol = QUOTED_TERM if last - first - 2 <= LONGEST_TERM else QUOTATION
            mask(first, last, symbol, symbol)
    if dateline := DATELINE.match(parsed.text):
        mask(0, bisect_left(starts, dateline.end()), "", "")
    return symbols, tags
