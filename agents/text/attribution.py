"""Finds whom an English sentence cites. It needs no parse, so it also works on stored sentences."""

import re

from agents.text.speech import QUOTATION_PATTERN
from agents.text.stems import stemmer
from agents.text.words import word_set, words_in

MAX_WORDS = 9  # of a speaker's name
_VERB = re.compile(
    r"\b(?:according to|said|says?|told|reported(?! (?:by|dead|missing|killed|injured))|claimed(?! \S+ lives)"
    r"|alleged(?= that| on|[.,])|alleges|accused(?! of)|accuses|testified|insisted|admitted|acknowledged"
    r"|confirmed(?! dead)|estimated(?! \d)|announced|argued|tweeted|wrote|put the)\b"
)
_BREAK = re.compile(
    r"[,;:.()—–](?<![A-Z]\.)(?<![A-Z][a-z]\.)(?<![A-Z][a-z]{2}\.)(?<!Sens\.)(?<!Reps\.)|\s-+\s|\b(?:[Bb]ut|[Ww]hile|after|when|as)\b"
)
_TAIL = re.compile(
    r"\s+(?:has|have|had|also|now|later|earlier|\w+ly|who|and|that|on|in|at|during|last|this|\w+day)\b.*"
)
_OPENING = re.compile(r"^\W*(?:(?:but|and|yet|however|meanwhile)\b\W*)?", re.IGNORECASE)
_NOBODY = word_set("he she it they i we you who which that this is are was were be been")
_GENERAL = word_set("the a an of for s mr mrs ms dr official spokesman spokeswoman spokesperson local senior")


def speaker_in(sentence: str) -> str | None:
    """The speaker in "police said …", "…, said the mayor" or "according to the union", as it is written."""
    text = QUOTATION_PATTERN.sub(";", sentence)
    for verb in _VERB.finditer(text):
        before, after = _BREAK.split(text[: verb.start()]), _BREAK.split(text[verb.end() :])
        if verb[0] == "according to" or (not before[-1].strip() and len(before) < 3):
            name = after[0]
        elif before[-1].strip():
            name = before[-1]
        else:  # "Ana Ruiz, the mayor, said" or "…, she cried, said Ana Ruiz"
            name = after[0] if after[0].lstrip()[:1].isupper() and len(after[0].split()) < 5 else before[-3]
        name = _TAIL.sub("", _OPENING.sub("", name)).strip()
        if before[-1].endswith(" and "):  # "X described it as rude and said"
            continue
        words = name.lower().split()
        if 0 < len(words) <= MAX_WORDS and _NOBODY.isdisjoint(words) and not any(map(str.isdigit, name)):
            return name
    return None


def same_speaker(a: str, b: str) -> bool:
    """Whether the names mean one speaker, as "Mayor Helena Voss" and "Voss" do."""
    shorter, longer = sorted(map(_telling_words, (a, b)), key=len)
    return shorter <= longer and bool(shorter or not longer)


def different_speakers(a: str, b: str) -> bool:
    """Whether they cannot mean one. "Officials" may be anyone, so it neither matches a name nor differs."""
    return all(map(_telling_words, (a, b))) and not same_speaker(a, b)


def _telling_words(name: str) -> set[str]:
    stem = stemmer("en")
    return set(map(stem, words_in(name))) - set(map(stem, _GENERAL))
