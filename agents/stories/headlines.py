"""A story's title and subject, taken from its most central documents."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from agents.core.languages import language_for_reader
from agents.core.settings import CommonConfig
from agents.core.stories import DocumentRow, Headline, Story
from agents.stories.clusters import MAX_LANGUAGES
from agents.stories.corpus import Frequencies
from agents.stories.profile import BODY, LEAD, Profile, headline_terms, without
from agents.stories.records import features_of
from agents.text.vectors import term_ids

KEPT, KEPT_OF_OTHERS = 6, 2  # in the language of the title, and in each other language
MAX_CHARACTERS, MAX_TERMS = 200, 30
INCUMBENT = 1.05  # so that the title does not change with every article
UNTITLED = 0.5
OUTDATED = 0.5  # a later headline gives other figures, as when a toll rises


def headline_of(row: DocumentRow) -> Headline:
    document, features = row.document, features_of(row.document)
    text, terms = document.title.text if document.title else "", headline_terms(document)
    if not text:
        content = without(document.sentences, row.boilerplate)
        opening = (
            content
            if document.kind == "tweet"
            else [s for s in content if len(s.terms) > 2][:1] or content[:1]
        )
        text, terms = " ".join(s.text for s in opening), [term for s in opening for term in s.terms]
    text = " ".join(text.split())
    return Headline(
        document=document.ref,
        text=text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1].rsplit(" ", 1)[0] + "…",
        titled=document.title is not None,
        time=document.time if document.dated else 0,
        figures=features.title_figures,
        terms=term_ids(dict.fromkeys(terms[:MAX_TERMS]), document.lang).tolist(),
        names=features.names,
        subject=document.subject or features.subject,
        tweet=document.tweet_ids,
        lang=document.lang,
    )


def retitle(
    story: Story,
    offered: Sequence[Headline],
    profiles: Mapping[str, Profile],
    frequencies: Frequencies,
    config: CommonConfig,
) -> None:
    """Keep each language's most central headlines, of the story's and those offered. Choose its subject."""
    by_language: dict[str, list[Headline]] = {}
    for headline in {headline.document: headline for headline in (*story.headlines, *offered)}.values():
        headline.lang = headline.lang or next(iter(profiles), "")
        by_language.setdefault(headline.lang, []).append(headline)
    for lang, headlines in by_language.items():
        if lang in profiles and len(headlines) > 1:
            centrality = _centrality(headlines, profiles[lang], frequencies)
            centrality[0] *= INCUMBENT
            headlines[:] = [headlines[i] for i in sorted(range(len(headlines)), key=lambda i: -centrality[i])]
    story.headlines = by_language.pop(language_for_reader(by_language, config), [])[:KEPT]
    for headlines in list(by_language.values())[: MAX_LANGUAGES - 1]:
        story.headlines += headlines[:KEPT_OF_OTHERS]
    # Deep information is gathered by subject, so the subject stays until it is well outvoted.
    votes = [h.subject for h in story.headlines if h.subject and h.lang == story.headlines[0].lang]
    leader, held = max(votes, key=votes.count, default=None), votes.count(story.subject or "")
    if not held or votes.count(leader or "") > held + 1:
        story.subject = leader


def _centrality(headlines: Sequence[Headline], profile: Profile, frequencies: Frequencies) -> list[float]:
    """Each headline's cosine with the story, up to a common factor."""
    terms = np.fromiter(chain.from_iterable(headline.terms for headline in headlines), np.int64)
    owner = np.arange(len(headlines)).repeat([len(headline.terms) for headline in headlines])
    shared, places = profile.find(terms)
    idf = frequencies.idf(terms, profile.lang)
    weights = (profile.weights[BODY] + profile.weights[LEAD])[places] * idf[shared]
    products = np.bincount(owner[shared], weights, len(headlines))
    cosines = products / np.sqrt(np.bincount(owner, idf, len(headlines)) + 1e-9)
    latest = max(headlines, key=lambda headline: (bool(headline.figures), headline.time))
    return [
        cosine * (1 if headline.titled else UNTITLED) * (OUTDATED if _outdates(latest, headline) else 1)
        for cosine, headline in zip(cosines.tolist(), headlines, strict=True)
    ]


def _outdates(later: Headline, headline: Headline) -> bool:
    return later.time > headline.time and not set(later.figures).issuperset(headline.figures)
