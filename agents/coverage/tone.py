"""How a document treats a subject: its tone towards it, and the sentences for and against it."""

import re
from collections.abc import Callable
from math import ceil, copysign
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from agents.core.documents import Document, Sentence
from agents.core.watches import TITLE, Mention, WatchMatch
from agents.coverage.analysis import OPENING
from agents.coverage.tables import Match, Quote
from agents.parsed import Parsed, Span
from agents.text.attitude_model import attitude_model
from agents.text.clauses import Clause, clause
from agents.text.dates import WEEKDAYS

MENTIONS_READ = 6  # for one watch; each costs about 0.4 ms
BUDGET = 48  # for one document, which the subjects of a partition's watches share
MAX_QUOTE_CHARACTERS = 400
REACH = 300  # characters on each side of a mention, which hold more words than a clause does
CLEAR_ATTITUDE = 0.7  # for both models
# A sentence that is nobody's attitude has one model's word alone, and that model reads only so many words.
CLEAR_TONE, MAX_QUOTE_WORDS = 0.9, 32
_TOKEN = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|(?:[A-Z]\.){2,}|\w+|\S")
_SETTING = re.compile(r"\b(?:on|in|at|via|from|through|took to) $", re.IGNORECASE)
_AIMED_AT = re.compile(
    r"\b(?:(?:attack|assault|war|blame|pressure|sanction|ban|crackdown)(?:s|ed)? on"
    r"|(?:out|aim|back|shots?|anger|angry) at|(?:faith|confidence|trust) in) $",
    re.IGNORECASE,
)
_INNER_CAPITAL = re.compile(r" [A-Z][a-z]")
_NOT_NAMES = WEEKDAYS | {"i"}


class ToneReader:
    """Reads one document. Watches that mean the same words share the model's answer."""

    def __init__(self, document: Document, cache: Path) -> None:
        self._document, self._cache = document, cache
        self._scores: dict[Mention, float] = {}

    def matches(self, watches: list[WatchMatch]) -> dict[str, Match]:
        """If there are more subjects than the budget allows, the least prominent are not judged."""
        ranked = sorted(watches, key=lambda watch: -watch.prominence)
        subjects = list(dict.fromkeys(tuple(watch.mentions) for watch in ranked if watch.mentions))[:BUDGET]
        each = min(MENTIONS_READ, BUDGET // max(len(subjects), 1))
        judged = {subject: self._match(list(subject), each) for subject in subjects}
        return {w.id: replace(judged.get(tuple(w.mentions)) or Match(True), about=w.about) for w in watches}

    def _match(self, mentions: list[Mention], most: int) -> Match:
        if self._document.lang != "en" or not mentions:
            return Match(True)
        judged = [
            mention for mention in mentions if not (self._is_setting(mention) or self._straddles(mention))
        ]
        names = self._names(mentions)
        first = _first_in_each_sentence(judged)
        sample = _sample(_first_in_each_sentence([mention for mention in judged if mention in names]), most)
        is_subject = self._subject_test(mentions)
        held = [
            (mention, attitude.holder, attitude.score)
            for mention in first
            for attitude in self._sentence(mention.sentence).attitudes
            if is_subject(attitude.target) and not is_subject(attitude.holder)
        ]
        held = sorted(held, key=lambda each: -abs(each[2]))[:most]
        self._read([*sample, *(mention for mention, _, _ in held)])
        # Two models must agree on an attitude: the graph's, and that of the tone.
        quotes = [
            self._quote(mention, (score + self._scores[mention]) / 2, holder)
            for mention, holder, score in held
            if min(abs(score), self._scores[mention] * copysign(1, score)) >= CLEAR_ATTITUDE
        ]
        clearest = dict.fromkeys(
            choose(sample, key=self._scores.__getitem__) for choose in (max, min) if sample
        )
        for mention in clearest:
            sentence, score = self._sentence(mention.sentence), self._scores[mention]
            # The tone of "Ruiz attacked the plan" is negative, but it is not against Ruiz.
            speaks = any(is_subject(attitude.holder) for attitude in sentence.attitudes)
            if abs(score) >= CLEAR_TONE and len(sentence.text.split()) <= MAX_QUOTE_WORDS and not speaks:
                seen = any(map(is_subject, (*sentence.entities, *(a.target for a in sentence.attitudes))))
                quotes.append(self._quote(mention, score, None if seen else self._holder(mention, score)))
        scores = [self._scores[mention] for mention in sample] or [quote.score for quote in quotes]
        tone = round(fmean(scores), 3) if scores else 0.0 if names else None
        return Match(True, tone, [quote for quote in quotes if len(quote.text) <= MAX_QUOTE_CHARACTERS])

    def opening(self, name: str) -> Match:
        """Towards a name, where the headline or the opening first has it or its last word."""
        pattern = re.compile(rf"\b(?:{re.escape(name)}|{re.escape(name.rpartition(' ')[2] or name)})\b")
        numbers = [TITLE] * bool(self._document.title) + list(range(len(self._document.sentences)))[:OPENING]
        found = ((number, pattern.search(self._sentence(number).text)) for number in numbers)
        return self._match([Mention(number, *place.span()) for number, place in found if place][:2], 2)

    def _names(self, mentions: list[Mention]) -> set[Mention]:
        """Those that are not common nouns. The model would take "inflation rose" for praise of inflation."""
        texts = (sentence.text for sentence in self._document.sentences)
        if self._document.kind == "tweet" and not any(map(_INNER_CAPITAL.search, texts)):
            return set(mentions)  # its writer may not capitalise names
        written = {m: self._written(m) for m in mentions}
        common = {
            text
            for m, text in written.items()
            if text.islower() and not self._sentence(m.sentence).text.endswith(("@", "#"), 0, m.start)
        }
        # A common noun also has a capital in a headline, and at the start of a sentence.
        return {
            m
            for m, text in written.items()
            if (text.lower() if m.start == 0 or m.sentence == TITLE else text) not in common
        }

    def _is_setting(self, mention: Mention) -> bool:
        """In "she paid tribute on Chirp" or "a crash in Kessock", the tone is not towards the name."""
        before = self._sentence(mention.sentence).text[max(mention.start - 40, 0) : mention.start]
        return bool(_SETTING.search(before)) and not _AIMED_AT.search(before)

    def _straddles(self, mention: Mention) -> bool:
        """In "Port Selwick ferry strike", the words "Selwick ferry" do not name Selwick Ferries."""
        sentence = self._sentence(mention.sentence)
        before = ((sentence.text.rfind(name, 0, mention.end - 1), name) for name in sentence.entities)
        return any(0 <= start < mention.start < start + len(name) for start, name in before)

    def _subject_test(self, mentions: list[Mention]) -> Callable[[str], bool]:
        """Tells whether a name or a phrase in one of the document's attitudes stands for the subject."""
        names = {_spaced(self._written(mention)) for mention in mentions}
        return lambda name: any(own in _spaced(name) or _spaced(name) in own for own in names)

    def _holder(self, mention: Mention, tone: float) -> str | None:
        """The graph has no attitudes to a subject that was not recognised as a name, so ask the model."""
        sentence = self._sentence(mention.sentence)
        name = next(iter(sentence.entities), "")
        if not name or (start := sentence.text.find(name, 0, mention.start)) < 0:
            return None
        pair = self._clause(mention, Mention(mention.sentence, start, start + len(name)))
        score = float(attitude_model(self._cache).scores([pair])[0, 0])
        return name if score * copysign(1, tone) >= CLEAR_TONE else None

    def _read(self, mentions: list[Mention]) -> None:
        if new := [mention for mention in dict.fromkeys(mentions) if mention not in self._scores]:
            scores = attitude_model(self._cache).scores([self._clause(mention) for mention in new])
            self._scores |= zip(new, scores[:, 0].tolist(), strict=True)

    def _clause(self, mention: Mention, holder: Mention | None = None) -> Clause:
        """With no parse here, the clause is the words nearest to the mention, and capitals mark names."""
        sentence = self._sentence(mention.sentence)
        tokens = list(
            _TOKEN.finditer(sentence.text, max((holder or mention).start - REACH, 0), mention.end + REACH)
        )
        words = [token[0] for token in tokens]
        capitals = [i for i, word in enumerate(words) if word[0].isupper() and word.lower() not in _NOT_NAMES]
        headline = mention.sentence == TITLE and 2 * len(capitals) > len(words)
        named_in = self._document.sentences if headline else [sentence]
        known = {word for each in named_in for name in each.entities for word in name.split()}
        names = {
            i for i in capitals if words[i] in known or (not headline and i and words[i - 1][-1].isalnum())
        }
        target = _span(tokens, mention)
        end = target.end
        while end - 1 in names and end in names:  # a watch on "Orrin" means all of "Orrin Ferries"
            end += 1
        blank = [""] * len(words)
        parsed = Parsed(text="", lang="en", words=words, pos=blank, deps=blank, heads=[-1] * len(words))
        return clause(
            parsed,
            Span(0, len(words)),
            _span(tokens, holder) if holder else None,
            Span(target.start, end),
            names,
        )

    def _quote(self, mention: Mention, score: float, holder: str | None = None) -> Quote:
        return Quote(
            self._sentence(mention.sentence).text, (mention.start, mention.end), round(score, 3), holder
        )

    def _written(self, mention: Mention) -> str:
        return self._sentence(mention.sentence).text[mention.start : mention.end]

    def _sentence(self, number: int) -> Sentence:
        title = self._document.title
        return title if number == TITLE and title else self._document.sentences[number]


def _span(tokens: list[re.Match[str]], mention: Mention) -> Span:
    inside = [
        i for i, token in enumerate(tokens) if token.end() > mention.start and token.start() < mention.end
    ]
    return Span(inside[0], inside[-1] + 1)


def _first_in_each_sentence(mentions: list[Mention]) -> list[Mention]:
    return sorted({mention.sentence: mention for mention in reversed(mentions)}.values())


def _sample(mentions: list[Mention], size: int) -> list[Mention]:
    """Half from the start, which sets a reader's impression, and half spread evenly over the rest."""
    start, rest = mentions[: ceil(size / 2)], mentions[ceil(size / 2) :]
    return [*start, *rest[:: ceil(len(rest) / max(size // 2, 1)) or 1]][:size]


def _spaced(name: str) -> str:
    """So that one name is in another only as whole words."""
    return " " + " ".join(re.findall(r"\w+", name.casefold())) + " "
