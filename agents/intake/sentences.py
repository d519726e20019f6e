"""Sentence boundaries by punctuation, and the repairs that make any parser's sentences fit to quote."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from agents.parsed import Parsed, Span
from agents.text.positions import positions

# Text with no punctuation is cut here, so that no later step meets an endless sentence.
MAX_SENTENCE_TOKENS = 500
LONGEST_QUOTATION = 80
# These never end an abbreviation, and need no space after them.
_FULL_STOPS = frozenset("。！？।؟۔։።။។")
_ENDS = _FULL_STOPS | {".", "!", "?", "…", "...", "\u037e"}
_CLOSERS = _ENDS | set("\"'”’“»«)]」』）】")
_OPENERS = frozenset("\"'“‘„«([¿¡")


def punctuated(words: Sequence[str], starts: Sequence[int], *, only_sure: bool) -> Iterator[int]:
    """The tokens that follow a sentence's last mark. `only_sure` leaves the doubtful ones to a parser."""
    after = 0
    for mark in positions(words, _ENDS):
        if mark < after or mark == 0:
            continue
        after = mark + 1
        while after < len(words) and words[after] in _CLOSERS and _touches(words, starts, after):
            after += 1
        if after == len(words):
            return
        if words[mark] in _FULL_STOPS:
            if not _is_quoted(words, after):
                yield after
        elif not _touches(words, starts, after):
            before = words[mark - 1]
            first = words[after + (words[after] in _OPENERS and after + 1 < len(words))][0]
            if only_sure:
                if words[mark] == "." and len(before) > 3 and before.islower() and first.isupper():
                    yield after
            elif not first.islower() and not (words[mark] == "." and _is_abbreviated(before, first)):
                yield after


def _is_quoted(words: Sequence[str], token: int) -> bool:
    """Whether a Japanese quotation goes on here, or has just closed and a particle takes it up."""
    if words[token - 1] in "」』）" and words[token].startswith(("と", "って", "など", "の", "を")):
        return True
    brackets = (word for word in words[token : token + LONGEST_QUOTATION] if word in "「」")
    return next(brackets, "") == "」"


def _is_abbreviated(word: str, next_character: str) -> bool:
    """An initial, or an ordinal or "No." with its full stop."""
    initial = len(word) == 1 and word.isupper()
    return initial or (len(word) < 3 and (word.isdigit() or next_character.isdigit()))


def _touches(words: Sequence[str], starts: Sequence[int], token: int) -> bool:
    return starts[token - 1] + len(words[token - 1]) == starts[token]


def runs_on(word: str) -> bool:
    """Whether a sentence cannot end with this token, short of a line break. Parsers often break in a name."""
    return word[-1].isalnum() or word in ",;("


def capped(firsts: Iterable[int], length: int) -> list[int]:
    """`firsts` in order, with more wherever a sentence would be too long."""
    edges = pairwise([*sorted(set(firsts)), length])
    return [first for start, end in edges for first in range(start, end, MAX_SENTENCE_TOKENS)]


def tidied(parsed: Parsed, firsts: Sequence[int], fixed: Collection[int]) -> list[int]:
    """A parser's sentence starts, less those that would leave a fragment. It keeps the `fixed` ones."""
    words, starts = parsed.words, parsed.starts
    kept: list[int] = []
    for first, end in pairwise([*firsts, len(words)]):
        if first not in fixed:
            if _is_fragment(words, kept[-1], first, end):
                continue
            opener = first - 1
            stands_apart = opener == kept[-1] or not _touches(words, starts, opener)
            if words[opener] in _OPENERS and _touches(words, starts, first) and stands_apart:
                first = opener
        if not kept or first > kept[-1]:
            kept.append(first)
    return kept


def _is_fragment(words: Sequence[str], previous: int, first: int, end: int) -> bool:
    """Stray punctuation, the rest of a phrase, the "he said" after a quotation, or a numbered item's text."""
    return (
        not any(word[0].isalnum() or word[-1].isalnum() for word in words[first:end])
        or runs_on(words[first - 1])
        or (words[first].islower() and words[first - 1] in '"”»' and words[first - 2] in "!?,")
        or (first - previous == 2 and words[previous].isdigit() and words[first - 1] in ".)")
    )


def set_sentences(parsed: Parsed, firsts: Sequence[int]) -> None:
    """Start sentences at `firsts`, leaving each with one root and with no head or entity outside it."""
    parsed.sentences = [Span(start, end) for start, end in pairwise([*firsts, len(parsed.words)])]
    heads, deps, pos = parsed.heads, parsed.deps, parsed.pos
    for sentence in parsed.sentences if deps and deps[0] else ():
        start, end = sentence.start, sentence.end
        loose = [i for i in range(start, end) if heads[i] == i or not start <= heads[i] < end]
        root = max(loose, key=lambda i: (pos[i] != "PUNCT", deps[i] == "ROOT", pos[i] in ("VERB", "AUX")))
        for token in loose:
            heads[token] = root
            deps[token] = "ROOT" if token == root else "punct" if pos[token] == "PUNCT" else "dep"
    for i, entity in enumerate(parsed.entities):
        following = bisect_left(firsts, entity.start + 1)
        if following < len(firsts) and firsts[following] < entity.end:
            parsed.entities[i] = Span(entity.start, firsts[following], entity.label)
