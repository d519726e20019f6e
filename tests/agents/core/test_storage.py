"""Each declaration of a table, and random histories checked against a plain model."""

import random

import pytest

from agents.core import labels
from agents.core.corrections import DeleteAccount, DeletePost, Forget
from agents.core.documents import Document
from agents.core.events import Event
from agents.core.identity import DocRef
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from agents.core.tables import Table
from stream.agent import Stage, Topology
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Topic

A, B, C = DocRef("Wire", "a"), DocRef("Wire", "b"), DocRef("Beacon", "c")


def document(ref=A, kind="article", **fields):
    return Document(kind=kind, ref=ref, time=0, arrived=0, lang="en", sentences=[], features={}, **fields)


def quoted(key, row):
    return [label for ref in row for label in labels.document(ref)]


class Partition:
    """One open table, on a store that outlives a restart."""

    def __init__(self, table, redacts=False, **settings):
        self.table, self.redacts, self.config = table, redacts, CommonConfig(**settings)
        self.store, self.deleted, topic = MemoryStore(), [], Topic("events", Event)
        stage = Stage("test", (topic,), None)
        self.task = Task(Topology((stage,), (), topic, 1), stage, 0, self.store, Progress())
        self.restart()

    def restart(self):
        self.store.apply(0, self.task.skip_to(0).changes)
        self.task.forget()
        self.storage = Storage(self.task, self.config)
        self.rows = self.storage.table(self.table, self.on_delete, self.redact if self.redacts else None)
        return self

    def on_delete(self, key, row, cause):
        self.deleted.append((key, cause))

    def redact(self, key, row, what):
        self.rows[key] = [ref for ref in row if not labels.covers(what, ref)]

    def write(self, key, row=1, by=None):
        self.storage.document = by
        self.rows[key] = row
        self.storage.document = None

    def stored_keys(self):
        return {key for rows in self.restart().store.dump().values() for key, _ in rows}


@pytest.mark.parametrize("per", ["story", "watch"])
def test_a_row_ends_with_its_story_or_watch(per):
    part, label = Partition(Table("t.t", int, per=per)), getattr(labels, per)
    part.write("x"), part.write("y")
    assert part.restart().rows.has(label("x")) and not part.rows.has(label("z"))
    part.storage.expire(labels.source("y"))
    part.storage.expire(label("x"))
    assert (part.stored_keys(), part.deleted) == ({"y"}, [("x", "expired")])


def test_a_sources_row_is_forgotten_with_the_source_and_not_with_one_document():
    part = Partition(Table("t.t", int, per="source"))
    part.write("Wire")
    part.storage.forget(Forget("Wire", "a"))
    assert list(part.rows) == ["Wire"]
    part.storage.forget(Forget("Wire"))
    assert (part.stored_keys(), part.deleted) == (set(), [("Wire", "forgotten")])


@pytest.mark.parametrize(
    "what",
    [Forget("Wire", "a"), Forget("Wire"), *map(DeletePost, ["a", "original", "alias"]), DeleteAccount("x:1")],
)
def test_every_removal_finds_a_tweets_row_after_a_restart_and_leaves_no_side_row(what):
    part = Partition(Table("t.t", int, per="document"))
    part.write(
        A.key, by=document(A, "tweet", author="x:1", repost_of="original", alias="alias", backfill=True)
    )
    part.write(C.key, by=document(C, "tweet"))
    part.restart().write(A.key, 2)
    part.restart().storage.forget(what)
    assert part.stored_keys() == {C.key}


def test_a_row_has_the_owners_of_both_its_key_and_its_value():
    part = Partition(Table("t.t", str, per="story", belongs_to=lambda key, row: [labels.story(row)]))
    part.write("x", "y"), part.write("y", "y"), part.write("z", "z")
    assert part.restart().rows.owned_by(labels.story("y")) == ["x", "y"]
    part.storage.expire(labels.story("y"))
    assert list(part.rows) == ["z"]


@pytest.mark.parametrize(("redacts", "left"), [(True, {"x": [C], "y": [C]}), (False, {"y": [C]})])
def test_a_row_that_quotes_a_forgotten_document_is_redacted_or_else_deleted(redacts, left):
    part = Partition(Table("t.t", list[DocRef], per="story", quotes=quoted), redacts)
    part.write("x", [A, B, C]), part.write("y", [C])
    part.restart().storage.forget(Forget("Wire"))
    assert dict(part.restart().rows) == left


def test_a_move_reaches_only_the_rows_of_the_story_that_was_left():
    part = Partition(Table("t.t", list[DocRef], per=lambda key: [labels.story(key[0])], quotes=quoted))
    part.write("x1", [A]), part.write("x2", [B]), part.write("y1", [A])
    part.restart().storage.move_out(A, "x")
    assert (list(part.rows), part.deleted) == (["x2", "y1"], [("x1", "moved")])


def test_groups_follow_the_latest_write_and_delete_nothing():
    part = Partition(Table("t.t", str, groups=lambda key, row: [row]))
    for key, row in ("ag", "bg", "cg", "ag", "ch"):
        part.write(key, row)
    part.storage.expire("g")
    assert part.rows.group("g") == part.restart().rows.group("g") == ["b", "a"]
    del part.rows["c"]
    assert not part.rows.has("h") and part.deleted == []


@pytest.mark.parametrize(("backfill_first", "left"), [(True, ["live", "old3"]), (False, ["old2", "old3"])])
def test_a_backfill_pushes_out_no_live_row(backfill_first, left):
    part = Partition(Table("t.t", int, per="source", backfill_first=backfill_first), retain_sources=2)
    part.write("live", by=document())
    for key in ("old1", "old2", "old3"):
        part.restart().write(key, by=document(backfill=True))
    assert list(part.rows) == left and part.stored_keys() == set(left)
    assert [cause for _, cause in part.deleted] == ["evicted"] * 2


@pytest.mark.parametrize("seed", range(20))
def test_random_histories_match_a_model_whenever_the_agent_restarts(seed):
    draw, keep = random.Random(seed), 4
    table = Table("t.t", list[DocRef], per="story", quotes=quoted, keep=keep)
    part, model = Partition(table, redacts=True), {}  # each key's row, and whether it is backfill
    for _ in range(200):
        key, ref, action = draw.choice("stuvwxyz"), draw.choice([A, B, C]), draw.random()
        if action < 0.7:
            row, by = draw.sample([A, B, C], 2), draw.choice([None, document(), document(backfill=True)])
            part.write(key, row, by)
            _, was = model.pop(key, (None, by is not None))
            model[key] = row, was and (by is None or by.backfill)
            live, old = ([k for k in model if model[k][1] == rank] for rank in (False, True))
            for evicted in live[:-keep] + old[: -max(keep - len(live), 1)]:
                del model[evicted]
        elif action < 0.8:
            part.storage.expire(labels.story(key))
            model.pop(key, None)
        elif action < 0.9:
            part.storage.forget(Forget(ref.source, ref.id))
            for key in [key for key in model if ref in model[key][0]]:
                row, was = model.pop(key)
                model[key] = [other for other in row if other != ref], was
        else:
            assert part.stored_keys() == set(model)
        assert list(part.rows.items()) == [(key, row) for key, (row, _) in model.items()]
        assert part.rows.quoting(labels.document(ref)[0]) == [key for key in model if ref in model[key][0]]
