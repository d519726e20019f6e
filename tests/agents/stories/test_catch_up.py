"""An analysis that is added to a service is sent the retained documents, each of them once."""

import pytest

from agents.core import Alert, Analysis, AnalysisAgent, FeatureKey, Table, single_partition, topics
from agents.core.stories import DOCUMENTS
from agents.feeds.analysis import FEEDS_ANALYSIS
from agents.registry import ANALYSES
from agents.stories import backlog, catch_up
from newsloom.settings import Settings, load_settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from tests.support import Results, article, correction, inputs, sample, tweet

HEARD = Table("toy.heard", dict)
QUOTED = FeatureKey("toy", list[str])
TEXTS = [
    "The night ferry to Skarvik sailed late. Its crew blamed the fog.",
    "A bakery in Orlen won a prize for rye bread.",
    "Astronomers at Tarn found a comet with two tails.",
    "The Varn orchestra has hired a new conductor.",
    "Heavy snow closed the mountain pass near Kessock.",
    "Beekeepers in Arden report a record honey harvest.",
]


def extract(parsed, config):
    if "unreadable" in parsed.body.text:
        raise ValueError("no")
    return [parsed.body.quote(span) for span in parsed.body.sentences]


class Listener(AnalysisAgent):
    """Keeps every event in order, and tries to raise an alert for each document."""

    def process(self, record):
        super().process(record)
        if not hasattr(record, "quiet"):
            self._hear(event=type(record).__name__)

    def on_document(self, event):
        document = event.document
        flags = {"quiet": event.quiet, "backfill": document.backfill, "changed": event.edit or event.moved}
        self._hear(event=document.ref.id, story=event.story.id, quoted=QUOTED.of(document), **flags)
        self.alert(Alert(id=document.ref.id, kind="toy", at="", score=1, title=""))

    def _hear(self, **row):
        self.table(HEARD)[str(len(self.table(HEARD)))] = row


def toy(**fields):
    fields = {"extract": extract, "select": lambda event: event, **fields}
    return Analysis(name="toy", agent=Listener, key=single_partition, tables=[HEARD], **fields)


class Engine(EmbeddedEngine):
    """Runs the reparse agent only when told to, so that a test can act in the middle of a catch-up."""

    waiting = ()

    def _apply(self, *commit):
        super()._apply(*commit)
        places = [place for place in self._queues if place[0] == topics.REPARSE.name]
        self.waiting += tuple((place, self._queues.pop(place)) for place in places)

    def run_round(self):
        self.restart()
        waiting, self.waiting = self.waiting, ()
        for (_, partition), messages in waiting:
            [task] = [task for stage, p, task in self._tasks if (stage.name, p) == ("reparse", partition)]
            for commit in task.run(messages):
                self._apply("reparse", partition, commit)
        self._drain()


class Service(Results):
    """A service that has stored these records without the analysis, and then has it installed."""

    def __init__(self, records, analysis=None, **settings):
        analysis = analysis or toy()
        installed = [FEEDS_ANALYSIS, *(each for each in ANALYSES if each.name in analysis.uses), analysis]
        self.flow = topology(Settings(cache=load_settings().cache, **settings), installed)
        super().__init__(Engine(self.flow))
        later = installed.pop()
        self.send(*records)
        installed.append(later)
        self.engine.restart()
        self.engine._first_task.forget()

    def send(self, *records):
        self.engine.send(inputs(records))
        return self

    def start_worker(self):
        self.engine.send(self.flow.on_start(self.view))
        return self

    def finish(self):
        while self.engine.waiting:
            self.engine.run_round()
        assert [self.view.count(table) for table in (backlog.RECENT, backlog.OLDER, backlog.ROUND)] == [0] * 3
        assert not self.flow.on_start(self.view)
        return self

    @property
    def heard(self):
        return [row for _, row in self.view.rows(HEARD)]

    @property
    def order(self):
        return [row["event"] for row in self.heard]


def stored(count=6):
    """They arrive in the reverse of their order in time."""
    return [article(f"a{n}", TEXTS[n], hours=n) for n in reversed(range(count))]


@pytest.fixture(autouse=True)
def two_articles_a_round(monkeypatch):
    monkeypatch.setattr(catch_up, "ROUND_COST", 2 * catch_up.COSTS["article"])


def test_each_document_comes_once_quietly_and_oldest_first_with_features_of_its_stored_sentences():
    service = Service([record for record in sample() if record["kind"] in ("article", "tweet")])
    before = service.engine.store.dump()
    service.start_worker().finish()
    documents = {row.document.ref.id: row for _, row in service.view.rows(DOCUMENTS)}
    assert sorted(service.order) == sorted(documents)
    times = [documents[id].document.time for id in service.order if not documents[id].duplicate_of]
    assert times == sorted(times)
    for heard in service.heard:
        row = documents[heard["event"]]
        assert heard["quoted"] == [sentence.text for sentence in row.document.sentences]
        assert (heard["story"], heard["quiet"], heard["changed"]) == (row.story, True, False)
    assert service.alerts() == service.rejected == []
    after = service.engine.store.dump()
    assert [place for place in before if after[place] != before[place]] == [(backlog.KNOWN.name, 0)]


def test_a_new_service_and_an_analysis_that_declines_have_no_catch_up():
    assert not Service([]).flow.on_start(Service([]).view)
    service = Service(stored(), toy(catch_up=False)).start_worker().finish()
    assert service.send(article("live", "A tram derailed in Varn.")).order == ["live"]


def test_a_live_document_waits_only_for_the_recent_ones_and_then_alerts(monkeypatch):
    monkeypatch.setattr(catch_up, "RECENT_COST", 2 * catch_up.COSTS["article"])
    service = Service(stored()).send(article("first", "A tram derailed in Varn.", hours=9))
    assert service.order == [] and len(service.client.documents()) == 7
    service.engine.run_round()
    service.engine.run_round()
    service.send(article("second", "A whale was seen off Skarvik.", hours=10)).finish()
    assert service.order == ["a4", "a5", "first", "second", "a0", "a1", "a2", "a3"]
    assert [row["backfill"] for row in service.heard] == [False] * 4 + [True] * 4
    assert [alert["id"] for alert in service.alerts()] == ["first", "second"]


def test_the_queue_of_live_documents_ends_even_if_no_round_does():
    service = Service(stored(3)).start_worker()
    service.engine.run_round()
    service.send(*(tweet(f"t{n}", f"Post number {n} on the weather.") for n in range(40)))
    service.engine.run_round()
    assert service.view.count(backlog.RECENT) == 40
    service.send(*(tweet(f"u{n}", f"Note number {n} on the traffic.") for n in range(50)))
    assert service.view.count(backlog.RECENT) == 0
    order = [id for id in service.finish().order if id[0].islower()]
    assert list(dict.fromkeys(order))[3:] == [f"t{n}" for n in range(40)] + [f"u{n}" for n in range(50)]


def test_a_document_that_is_forgotten_edited_or_moved_meanwhile_comes_as_it_is_by_then():
    service = Service(stored(4)).start_worker()  # the first two are being parsed
    service.send(
        correction("forget", source="Wire", id="a0"),
        article("a1", "The prize went to a bakery in Tarn instead.", hours=1),
        correction("forget", source="Wire", id="a2"),
        correction("move", document={"source": "Wire", "id": "a3"}, story="music"),
        {"kind": "feedback", "document": {"source": "Wire", "id": "a3"}, "label": "novel", "value": False},
    )
    heard = [
        row
        for row in service.finish().heard
        if row["event"] not in ("Forgotten", "StoryExpired", "Corrected")
    ]
    assert [row["event"] for row in heard] == ["a1", "a3", "FeedbackGiven"]
    assert heard[0]["quoted"] == ["The prize went to a bakery in Tarn instead."]
    assert (heard[1]["story"], heard[0]["changed"], heard[1]["changed"]) == ("music", False, False)
    text = str(service.engine.store.dump())
    assert [word for word in ("ferry", "won a prize", "comet") if word in text] == []


def test_the_features_stay_for_a_later_move_and_go_with_the_document():
    service = Service(stored(2)).start_worker().finish()
    service.send(*stored(2))
    assert service.order == ["a0", "a1"]  # a repeat is no edit
    service.send(correction("move", document={"source": "Wire", "id": "a1"}, story="food"))
    assert [row["quoted"] for row in service.heard if row["event"] == "a1"] == [[TEXTS[1]]] * 2
    service.send(correction("forget", source="Wire"))
    assert service.view.count(backlog.ADDED_FEATURES) == 0


def test_it_gets_the_watches_first_and_only_its_kinds():
    records = [{"kind": "watch", "id": "bread", "query": "bread"}, tweet("t", "Good bread."), *stored(2)]
    service = Service(records, toy(kinds=("article",), extract=None)).start_worker().finish()
    assert service.order == ["WatchSet", "a0", "a1"]
    assert service.view.count(backlog.ADDED_FEATURES) == 0


def test_a_worker_that_starts_repeats_nothing_and_resumes_a_round_that_was_lost():
    service = Service(stored()).start_worker().start_worker()
    service.engine.run_round()
    service.engine.waiting = ()
    assert service.start_worker().finish().order == [f"a{n}" for n in range(6)]


def test_a_fault_costs_only_its_document(monkeypatch):
    events = catch_up.CatchUp._events
    monkeypatch.setattr(
        catch_up.CatchUp, "_events", lambda s, key, *a: 1 / 0 if "a1" in key else events(s, key, *a)
    )
    service = Service([*stored(3), article("bad", "This one is unreadable.", hours=-1)])
    service.start_worker().finish()
    assert [(row["event"], bool(row["quoted"])) for row in service.heard] == [
        ("bad", False),
        ("a0", True),
        ("a2", True),
    ]
    assert sorted(row["agent"] for row in service.rejected) == ["stories", "toy"]
    service.send(correction("forget", source="Wire"))
    assert service.rejected == []


def test_a_document_whose_story_has_expired_is_sent_too():
    service = Service(stored(), retain_stories=2).start_worker().finish()
    assert (len(service.order), service.rejected) == (6, [])
