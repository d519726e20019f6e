"""Articles that were stored before there were developments get theirs."""

import re

from agents.core.stories import DOCUMENTS, STORIES
from agents.developments.analysis import DEVELOPMENTS
from agents.developments.tables import PROFILES
from agents.stories.tables import PROFILES as STORY_PROFILES
from tests.agents.stories.test_catch_up import Service
from tests.agents.test_across_languages import ENGLISH, RUSSIAN
from tests.service.test_developments_topic import NEWS
from tests.support import plain, sample


def test_they_get_the_developments_that_they_would_have_had():
    articles = sorted((r for r in sample() if r["kind"] == "article"), key=lambda r: r["published_at"])
    upgraded = Service(articles, DEVELOPMENTS)
    for key, (write, stored) in (rows := upgraded.engine.store._tables[DOCUMENTS.name, 0]).items():
        row = DOCUMENTS.decode(stored)
        row.document.vector = b""  # release 0.1.0 stored none
        rows[key] = write, DOCUMENTS.encode(row)
    upgraded.start_worker().finish()
    fresh = Service([], DEVELOPMENTS).send(*articles)

    def found(service):
        # A catch-up has today's term weights, so a borderline column may join another development.
        fields = "id", "title", "text", "documents", "voices"
        return sorted([row[name] for name in fields] for row in plain(service.client.developments()))

    assert found(upgraded) == found(fresh) != []
    vectors = [{key: row.profile.vector for key, row in s.view.rows(PROFILES)} for s in (upgraded, fresh)]
    assert vectors[0] == vectors[1] != {}
    assert [alert for alert in upgraded.alerts() if alert["development"]] == []


def test_live_news_alerts_and_a_retelling_does_not_though_both_come_before_the_catch_up():
    flood, retelling, fire, _ = NEWS
    service = Service([flood], DEVELOPMENTS).send(retelling, fire).finish()
    assert [alert["title"] for alert in service.alerts() if alert["development"]] == [fire["title"]]
    assert sorted(len(each.documents) for each in service.client.developments()) == [1, 2]


def test_a_stored_story_takes_a_report_in_another_language():
    upgraded = Service([ENGLISH], DEVELOPMENTS)
    tables = upgraded.engine.store._tables
    for table in (DOCUMENTS, STORY_PROFILES, STORIES):  # release 0.1.0 stored no vectors or languages
        for key, (write, stored) in (rows := tables[table.name, 0]).items():
            rows[key] = write, re.sub(rb',"vector":"[^"]*"(?=,"readings|})|,"lang":"en"(?=})', b"", stored)
    assert not any(row.vector for _, row in upgraded.view.rows(STORY_PROFILES))
    upgraded.start_worker().finish().send(RUSSIAN)
    [story] = upgraded.client.stories()
    assert (story.languages, len(upgraded.client.developments())) == (["en", "ru"], 1)
