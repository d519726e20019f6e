"""Which line breaks end a sentence: blank lines always, single ones unless prose was wrapped there."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

# Every character at which `str.splitlines` splits.
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_LINE = re.compile(rf"\S(?:[^{_BREAKS}]*\S)?")
_BREAK = re.compile(rf"\r\n|[{_BREAKS}]")
_LIST_ITEM = re.compile(r"[•‣◦▪●■►・]|(?:[-–*+]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_FINISHED = re.compile(r"[.!?…:][\"'”’»)]*$")
_UNFINISHED = re.compile(r"(?:,|\b(?:an?|and|by|for|from|of|or|the|to|with|Mrs?\.|Ms\.|Dr\.))$")
NARROWEST_WRAP = 30


class Block(NamedTuple):
    """A stretch of text, such as a paragraph, whose end is always the end of a sentence."""

    start: int
    end: int
    gap: str  # what follows, however it was typed: "\n\n", "\n", or "" at the end of the text


def blocks(text: str) -> list[Block]:
    lines = list(_LINE.finditer(text))
    if not lines:
        return []
    pairs = [(a, b, _is_blank(text[a.end() : b.start()])) for a, b in pairwise(lines)]
    wraps = [len(a[0]) for a, b, blank in pairs if not blank and _runs_on(a[0], b[0])]
    width = median([length for length in wraps if length >= NARROWEST_WRAP] or [0])
    found, start = [], lines[0].start()
    for line, following, blank in pairs:
        if blank or not (_runs_on(line[0], following[0]) or _is_full(line[0], following[0], width)):
            found.append(Block(start, line.end(), "\n\n" if blank else "\n"))
            start = following.start()
    return [*found, Block(start, lines[-1].end(), "")]


def _is_blank(gap: str) -> bool:
    return "\u2029" in gap or len(_BREAK.findall(gap)) > 1


def _runs_on(line: str, following: str) -> bool:
    if _LIST_ITEM.match(following):
        return False
    ending = line[-8:]
    return bool(_UNFINISHED.search(ending)) or (following[0].islower() and not _FINISHED.search(ending))


def _is_full(line: str, following: str, width: float) -> bool:
    """Whether the next word would not have fitted, in a text that is wrapped at about `width`."""
    needed = len(line) + 1 + len(following.split(maxsplit=1)[0])
    return len(line) <= 1.25 * width and needed >= width and not _LIST_ITEM.match(following)
