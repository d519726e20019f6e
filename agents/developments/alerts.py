"""Writes the alert for a report. The alerts agent decides who has yet to hear of its development."""

from collections.abc import Sequence
from typing import NamedTuple

from agents.core.alerts import Alert, Audience, Evidence
from agents.core.documents import OPINION_FROM, Document, Sentence
from agents.core.events import DocumentAdded
from agents.core.identity import iso_time, stable_id
from agents.developments.records import FEATURES
from agents.developments.tables import Article, DevelopmentRow
from agents.text.negation import negated_tokens
from agents.text.stems import stemmer
from agents.text.tokens import tokenize
from agents.text.turns import ENDINGS

MIN_RISE = 1.25  # a toll must grow this many times over, so that one which creeps up does not alert each time
MAX_EVIDENCE = 3


class NewFact(NamedTuple):
    reason: str
    sentence: Sentence
    highlights: list[tuple[int, int]]


def new_fact(document: Document, earlier: Sequence[Article]) -> NewFact | None:
    """What a report changes in the earlier reports of its development, if that is worth another alert."""
    features = FEATURES.required(document)
    if not earlier or document.time < max(report.time for report in earlier):
        return None
    for toll in features.tolls:
        known = [report.tolls[toll.unit] for report in earlier if toll.unit in report.tolls]
        if known and toll.value >= MIN_RISE * max(known):
            sentence = document.with_title[0] if toll.sentence is None else document.sentences[toll.sentence]
            return NewFact(f"{toll.unit}: {max(known):,.0f} → {toll.value:,.0f}", sentence, [toll.span])
    # The end of a strike is told in the words of its start, so on the same day it joins that development.
    if features.ended and all(ENDINGS.isdisjoint(report.verbs) for report in earlier):
        return NewFact("ended", document.sentences[features.lead], features.highlights)
    verb = features.denied
    if not verb or verb not in earlier[0].verbs or any(report.denied for report in earlier):
        return None
    # It is no news if the first report had the verb negated too, or if this one's own headline affirms it.
    before = [negated for text in (earlier[0].title, earlier[0].lead) for negated in _uses(verb, text or "")]
    headline = _uses(verb, document.title.text if document.title else "")
    if any(before) or not all(headline):
        return None
    return NewFact("denial", document.sentences[features.lead], features.highlights)


def _uses(verb: str, text: str) -> list[bool]:
    """For each time that an English text has the verb, whether a negation or a denial precedes it."""
    stem, tokens = stemmer("en"), tokenize(text, "en")
    negated = negated_tokens(["not" if stem(token) == stem("deny") else token for token in tokens], "en")
    return [flag for token, flag in zip(tokens, negated, strict=True) if stem(token) == stem(verb)]


def already_know(row: DevelopmentRow) -> Audience:
    """The subscribers to whom a development is old news, since a backfill had it."""
    quiet = [report for report in row.reports if report.quiet and report.can_found]
    watches = {watch for report in quiet for watch in report.watches}
    watches.update(watch for report in row.reports for watch in report.late_watches)
    return Audience(bool(quiet), sorted({report.story for report in quiet}), sorted(watches))


def alert_for(event: DocumentAdded, article: Article, row: DevelopmentRow, fact: NewFact | None) -> Alert:
    document, story, features = event.document, event.story, FEATURES.required(event.document)
    lead = document.sentences[features.lead]
    quoted = {lead.text: (lead, features.highlights)}
    if fact:
        quoted[fact.sentence.text] = fact.sentence, fact.highlights
    for watch in event.watches:  # its subscribers should see why they get the alert
        if not watch.alerts:
            continue
        terms = set(watch.terms)
        best = max([lead, *(s for _, s in event.content())], key=lambda s: len(terms.intersection(s.terms)))
        if len(quoted) < MAX_EVIDENCE:
            quoted.setdefault(best.text, (best, []))
    alone = fact is not None or row.languages == [document.lang]
    only_in = document.lang if alone and len(story.languages) > 1 else None
    return Alert(
        id=stable_id(row.id, document.ref.key, fact and fact.reason, *row.watches),
        kind="novelty",
        at=iso_time(document.time),
        score=row.importance,
        title=article.title or article.lead,
        story=story.id,
        watch=next(iter(row.watches), None),
        watches=row.watches,
        development=row.id,
        source=document.ref.source,
        entities=list(dict.fromkeys(name for s in (document.title, lead) if s for name in s.entities)),
        evidence=[_evidence(document, *quotation) for quotation in quoted.values()],
        cites=list(dict.fromkeys(ref for ref in (story.title_from, document.ref) if ref)),
        detail={
            "headline": document.title and document.title.text,
            "story_title": story.title,
            "sources": row.voices,
            "stands_alone": row.voices == 1,
            "lang": document.lang,
            "only_in": only_in,
            "major": fact is not None,
            "change": fact and fact.reason,
        },
    )


def _evidence(document: Document, sentence: Sentence, highlights: list[tuple[int, int]]) -> Evidence:
    evidence = Evidence(text=sentence.text, document=document.ref, url=document.url, marks=highlights)
    if sentence.opinion is not None:
        evidence.style = "opinion" if sentence.opinion >= OPINION_FROM else "fact"
    return evidence
