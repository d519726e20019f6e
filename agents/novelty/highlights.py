"""Chooses the few words of a quoted sentence that carry its news."""

import re
from functools import cache

import orjson

from agents.novelty import english
from agents.novelty.claims import key_maker, keys_of
from agents.novelty.scoring import ScoredSentence
from agents.text.dates import TIMES
from agents.text.figures import Figure
from agents.text.negation import NEGATIONS
from agents.text.words import COMMON_WORDS, UNSPACED, WORD

Spans = list[tuple[int, int]]
RAREST = 3  # plain words highlighted in a sentence, at most
COMMONPLACE = 10  # a word in this many of a thousand articles tells nothing by being new
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)")
_TIME_OF_DAY = re.compile(r"\b\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b", re.IGNORECASE)


def highlights(scored: ScoredSentence, lang: str) -> Spans:
    """The spans of a turning point, a denial, new figures and names, and the rarest new words."""
    claim, comparison = scored.claim, scored.comparison
    text, words = claim.sentence.text, _words(scored, lang)
    forms = [form for form, turn in english.TURN_FORMS.items() if turn in comparison.new_turns]
    telling = set(keys_of(forms, lang))
    spans = [_with_percent(text, figure) for figure in comparison.new_figures]
    if comparison.change == "denial":
        telling.update(claim.denied)
        spans += [word.span() for word in WORD.finditer(text) if word[0].lower() in NEGATIONS]
    spans += [span for key in telling for span in words.get(key, ())]
    for name in claim.sentence.entities:
        if (at := text.find(name)) >= 0 and set(keys_of(WORD.findall(name), lang)) & set(comparison.new):
            spans.append((at, at + len(name)))

    def is_plain(key: str) -> bool:
        return key in words and not any(start <= words[key][0][0] < end for start, end in spans)

    # Without a word list, the longer word is taken for the rarer.
    usual = _per_mille(lang)
    new = sorted(filter(is_plain, comparison.new), key=lambda key: (usual.get(key, 0), -len(key)))
    chosen = [key for key in new if usual.get(key, 0) < COMMONPLACE]
    return _joined(text, spans + [words[key][0] for key in chosen[:RAREST]])


def _with_percent(text: str, figure: Figure) -> tuple[int, int]:
    percent = _PERCENT.match(text, figure.end)
    return figure.start, percent.end() if percent else figure.end


def _words(scored: ScoredSentence, lang: str) -> dict[str, Spans]:
    """The spans of each key in the sentence. Times and weekdays are left out."""
    sentence, key = scored.claim.sentence, key_maker(lang)
    text = _TIME_OF_DAY.sub(lambda time: " " * len(time[0]), sentence.text)
    if UNSPACED.search(text):
        found = [(term, (at, at + len(term))) for term in sentence.terms if (at := text.find(term)) >= 0]
    else:
        found = [(word[0].lower(), word.span()) for word in WORD.finditer(text)]
    words: dict[str, Spans] = {}
    for word, span in found:
        if lang != "en" or word not in TIMES:
            words.setdefault(key(word), []).append(span)
    return words


@cache
def _per_mille(lang: str) -> dict[str, int]:
    """How many of a thousand ordinary articles have each key's commonest word."""
    words: dict[str, int] = orjson.loads(COMMON_WORDS.read_bytes()).get(lang, {})
    return {key_maker(lang)(word): words[word] for word in sorted(words, key=words.__getitem__)}


def _joined(text: str, spans: Spans) -> Spans:
    """Merges neighbouring spans."""
    joined: Spans = []
    for start, end in sorted(spans):
        if joined and text[joined[-1][1] : start] in ("", " ", "-"):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
