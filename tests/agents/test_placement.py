"""After the partitions are raised, each analysis has the rows that it would have had all along."""

import json

import pytest
from msgspec.structs import replace

from agents.core import Analysis, AnalysisAgent, Table, by_source, by_story, topics
from agents.core.analysis import resolved
from agents.core.corrections import Forget
from agents.core.events import Forgotten, StoryExpired
from agents.core.placement import placements
from agents.novelty.agent import NoveltyAgent
from agents.registry import BUILT_IN
from newsloom.client.resending import inputs_for
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.errors import UserError
from stream.memory import MemoryStore
from stream.placement import PARTITION_NOTES, placed
from stream.task import Progress, Task
from stream.topics import Input, Message, Rejected, partition_of
from tests.support import EmbeddedService, article, inputs, sample

PARTITIONED = [analysis for analysis in BUILT_IN if analysis.topic.partitioned]


class Tally(AnalysisAgent):
    def on_document(self, event):
        self.table(SEEN)[event.document.ref.key] = event.story.id


SEEN = Table("tally.seen", str, per="document")


@pytest.fixture(scope="module")
def accepted():
    """What intake makes of the sample, with watches, a backfill and feedback. It is parsed only once."""
    tweets = [record for record in sample() if record["kind"] == "tweet"]
    words = ("the", "said", "port", "strike", "bridge", "council", "flood", "after")
    records = [
        *({"kind": "watch", "id": f"w{n}", "query": f"{word} OR Monday"} for n, word in enumerate(words)),
        *sample(),
        *({**record, "id": f"old {n}", "backfill": True} for n, record in enumerate(tweets[:4])),
        *(
            {
                "kind": "feedback",
                "document": {"source": t["source"], "id": t["id"]},
                "label": "sentiment",
                "value": "neutral",
            }
            for t in tweets[:3]
        ),
    ]
    flow = topology(EmbeddedService().settings)
    messages = [
        Message(topic=record.topic, partition=0, offset=n, value=record.value, arrived=1_900_000_000)
        for n, record in enumerate(inputs(records))
    ]
    commits = Task(flow, flow.stages[0], 0, MemoryStore(), Progress()).run(messages)
    outputs = [Input(output.topic, bytes(output.value)) for commit in commits for output in commit.outputs]
    assert [output.value for output in outputs if output.topic != topics.ACCEPTED.name] == []
    return outputs


def run(accepted, partitions, analyses):
    engine = EmbeddedEngine(topology(EmbeddedService(partitions=partitions).settings, analyses))
    engine.send(accepted)
    return engine


def moved(engine, analyses, old, new):
    store = MemoryStore()
    for placement in (each for analysis in analyses for each in placements(analysis, engine.view)):
        for table, partition, rows in placed(placement, engine.store, old, new):
            store.apply(partition, {table: dict(rows)})
    return store


def rows(store, analyses):
    names = {analysis.name for analysis in analyses}
    own = {place: held for place, held in store.dump().items() if place[0].partition(".")[0] in names}
    return {place: {key: json.loads(row) for key, row in held} for place, held in own.items()}


def test_the_rows_are_where_they_would_have_been(accepted):
    before, always = run(accepted, 2, PARTITIONED), run(accepted, 5, PARTITIONED)
    expected = rows(always.store, PARTITIONED)
    assert {table.partition(".")[0] for table, _ in expected} >= {"novelty", "chains", "depth", "coverage"}
    assert {"coverage.tweets-tweet-ids", "opinion.lessons"} <= {table for table, _ in expected}
    assert rows(moved(before, PARTITIONED, 2, 5), PARTITIONED) == expected
    assert rows(moved(always, PARTITIONED, 5, 5), PARTITIONED) == expected


@pytest.mark.parametrize(
    ("value", "count", "expected"),
    [
        (encode(StoryExpired("flood")), 7, [partition_of("flood", 7)]),
        (encode(Forgotten(Forget(source="Wire"))), 2, [partition_of("flood", 2)]),
        (encode(Forgotten(Forget(source="Wire"))), 4, [partition_of("flood", 2) + n for n in (0, 2)]),
        (encode(Forgotten(Forget(source="Wire"))), 3, [0, 1, 2]),
        (b"not JSON", 7, [partition_of("flood", 2)]),
    ],
)
def test_a_rejected_record_is_sent_again_to_the_partitions_that_took_over_its_keys(value, count, expected):
    engine, old = EmbeddedService(partitions=count).engine, partition_of("flood", 2)
    fields = {"id": "", "agent": "", "reason": "", "offset": 0, "sender": "", "arrived": 0, "size": 0}
    rejected = Rejected(topic="chains", partition=old, bytes=value, shares=((old, 2),), **fields)
    assert [each.partition for each in inputs_for(rejected, engine)] == expected
    engine.notes(PARTITION_NOTES)["first"] = "2"
    assert inputs_for(replace(rejected, shares=()), engine) == inputs_for(
        rejected, engine
    )  # as 0.1.0 stored it


def test_a_record_that_one_old_partition_rejected_is_processed_once_for_each_of_its_keys(monkeypatch):
    watches = [{"kind": "watch", "id": f"w{n}", "query": "ferry"} for n in range(12)]
    before, raised = EmbeddedService(*watches, partitions=2), EmbeddedService(*watches, partitions=3)
    judged, faulty = [], True

    def judge(agent, scope, *_):
        if faulty and partition_of(scope, 2) == 0:
            raise RuntimeError
        judged.append(scope)

    monkeypatch.setattr(NoveltyAgent, "_judge", judge)
    before.engine.send(inputs([article("a", "The ferry to Velmouth sails again, the harbour master said.")]))
    [rejected], faulty = before.client.rejected(), False
    raised.engine.send([Input(topics.DEAD_LETTERS.name, encode(rejected))])
    assert raised.client.resend_rejected().sent == 1
    assert len(judged) == len(set(judged)) == len(watches) + 1  # and the story


@pytest.mark.parametrize("analysis", [a for a in PARTITIONED if a.placements], ids=lambda a: a.name)
def test_no_built_in_table_is_left_out(analysis):
    """The sample may leave a table empty. One that is not listed must have a story as its owner."""
    listed = {each.table.name for each in resolved(analysis.placements)(EmbeddedService().view)}
    others = [table for table in analysis.tables if table.name not in listed]
    assert [table.name for table in others if not (analysis.key is by_story and table.per)] == []


@pytest.mark.parametrize("key", [by_story, by_source])
def test_a_declaration_is_enough_and_doubling_keeps_the_order_of_eviction(accepted, key):
    tally = [Analysis(name="tally", agent=Tally, key=key, tables=[SEEN])]
    expected = {
        place: held for place, held in run(accepted, 4, tally).store.dump().items() if "tally" in place[0]
    }
    assert moved(run(accepted, 2, tally), tally, 2, 4).dump() == expected


def test_an_analysis_that_does_not_say_where_its_rows_belong_is_named(accepted):
    tally = [Analysis(name="tally", agent=Tally, key=lambda event: "one key", tables=[SEEN])]
    with pytest.raises(UserError, match=r"tally does not say in which partition a row of tally\.seen"):
        moved(run(accepted[:12], 2, tally), tally, 2, 4)
