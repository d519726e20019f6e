"""Runs the real agents in-process. All news in the tests is fictional."""

import json
import os
import time
from functools import cached_property
from unittest.mock import patch

from agents.alerts.tables import ALERTS
from agents.core.errors import NotFound
from agents.core.identity import iso_time
from agents.intake.fields import TOPICS
from agents.intake.rejections import REJECTED
from newsloom.client import Client
from newsloom.queries.documents import joined
from newsloom.sample import SAMPLE
from newsloom.settings import Settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

START = 1_714_550_400  # 2024-05-01T08:00:00Z


def at(hours):
    return iso_time(START + hours * 3600)


def article(id, text, *, source="Wire", hours=0, **fields):
    return {"id": id, "text": text, "source": source, "published_at": at(hours), "lang": "en", **fields}


def tweet(id, text, *, source="@someone", **fields):
    return article(id, text, source=source, kind="tweet", **fields)


def correction(action, **arguments):
    return {"kind": "correction", "action": action, **arguments}


def sample():
    return [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]


def inputs(records):
    return [Input(TOPICS[record.get("kind", "article")], encode(record)) for record in records]


def plain(value):
    return json.loads(encode(value))


class Results:
    """What a user would read from an engine, as plain JSON."""

    def __init__(self, engine):
        self.engine = engine

    @property
    def view(self):
        return self.engine.view

    @cached_property
    def client(self):
        return Client(getattr(self, "settings", None) or Settings(), engine=self.engine)

    @property
    def state(self):
        return self.client.state

    @property
    def documents(self):
        return {row["id"]: row for row in plain(list(joined(self.state)))}

    @property
    def stories(self):
        return {row["id"]: row for row in plain(self.client.stories())}

    def story(self, story_id):
        try:
            return plain(self.client.story(story_id, articles=None))
        except NotFound:
            return None

    def alerts(self, kind=None):
        return [plain(row.alert) for _, row in self.view.rows(ALERTS) if kind in (None, row.alert.kind)]

    @property
    def rejected(self):
        return [plain(row) for _, row in self.view.rows(REJECTED)]


class EmbeddedService(Results):
    """The whole service on the embedded engine. Keywords are settings."""

    def __init__(self, *records, batch_size=256, **settings):
        if "NEWSLOOM_CACHE" in os.environ:
            settings.setdefault("cache", type(Settings.cache)(os.environ["NEWSLOOM_CACHE"]))
        self.settings = Settings(**settings)
        super().__init__(EmbeddedEngine(topology(self.settings), batch_size=batch_size))
        self.send(*records)

    def send(self, *records):
        self.engine.send(inputs(records))
        crashes = [row for row in self.rejected if row["agent"] != "intake"]
        assert not crashes, [(row["agent"], row["reason"]) for row in crashes]
        return self

    def stored_text(self):
        """Every key and row of every table."""
        rows = (row for table in self.engine.store.dump().values() for row in table)
        return "\n".join(f"{key} {value.decode()}" for key, value in rows)


def check_restarts_and_batches_change_nothing(records, **settings):
    """The check that every agent must pass: one batch, or a crash after every record, gives one result."""
    with patch("time.time", return_value=time.time()):
        whole, crashing = EmbeddedService(*records, **settings), EmbeddedService(**settings)
        for record in records:
            crashing.send(record).engine.restart()
    stored, expected = crashing.engine.store.dump(), whole.engine.store.dump()
    ordered_by_race = ("alerts.", "rejections.")
    tables = [place for place in stored | expected if not place[0].startswith(ordered_by_race)]
    assert [place for place in tables if stored.get(place) != expected.get(place)] == []
    assert crashing.documents == whole.documents
    assert crashing.stories == whole.stories
    assert sorted(crashing.alerts(), key=lambda a: a["id"]) == sorted(whole.alerts(), key=lambda a: a["id"])
    return whole
