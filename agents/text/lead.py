"""Finds the sentence of an English article that says what happened, and the day on which it did."""

import re
from functools import cached_property

from agents.core.identity import DAY
from agents.core.inputs import ParsedPost
from agents.parsed import Span
from agents.text.dates import days_in
from agents.text.speech import QUOTATION_MARKS, REPORTING
from agents.text.statements import ENDED, FINITE, is_caption, refers_back

OPENING = 8  # sentences
MAX_DAYS_BACK = 5  # six days back is as likely to be tomorrow, in a time zone ahead of UTC
MAX_CHARACTERS = 400  # of the text that is encoded, which bounds the cost
_ASKING = frozenset("why how what who when where here is are can will does do should".split())
_PERSONAL = frozenset("i we you our your my".split())
_DATELINE = re.compile(
    r"[A-Z][A-Z. ]{3,}(?:, [A-Za-z. ]+)?(?: \([A-Za-z ]+\))? ?[-–—]|[A-Za-z, ]*\([A-Z][A-Za-z]+\)"
)
_PHOTO = re.compile(r"(?:FILE )?(?:PHOTO|IMAGE|FILE) ?[:-]", re.IGNORECASE)
MAX_SHARED = 4  # more of the headline's words than this make a sentence no likelier to be the lead


class Opening:
    """The headline and the first sentences. With no title, the first sentence stands for the headline."""

    def __init__(self, parsed: ParsedPost) -> None:
        self.body, self.today = parsed.body, parsed.post.time // DAY
        self.spans = self.body.sentences[:OPENING]
        self.titled = bool(parsed.title and parsed.title.words)
        self.head = parsed.title if parsed.title and self.titled else self.body
        self.head_span = Span(0, len(self.head.words)) if self.titled else self.spans[0]
        self.head_terms = set(self.head.terms(self.head_span))
        self.head_words = [word.lower() for word in self.head.words[: self.head_span.end]]
        self.headline = self.head.quote(self.head_span)
        self.asks = self.head_words[0] in _ASKING and self.head.words[0] != "WHO"
        self.personal = not _PERSONAL.isdisjoint(self.head_words)
        self.ages = [  # for each sentence, how many days ago each day that it names was
            [self.today - day for day, _ in days_in(self.body, span, self.today)] for span in self.spans
        ]

    @cached_property
    def lead(self) -> int:
        """An early, whole statement that shares the headline's words, and if possible has a recent day."""
        return max(self.statements, key=self._merit, default=0)

    @cached_property
    def statements(self) -> list[int]:
        labels = ["", *map(self.body.quote, self.spans)]  # a caption may follow "FILE PHOTO:"
        return [
            i
            for i, span in enumerate(self.spans)
            if self._is_statement(span) and not _PHOTO.fullmatch(labels[i])
        ]

    @property
    def verbs(self) -> list[str]:
        """What is done in the headline and the lead, apart from saying."""
        parts = (self.head, self.head_span), (self.body, self.spans[self.lead])
        tokens = ((text, at) for text, span in parts for at in range(span.start, span.end))
        found = {text.lemmas[at] for text, at in tokens if text.pos[at] == "VERB" and not text.stop[at]}
        return sorted(found - REPORTING)

    @property
    def gist(self) -> str:
        """The text whose vector stands for the article."""
        lead = self.body.quote(self.spans[self.lead])
        return (lead if lead == self.headline else f"{self.headline}. {lead}")[:MAX_CHARACTERS]

    @property
    def day(self) -> int | None:
        """The lead's day. Other sentences give background, so only their "today" or "yesterday" counts."""
        own = [age for age in self.ages[self.lead] if 0 <= age <= MAX_DAYS_BACK]
        ages = own or [age for ages in self.ages[:3] for age in ages if age in (0, 1)]
        return self.today - ages[0] if ages else None

    @property
    def headline_tells(self) -> bool:
        """It does not if it is a question, a teaser, or a verbless label over a lead with recent news."""
        if not self.titled or not self.statements:
            return self.titled
        if self.asks or self.head_words[-1] == "?" or len(self.head_terms) < 3:
            return False
        has_verb = not {"VERB", "AUX"}.isdisjoint(self.head.pos)
        return has_verb or self.shared(self.spans[self.lead]) >= 2 or not self.is_recent(self.lead)

    def shared(self, span: Span) -> int:
        return len(self.head_terms.intersection(self.body.terms(span)))

    def is_recent(self, index: int) -> bool:
        return any(age in (0, 1) for age in self.ages[index])

    def _merit(self, index: int) -> float:
        span = self.spans[index]
        shared = 1.5 * min(self.shared(span), MAX_SHARED) if self.titled else min(self.shared(span), 2)
        dateline = bool(_DATELINE.match(self.body.quote(span)))
        needs_context = refers_back(self.body, span)
        return shared + self.is_recent(index) + dateline - 2 * needs_context - self.statements.index(index)

    def _is_statement(self, span: Span) -> bool:
        """Not a caption, a question, part of a quotation, a run-on list or the headline over again."""
        text = self.body.quote(span)
        return (
            6 <= span.end - span.start <= 80
            and not FINITE.isdisjoint(self.body.tags[span.start : span.end])
            and bool(ENDED.search(text[-5:]))
            and "?" not in text[-3:]
            and not is_caption(self.body, span, text)
            and not (text[0] in QUOTATION_MARKS or text[0].islower())
            and sum(map(text.count, QUOTATION_MARKS)) % 2 == 0
        )


def shared_opening(parsed: ParsedPost) -> Opening:
    """The post's `Opening`, which is worked out once for all the analyses."""
    kept: dict[str, Opening] = vars(parsed)
    if "opening" not in kept:
        kept["opening"] = Opening(parsed)
    return kept["opening"]
