"""Sentence boundaries by punctuation, and the repairs that make any parser's sentences fit to quote."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from agents.parsed import Parsed, Span

# Text with no punctuation is cut here, so that no later step meets an endless sentence.
MAX_SENTENCE_TOKENS = 500
# These never end an abbreviation, and need no space after them.
_FULL_STOPS = frozenset("。！？।؟۔։።။។")
_ENDS = _FULL_STOPS | {".", "!", "?", "…", "...", "\u037e"}
_CLOSERS = _ENDS | set("\"'”’“»«)]」』）】")
_OPENERS = frozenset("\"'“‘„«([¿¡")


def punctuated(words: Sequence[str], starts: Sequence[int], *, only_sure: bool) -> Iterator[int]:
    """The tokens that follow a sentence's last mark. `only_sure` leaves the doubtful ones to a parser."""
    after = 0
    for mark in [i for i, word in enumerate(words) if word in _ENDS]:
        if mark < after or mark == 0:
            continue
        after = mark + 1
        while after < len(words) and words[after] in _CLOSERS and _touches(words, starts, after):
            after += 1
        if after == len(words):
            return
        if words[mark] in _FULL_STOPS:
            # A Japanese quotation is followed by the rest of its sentence.
            if words[after - 1] not in "」』）":
                yield after
        elif not _touches(words, starts, after):
            before = words[mark - 1]
            first = words[after + (words[after] in _OPENERS and after + 1 < len(words))][0]
            if only_sure:
                if words[mark] == "." and len(before) > 3 and before.islower() and first.isupper():
                    yield after
            elif not first.islower() and not (words[mark] == "." and _is_abbreviated(before, first)):
                yield after


def _is_abbreviated(word: str, next_character: str) -> bool:
    """An initial, or an ordinal or "No." with its full stop."""
    initial = len(word) == 1 and word.isupper()
    return initial or (len(word) < 3 and (word.isdigit() or next_character.isdigit()))


def _touches(words: Sequence[str], starts: Sequence[int], token: int) -> bool:
    return starts[token - 1] + len(words[token - 1]) == starts[token]


def capped(firsts: Iterable[int], length: int) -> list[int]:
    """`firsts` in order, with more wherever a sentence would be too long."""
    edges = pairwise([*sorted(set(firsts)), length])
    return [first for start, end in edges for first in range(start, end, MAX_SENTENCE_TOKENS)]


def tidied(parsed: Parsed, firsts: Sequence[int], fixed: Collection[int]) -> list[int]:
    """Give an opening quote to the sentence it opens, and stray punctuation to the one before."""
    kept: list[int] = []
    for first, end in pairwise([*firsts, len(parsed.words)]):
        if first not in fixed:
            if not any(word[0].isalnum() or word[-1].isalnum() for word in parsed.words[first:end]):
                continue
            opener = first - 1
            if (
                parsed.words[opener] in _OPENERS
                and _touches(parsed.words, parsed.starts, first)
                and (opener == kept[-1] or not _touches(parsed.words, parsed.starts, opener))
            ):
                first = opener
        if not kept or first > kept[-1]:
            kept.append(first)
    return kept


def set_sentences(parsed: Parsed, firsts: Sequence[int]) -> None:
    """Start sentences at `firsts`, leaving each with one root and with no head or entity outside it."""
    parsed.sentences = [Span(start, end) for start, end in pairwise([*firsts, len(parsed.words)])]
    heads, deps = parsed.heads, parsed.deps
    for sentence in parsed.sentences if deps and deps[0] else ():
        start, end = sentence.start, sentence.end
        loose = [i for i in range(start, end) if heads[i] == i or not start <= heads[i] < end]
        root = next((i for i in loose if deps[i] == "ROOT" and parsed.pos[i] != "PUNCT"), loose[0])
        for token in loose:
            heads[token] = root
            deps[token] = "ROOT" if token == root else "punct" if parsed.pos[token] == "PUNCT" else "dep"
    for i, entity in enumerate(parsed.entities):
        following = bisect_left(firsts, entity.start + 1)
        if following < len(firsts) and firsts[following] < entity.end:
            parsed.entities[i] = Span(entity.start, firsts[following], entity.label)
