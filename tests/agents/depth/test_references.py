"""Which version of a reference stands, and what a withdrawal takes off the topic."""

import json
from unittest.mock import patch

import pytest

from agents.depth.names import likeness, name_of
from agents.depth.shared_pages import SharedPages
from agents.depth.tables import FETCHED, LANGUAGES, PAGES
from agents.depth.terms import terms_of
from newsloom.erasure import reference_filter
from newsloom.wiring import topology
from stream.tables import Table
from tests.agents.depth.lighthouse import KNOWN, PAGE, TUNNEL, said
from tests.support import EmbeddedService, article, correction, inputs

WITHDRAWAL = correction("forget", source="reference", id="orlen light")


def arriving(service, *timed):
    for second, record in timed:
        with patch("time.time", return_value=1_800_000_000 + second):
            service.send(record)
    return service


def test_the_time_of_arrival_decides_and_not_the_order_of_reading():
    newer = {**PAGE, "text": "Orlen Light has a wyvern."}
    assert "granit" not in arriving(EmbeddedService(), (2, newer), (1, PAGE)).stored_text()
    service = arriving(EmbeddedService(), (2, WITHDRAWAL), (1, PAGE))
    assert service.view.count(PAGES) == 0
    assert arriving(service, (3, newer)).view.count(PAGES) == 1


def test_a_reference_past_the_limit_is_rejected_and_displaces_none(monkeypatch):
    monkeypatch.setattr("agents.depth.tables.MAX_PAGES", 1)
    service = EmbeddedService(PAGE, partitions=1)
    service.engine.send(inputs([{**PAGE, "subject": "Rock"}]))
    assert [page.subject for _, page in service.view.rows(PAGES)] == ["Orlen Light"]
    assert "withdraw some" in service.rejected[0]["reason"]


def test_a_withdrawal_reaches_every_language_and_reads_no_page():
    german = {**PAGE, "lang": "de", "fetched": True}
    service = EmbeddedService(
        PAGE, german, *({**PAGE, "subject": f"Rock {n}"} for n in range(3)), partitions=1
    )
    service.engine.restart()
    with patch.object(Table, "decode", autospec=True, side_effect=Table.decode) as decode:
        service.send(WITHDRAWAL)
    assert not {PAGES.name, FETCHED.name} & {call.args[0].name for call in decode.call_args_list}
    assert (service.view.count(PAGES), service.view.count(FETCHED)) == (3, 0)


def test_a_withdrawal_reaches_a_page_stored_before_languages_were_listed():
    with patch("agents.depth.references.References._languages", return_value={}):
        service = EmbeddedService(PAGE, partitions=1)
    assert service.view.count(LANGUAGES) == 0
    service.send({**PAGE, "subject": "Fels", "lang": "de"}, WITHDRAWAL)
    assert [page.subject for _, page in service.view.rows(PAGES)] == ["Fels"]


def test_a_withdrawal_takes_a_rejected_reference_too_and_none_that_came_later():
    keep = reference_filter(json.dumps(WITHDRAWAL).encode(), 10)
    too_long = json.dumps({**PAGE, "text": "word " * 210_000}).encode()
    assert keep(too_long, 9) == []
    assert keep(too_long, 11) == [too_long]
    assert keep(b"{broken", 9) == [b"{broken"]
    assert reference_filter(b'{"action": "forget", "source": "reference"}', 10)(b"{broken", 9) == []
    assert reference_filter(b'{"action": "forget", "source": "Wire"}', 10) is None


@pytest.mark.parametrize("withdrawn_first", [False, True], ids=["in order", "as in a rebuild"])
@pytest.mark.parametrize(
    "faulty",
    [
        {"subject": "Orlen_LIGHT", "txt": "A wyvern."},
        {"subject": "Orlen Light", "text": "A wyvern é. " * 100_000},
        {"text": "A wyvern. " * 110_000, "subject": "Orlen Light"},
    ],
    ids=["other spelling", "cut short", "cut before its subject"],
)
def test_a_withdrawal_takes_the_reference_out_of_the_rejected_records(faulty, withdrawn_first):
    other = {"kind": "reference", "subject": "Rock", "text": "A gull. " * 140_000}
    steps = [(1, {"kind": "reference", **faulty}), (2, WITHDRAWAL)]
    service = arriving(EmbeddedService(), (0, other), *steps[:: -1 if withdrawn_first else 1])
    [kept] = service.client.rejected()
    assert b"A gull." in kept.bytes


def test_forgetting_reaches_a_rejected_article_that_was_cut_short():
    service = EmbeddedService({"source": "Wire", **article("long", "A wyvern. " * 110_000)})
    assert len(service.client.rejected()) == 1
    assert service.send(correction("forget", source="Wire", id="long")).client.rejected() == []


@pytest.mark.parametrize(
    ("subject", "found"),
    [
        ("the earthquake in Varn", True),
        ("#VarnQuake", True),
        ("Varn's 2024 earthquake", True),
        ("Kessian earthquake", True),
        ("1998 Varn earthquake", False),
        ("Dorn earthquake", False),
        ("Varn election", False),
        ("earthquake", False),
    ],
)
def test_which_wordings_name_a_reference(subject, found):
    lead = terms_of("earthquake strike Varn town Kessia".split(), "en")
    assert bool(likeness(name_of(subject, "en"), name_of("2024 Varn earthquake", "en"), lead)) == found


@pytest.mark.parametrize("first", [True, False])
def test_a_reference_serves_another_wording_until_it_is_withdrawn(first):
    tweets = [
        *said(TUNNEL, subject="the lighthouse Orlen Light"),
        *said(KNOWN[:1], "k", subject="#OrlenLight"),
    ]
    service = EmbeddedService(*([PAGE, *tweets] if first else [*tweets, PAGE]), partitions=4)
    assert service.documents["k0"]["depth"] < 0.5 < service.documents["t0"]["depth"]
    assert [finding["subject"] for finding in service.story("light")["findings"]] == ["Orlen Light"]
    service.engine.restart()
    assert service.send(WITHDRAWAL).story("light")["findings"] == []
    assert "whale" not in service.stored_text()


def as_release_0_1_0_stored_it():
    with patch.object(SharedPages, "put", return_value=False):
        return EmbeddedService(PAGE, *said(TUNNEL, subject="the lighthouse Orlen Light"), partitions=4)


def test_a_reference_that_release_0_1_0_stored_serves_other_wordings_after_a_start():
    service = as_release_0_1_0_stored_it()
    on_start = topology(service.settings).on_start
    assert service.story("light")["findings"] == []
    service.engine.send(on_start(service.view))
    assert [finding["subject"] for finding in service.story("light")["findings"]] == ["Orlen Light"]
    assert on_start(service.view) == []


@pytest.mark.parametrize("withdrawal", [WITHDRAWAL, correction("forget", source="reference")])
def test_a_start_does_not_bring_back_a_reference_whose_withdrawal_was_waiting(withdrawal):
    service = as_release_0_1_0_stored_it()
    starters = topology(service.settings).on_start(service.view)
    service.send(withdrawal).engine.send(starters)
    assert starters
    assert "whale" not in service.stored_text()


def test_a_new_reference_is_compared_with_each_subject_only_once():
    pages = [{**PAGE, "subject": f"Rock {name}"} for name in "ABCDEFGH"]
    tweets = [each for n in range(10) for each in said([f"Gull {n} is back."], f"g{n}", subject=f"Bay {n}")]
    service = EmbeddedService(*pages, *tweets, partitions=1)
    with patch("agents.depth.shared_pages.likeness", wraps=likeness) as compared:
        service.send(PAGE)
    assert compared.call_count == len(tweets)
