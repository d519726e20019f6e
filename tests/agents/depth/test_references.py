"""Which version of a reference stands, and what a withdrawal takes off the topic."""

import json
from unittest.mock import patch

from agents.depth.tables import PAGES
from newsloom.erasure import reference_filter
from tests.agents.depth.lighthouse import PAGE
from tests.support import Desk, correction, inputs

WITHDRAWAL = correction("forget", source="reference", id="orlen light")


def arriving(desk, *timed):
    for second, record in timed:
        with patch("time.time", return_value=1_800_000_000 + second):
            desk.send(record)
    return desk


def test_the_time_of_arrival_decides_and_not_the_order_of_reading():
    newer = {**PAGE, "text": "Orlen Light has a wyvern."}
    assert "granit" not in arriving(Desk(), (2, newer), (1, PAGE)).stored_text()
    desk = arriving(Desk(), (2, WITHDRAWAL), (1, PAGE))
    assert desk.view.count(PAGES) == 0
    assert arriving(desk, (3, newer)).view.count(PAGES) == 1


def test_a_reference_past_the_limit_is_rejected_and_displaces_none(monkeypatch):
    monkeypatch.setattr("agents.depth.references.MAX_PAGES", 1)
    desk = Desk(PAGE, partitions=1)
    desk.engine.send(inputs([{**PAGE, "subject": "Rock"}]))
    assert [page.subject for _, page in desk.view.rows(PAGES)] == ["Orlen Light"]
    assert "withdraw some" in desk.rejected[0]["reason"]


def test_a_withdrawal_takes_a_rejected_reference_too_and_none_that_came_later():
    keep = reference_filter(json.dumps(WITHDRAWAL).encode(), 10)
    too_long = json.dumps({**PAGE, "text": "word " * 210_000}).encode()
    assert keep(too_long, 9) == []
    assert keep(too_long, 11) == [too_long]
    assert keep(b"{broken", 9) == [b"{broken"]
    assert reference_filter(b'{"action": "forget", "source": "reference"}', 10)(b"{broken", 9) == []
    assert reference_filter(b'{"action": "forget", "source": "Wire"}', 10) is None
