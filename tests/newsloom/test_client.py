import asyncio
import inspect
import json
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pytest

import newsloom
from agents.core.query import Arg
from agents.depth.queries import count_references
from newsloom.client.base import query
from newsloom.sample import SAMPLE
from tests.manual import EMBEDDED, PYTHON_PAGE, run_examples
from tests.support import article, plain, tweet
from tests.web import raise_alerts

ROOT = Path(__file__).parents[2]
FERRY = "The ferry to Orrin Island sailed again on Monday, after three weeks of repairs."


@pytest.fixture(scope="module")
def news():
    """The sample, for tests that change nothing."""
    return newsloom.analyze(SAMPLE)


def python(*arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=ROOT, text=True)


def test_the_manuals_examples_run_inside_an_event_loop(capsys):
    names = run_examples(EMBEDDED)
    printed, client = capsys.readouterr().out, names["news"]
    for expected in ("1 accepted, 0 rejected", "Tomas Reyes", "1 article matched", "There is no story"):
        assert expected in printed
    assert client.story(names["largest"].id).title == "The Velmouth barrier"
    assert [hit.id for hit in client.search("Orrin")] == ["n2"]
    assert not client.sentences("Island Post", "n2")[0].novel
    assert [mute.name for mute in client.mutes()] == ["Island Post"]


def test_the_manual_names_every_method():
    public = {name for name in dir(newsloom.Client) if not name.startswith("_")} - {"state", "search_index"}
    assert [
        name for name in public if f"`{name}`" not in PYTHON_PAGE and f"`{name}()`" not in PYTHON_PAGE
    ] == []


def test_importing_is_light_and_changes_nothing_in_the_host():
    code = """
import gc, logging, os, signal, sys, threading, warnings
def host():
    root = logging.getLogger()
    return (gc.get_threshold(), gc.get_freeze_count(), gc.isenabled(), dict(os.environ), root.level,
            list(root.handlers), list(warnings.filters), list(map(signal.getsignal, signal.valid_signals())),
            threading.active_count(), sys.getrecursionlimit(), sys.excepthook)
before = host()
import newsloom
assert not {"msgspec", "agents"} & set(sys.modules)
newsloom.Client, newsloom.analyze
assert host() == before
print(*sys.modules)
"""
    heavy = {"numpy", "spacy", "faust", "aiokafka", "redis", "fastapi", "typer", "pandas", "threadpoolctl"}
    assert not heavy & set(python("-c", code).split())


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "import gc, newsloom\n"
        "before = gc.get_threshold()\n"
        "records = ({'id': n, 'text': f'Ferry {n} sailed.', 'lang': 'en'} for n in range(1100))\n"
        "print(newsloom.analyze(records).status().accepted, gc.get_threshold() == before)\n"
    )
    assert python(script) == "1100 True\n"


def test_a_results_attributes_are_its_exported_fields(news, tmp_path):
    news.export(tmp_path)
    for name, results in (("stories", news.stories()), ("sources", news.sources())):
        exported = [json.loads(line) for line in (tmp_path / f"{name}.jsonl").read_text().splitlines()]
        assert exported == [{field: plain(getattr(r, field)) for field in exported[0]} for r in results] != []


def test_lists_go_into_a_data_frame(news):
    for results in (
        news.stories(),
        news.documents(),
        news.alerts(),
        news.search("flood"),
        news.graph_edges(),
    ):
        assert len(results.to_pandas()) == len(results) > 1
    assert list(news.sources().to_pandas()["opinion.mean"])[:2] == [
        s.opinion.mean for s in news.sources()[:2]
    ]
    assert news.watches().to_pandas().empty


def test_a_data_frame_and_its_rows_can_be_published():
    frame = pd.DataFrame(
        {
            "id": np.array([1, 2]),
            "text": [FERRY, "The orchard at Tarn Hill lost its apples to frost."],
            "title": ["Ferry returns", None],
            "published_at": pd.to_datetime(["2024-05-01T08:00Z", "2024-05-02T09:00Z"]),
        }
    )
    for records in (frame, frame.to_dict("records")):
        found = [(d.id, d.title, d.published_at) for d in newsloom.analyze(records).documents()]
        assert found == [("2", None, "2024-05-02T09:00:00Z"), ("1", "Ferry returns", "2024-05-01T08:00:00Z")]


def test_faulty_records_are_counted_and_cost_no_others(caplog):
    client, good = newsloom.analyze(), article("a", FERRY)
    sent = client.publish([5, {"text": object()}, {"id": "empty"}, good], backfill=True)
    assert (sent.accepted, sent.rejected) == (1, 3)
    assert [record.sender for record in client.rejected()] == ["record 1", "record 2", "record 3"]
    assert "record 1: it must be a dictionary" in caplog.text
    assert good == article("a", FERRY)


def test_times_are_given_in_any_usual_form(news):
    moment = datetime(2024, 5, 7, tzinfo=UTC)
    expected = news.search("flood", since="2024-05-07")
    assert 0 < len(expected) < len(news.search("flood"))
    for since in (moment, date(2024, 5, 7), moment.timestamp(), pd.Timestamp(moment)):
        assert news.search("flood", since=since) == expected


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda news: news.story("none"), newsloom.NotFound, "no story “none”"),
        (lambda news: news.merge("none", "other"), newsloom.NotFound, "no story “none”"),
        (lambda news: news.stories(limit=-1), newsloom.InvalidArgument, "`limit` is -1"),
        (lambda news: news.stories(order="age"), newsloom.InvalidArgument, "`order`"),
        (lambda news: news.stories(since="soon"), newsloom.InvalidArgument, "such as 24h"),
        (lambda news: news.alerts(kind="gossip"), newsloom.InvalidArgument, "`kind`"),
        (lambda news: news.chain_score("a01"), newsloom.InvalidArgument, "`articles`"),
        (lambda news: news.publish([], kind="tweets"), newsloom.InvalidArgument, "`kind`"),
        (lambda news: news.publish(7), newsloom.InvalidArgument, "`records`"),
        (lambda news: news.add_watch("NOT ferry"), newsloom.InvalidArgument, "nearly everything"),
        (lambda news: news.feedback("Meridian Wire", "a01"), newsloom.InvalidArgument, "`relevant`"),
        (lambda news: news.graph_entity("Vos"), newsloom.Error, "no entity"),
        (lambda _: newsloom.analyze("no-such-file.csv"), newsloom.Error, "no file or folder"),
        (lambda _: newsloom.analyze(colour="red"), newsloom.InvalidArgument, "no setting colour"),
        (lambda _: newsloom.analyze(partitions=0), newsloom.Error, "at least 1"),
    ],
)
def test_a_mistake_raises_a_public_error_that_names_it(news, call, error, message):
    with pytest.raises(error, match=message):
        call(news)


def test_a_subscription_gives_each_new_alert_once():
    client = newsloom.analyze()
    raise_alerts(client.engine, [1])
    alerts = client.subscribe(min_score=0.4, timeout=0)
    raise_alerts(client.engine, [2, 3])
    raise_alerts(client.engine, [4], score=0.1)
    assert next(alerts).id == "n2"
    raise_alerts(client.engine, [5])
    assert [alert.id for alert in alerts] == ["n3", "n5"]
    assert [alert.id for alert in client.subscribe(history=True, timeout=0)] == [f"n{n}" for n in range(1, 6)]


def test_async_for_leaves_the_loop_free_and_loses_nothing_when_cancelled():
    async def follow(client):
        alerts = client.subscribe()
        waiting = asyncio.ensure_future(anext(alerts))
        await asyncio.sleep(0)
        waiting.cancel()
        asyncio.get_running_loop().call_later(0.05, raise_alerts, client.engine, [1])
        async for alert in alerts:
            return alert.id
        return None

    assert asyncio.run(follow(newsloom.analyze())) == "n1"


def test_a_tweet_is_labelled_and_a_reference_withdrawn():
    reference = {"kind": "reference", "subject": "Orrin Island", "text": FERRY}
    client = newsloom.analyze([reference, tweet("t", "I love the new ferry, it is wonderful!")])
    client.feedback("@someone", "t", sentiment="negative")
    assert client.document("@someone", "t").sentiment == "negative"
    assert count_references(client.state) == 1
    client.withdraw_reference("Orrin Island")
    assert count_references(client.state) == 0


def test_any_query_becomes_a_method_with_its_signature(news):
    def keys(state, story: str, *, limit: Annotated[int, Arg(least=1)] = 2) -> list[str]:
        """List a story's latest keys."""
        return state.document_keys(story, limit)

    method = query(keys).__get__(news)
    assert list(inspect.signature(method).parameters) == ["story", "limit"]
    assert inspect.getdoc(method) == "List a story's latest keys."
    assert isinstance(found := method(news.stories(order="size")[0].id), newsloom.Results) and len(found) == 2
    with pytest.raises(newsloom.InvalidArgument):
        method("any", limit=0)
