"""Finds the surnames that the recogniser missed, and mends the parse where it took one for a common word."""

from bisect import bisect_right
from collections.abc import Container, Iterable

from msgspec.structs import replace

from agents.parsed import Parsed
from agents.text.name_spans import TYPES, bare
from agents.text.name_words import SUFFIXES
from agents.text.positions import positions

_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj", "poss")
_FINITE = ("VBD", "VBN", "VBZ", "MD")  # the tagger often takes a past tense for a participle


def unrecognised(parsed: Parsed, surnames: Container[str], named: Iterable[tuple[int, int]]) -> list[int]:
    """The tokens that spell one of the surnames, outside the given names and the recogniser's."""
    ends = {end - 1: range(start, end) for start, end in named}
    if not (found := [i for i in positions(parsed.words, surnames) if i not in ends]):
        return []
    recognised = (range(span.start, span.end) for span in parsed.entities if span.label in TYPES)
    taken = set[int]().union(*ends.values(), *recognised)
    return [i for i in found if i not in taken and bare(parsed.words[i]) not in SUFFIXES]


def stands_alone(parsed: Parsed, token: int) -> bool:
    """Whether a word is used as a whole name is: "Price said", but not "Price rises hurt" or "the Herald"."""
    words, before = parsed.words, token - 1
    if len(words[token]) < 2 or not words[token][0].isupper() or words[token + 1 : token + 2] == ["-"]:
        return False
    if token and words[before][-1].isalnum():
        is_modified = parsed.heads[before] == token or parsed.lemmas[before] == "the"
        return not is_modified and (parsed.deps[token] in _ARGUMENTS or _ends_clause(parsed, token))
    if token and words[before] == "-":
        return False
    # It may owe its capital to its place, so the rest of the document and its verb must agree.
    if parsed.deps[token] in _ARGUMENTS:
        is_plural = words[token + 1 : token + 2] in (["are"], ["were"], ["have"])  # "Banks are closed"
        agrees = not is_plural and parsed.tags[parsed.heads[token]] != "VBP"
    else:
        agrees = _verb_after(parsed, token) is not None
    return agrees and f" {words[token].lower()} " not in parsed.text


def mended(parsed: Parsed, names: Iterable[int]) -> Parsed:
    """The parse with these names of one word as proper nouns, and as the subjects of verbs that lack one."""
    pos, heads, deps = parsed.pos.copy(), parsed.heads.copy(), parsed.deps.copy()
    for token in names:
        pos[token] = "PROPN"
        if deps[token] not in _ARGUMENTS and (verb := _verb_after(parsed, token)) is not None:
            if (noun := heads[verb]) != verb:  # "Sharp backed Okafor" was read as one noun phrase
                heads[verb], deps[verb], heads[noun], deps[noun] = verb, "ROOT", verb, "dobj"
            heads[token], deps[token] = verb, "nsubj"
    return replace(parsed, pos=pos, heads=heads, deps=deps)


def _ends_clause(parsed: Parsed, token: int) -> bool:
    return parsed.words[token + 1 : token + 2] in (["."], [","])


def _verb_after(parsed: Parsed, token: int) -> int | None:
    """The sentence's main verb, if it has no subject and only this word and an adverb come before it."""
    heads, deps = parsed.heads, parsed.deps
    verb = token + 1 + (parsed.pos[token + 1 : token + 2] == ["ADV"])
    if verb >= len(heads) or parsed.tags[verb] not in _FINITE:
        return None
    sentence = parsed.sentences[bisect_right(parsed.sentences, token, key=lambda span: span.start) - 1]
    if token != sentence.start or verb >= sentence.end:
        return None
    if deps[verb] == "amod" and heads[verb] > verb and deps[heads[verb]] == "ROOT":
        return verb if parsed.pos[heads[verb]] in ("NOUN", "PROPN") else None
    subjects = (i for i in range(token, sentence.end) if heads[i] == verb and deps[i].startswith("nsubj"))
    return verb if deps[verb] == "ROOT" and next(subjects, None) is None else None
