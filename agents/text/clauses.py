"""Cuts a sentence down to the words that say how two mentions stand to each other.

It keeps the words nearest to the dependency path between them (Zhang, Qi and Manning, 2018), so a
model's cost is bounded. Names are replaced, so that the model cannot learn who is usually attacked.
"""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from agents.parsed import Parsed, Span
from agents.text.dates import WEEKDAYS
from agents.text.words import word_set

MAX_WORDS = 24
FIRST, SECOND, OTHER = "smith", "jones", "miller"  # each is one token to the model
_PLAIN_MARKS = str.maketrans("“”‘’", "\"\"''")
_DATES = WEEKDAYS | word_set(
    "january february march april may june july august september october november december"
)
_POSSESSIVE = frozenset(("his", "her", "its", "their", "my", "our"))
_ASIDES = frozenset(("relcl", "appos", "acl", "advcl", "parataxis", "npadvmod", "nummod"))
_ATTACHED = frozenset(("neg", "prt", "aux", "auxpass", "mark", "case", "pobj", "det", "cc"))


class Clause(NamedTuple):
    words: list[str]
    first: int | None  # indexes into `words`; None asks for the writer's tone towards the second
    second: int


def clause(
    parsed: Parsed, sentence: Span, first: Span | None, second: Span, names: Container[int] | None = None
) -> Clause:
    """The clause of two mentions in a sentence, of which `first` comes first, or of `second` alone.

    `names` are the tokens of all names, for a headline in whose capitals the tagger sees only names.
    """
    marked = {second.start: (SECOND, second)} | ({first.start: (FIRST, first)} if first else {})
    covered = {i for _, span in marked.values() for i in range(span.start, span.end)}
    # A phrase may run across the end of a sentence, as it does after a dateline.
    sentence = Span(min(sentence.start, *covered), max(sentence.end, max(covered) + 1))
    again = {parsed.words[span.end - 1]: word for word, span in marked.values()}
    units: dict[int, str] = {}
    for i in range(sentence.start, sentence.end):
        word = parsed.words[i]
        if i in marked:
            units[i] = marked[i][0]
        elif i in covered:
            continue
        elif not (i in names if names is not None else _is_name(parsed, i)):
            units[i] = _plain(word)
        else:
            units[i] = again.get(word, OTHER)
    for i in list(units):  # a title or a first name goes with the name after it
        if units[i] == OTHER and units.get(i + 1) in (FIRST, SECOND, OTHER):
            del units[i]
    kept = list(units)
    if len(kept) > MAX_WORDS:
        spans = [span for _, span in marked.values()]
        distance = _distances(parsed, sentence, [span.end - 1 for span in spans])
        a, b = spans[0].start, spans[-1].start
        kept.sort(key=lambda i: (i not in marked, distance[i] + min(abs(i - a), abs(i - b)) / 8))
        kept = sorted(kept[:MAX_WORDS])
    words: list[str] = []
    places = {}
    for i in kept:
        places[i] = len(words)
        words.append(units[i])
        if (
            i in marked
            and parsed.words[marked[i][1].end - 1].lower() in _POSSESSIVE
            and parsed.deps[i] == "poss"
        ):
            words.append("'s")
    return Clause(words, places[first.start] if first else None, places[second.start])


def quoted_by(said: Clause) -> Clause:
    """The clause of one mention, as the words of a speaker whom its sentence does not name."""
    opening = [FIRST, "said", ":", '"']
    words = [word if word != '"' else "" for word in said.words]
    return Clause([*opening, *words], 0, said.second + len(opening))


@lru_cache(maxsize=20_000)
def _plain(word: str) -> str:
    return word.lower().translate(_PLAIN_MARKS)


def _is_name(parsed: Parsed, token: int) -> bool:
    word = parsed.words[token]
    return parsed.pos[token] == "PROPN" and word[0].isupper() and word.lower() not in _DATES


def _distances(parsed: Parsed, sentence: Span, ends: list[int]) -> dict[int, float]:
    """How far each token is from the dependency paths that lead from `ends` up to the root."""
    heads, distance = parsed.heads, dict[int, float]()
    for token in ends:
        while token not in distance and sentence.start <= token < sentence.end:
            distance[token], token = 0.0, heads[token]
    for token in range(sentence.start, sentence.end):
        below = []
        while (
            token not in distance and sentence.start <= heads[token] < sentence.end and heads[token] != token
        ):
            below.append(token)
            token = heads[token]
        so_far = distance.setdefault(token, 2.0)
        for child in reversed(below):
            dep = parsed.deps[child]
            so_far += (
                0.3 if dep in _ATTACHED or parsed.words[child] == "?" else 2.0 if dep in _ASIDES else 1.0
            )
            distance[child] = so_far
    return distance
