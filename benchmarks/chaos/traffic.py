"""A seeded flow of fictional articles and tweets, with watches, feedback and corrections among them."""

import random
import threading
import zlib
from collections import Counter
from contextlib import contextmanager

from agents.core.identity import iso_time
from stream.topics import Input
from tests.live import until
from tests.support import START, inputs, sample

SECONDS_BETWEEN_RECORDS = 1
INSTRUCTION_SHARE = 0.15
ENDINGS = {"Velmouth": "mouth", "Reyes": "rez", "Voss": "sen", "Okafor": "for"}  # of each name's successors
QUERIES = "port", "strike AND union", "flood OR river", "mayor", None


class Traffic:
    def __init__(self, engine, seed):
        self._engine, self._random, self._lock = engine, random.Random(seed), threading.Lock()
        self._documents, self._sent = self._endless_documents(), []
        self.acknowledged, self.kinds, self.failure = set(), Counter(), None

    def feed(self, count=1):
        with self._lock:
            records = [self._next() for _ in range(count)]
        self.send(inputs(records))

    def send(self, batch):
        """A send that fails is made again, so Kafka may hold a record twice, as it may a user's."""
        keyed = [Input(record.topic, record.value, key=str(zlib.crc32(record.value))) for record in batch]
        until(lambda: self._engine.send(keyed) is None)
        with self._lock:
            self.acknowledged |= {record.value for record in batch}
            self.kinds.update(record.topic for record in batch)

    @contextmanager
    def flowing(self):
        stop = threading.Event()

        def flow():
            try:
                while not stop.wait(SECONDS_BETWEEN_RECORDS):
                    self.feed()
            except Exception as error:
                self.failure = error

        thread = threading.Thread(target=flow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        if self.failure:
            raise AssertionError("publishing has stalled") from self.failure

    def _next(self):
        if len(self._sent) > 3 and self._random.random() < INSTRUCTION_SHARE:
            return self._instruction()
        self._sent.append(next(self._documents))
        return self._sent[-1]

    def _instruction(self):
        choice, about = self._random.choice, self._random.choice(self._sent[-12:])
        document = {"source": about["source"], "id": about["id"]}
        watch = {"kind": "watch", "id": f"watch-{self._random.randrange(3)}", "query": choice(QUERIES)}
        feedback = [
            {"label": choice(["relevant", "novel"]), "value": choice([True, False])},
            {"label": "sentiment", "value": choice(["positive", "negative"])},
        ]
        corrections = [
            {"action": "move", "document": document},
            {"action": "forget", **document},
            {"action": "delete_post", "id": about["id"]},
            {"action": "mute", "what": "source", "name": about["source"], "hours": 10 / 3600},
            {"action": "hide_entity", "entity": "Amira Haddad", "hidden": choice([True, False])},
            {"action": "publisher", "name": "Group", "sources": [about["source"], "Meridian Wire"]},
        ]
        return choice(
            [
                watch,
                {"kind": "feedback", "document": document, **choice(feedback)},
                {"kind": "correction", **choice(corrections)},
            ]
        )

    def _endless_documents(self):
        """The sample, again each month with other names and figures."""
        posts = [record for record in sample() if record["kind"] != "reference"]
        for month in range(1, 10_000):
            stem = "".join(self._random.choice(letters) for letters in ("BDKLMT", "aeiou", "lnr", "aeio"))

            def renamed(text, stem=stem, month=month):
                for name, ending in ENDINGS.items():
                    text = text.replace(name, stem + ending)
                return text.replace("00", f"{month % 90 + 10}")

            for number, record in enumerate(posts):
                texts = {field: renamed(record[field]) for field in ("title", "text") if field in record}
                at = iso_time(START + month * 30 * 86_400 + number * 7200)
                yield record | texts | {"id": f"{month}-{record['id']}", "url": None, "published_at": at}
