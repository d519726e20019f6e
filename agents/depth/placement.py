"""Where the rows of depth go when the partitions are raised: to the partition of their subject, or to all."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain

from agents.core.identity import subject_key
from agents.core.placement import everywhere
from agents.core.stories import DOCUMENTS, STORIES
from agents.depth import tables
from agents.depth.tables import topic_and_document, topic_of
from stream.placement import Keys, Placement
from stream.view import View


def placements(view: View) -> list[Placement]:
    # A topic is a hash, so its subject is found in the rows that name it.
    subjects = {topic: subject.name for topic, subject in view.rows(tables.SUBJECTS)}
    by_language = defaultdict(list)
    for topic, page in chain(view.rows(tables.PAGES), view.rows(tables.FETCHED)):
        subjects[topic] = page.subject
        by_language[page.lang].append(subject_key(page.subject))
    languages = Placement(tables.LANGUAGES, lambda lang, _: by_language[lang])
    if by_language.keys() - view.keys(tables.LANGUAGES):
        # Release 0.1.0 did not list them. An agent lists them all once it finds none, so none is kept.
        languages = replace(languages, share=lambda parts, owns: None)
    subjects |= {
        finding.topic: finding.subject
        for _, finding in view.rows(tables.FINDINGS)
        if topic_of(finding.subject, finding.lang) == finding.topic
    }

    def of_topic(topic: str, _: object = None) -> Keys:
        return subject_key(subjects[topic]) if topic in subjects else []

    @cache
    def subject_of_story(story: str) -> str | None:
        return row.subject if (row := view.get(STORIES, story)) else None

    def of_tweet(key: str, _: object) -> Keys:
        """`SUBJECTS` keeps only the latest, so an older subject is taken from the tweet or its story."""
        topic, ref = topic_and_document(key)
        if topic not in subjects and (row := view.get(DOCUMENTS, ref.key)):
            subject = row.document.subject or subject_of_story(row.story) or ""
            if topic_of(subject, row.document.lang) == topic:
                subjects[topic] = subject
        return of_topic(topic)

    return [
        *(
            Placement(table, of_topic)
            for table in (tables.PAGES, tables.FETCHED, tables.ARRIVALS, tables.SUBJECTS)
        ),
        *(Placement(table, of_tweet) for table in (tables.TWEETS, tables.WINDOWS)),
        Placement(tables.FINDINGS, lambda _, finding: of_topic(finding.topic)),
        languages,
        *everywhere(tables.SHARED, tables.WITHDRAWN, tables.ARTICLES),
    ]
