"""Which records keep their place among the other input."""

import pytest

from newsloom.settings import Settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.kafka.order import MAX_AHEAD_RECORDS, Barrier, Order
from stream.topics import Message
from tests.stream.bank_worker import FLOW
from tests.support import correction


def test_records_that_need_no_order_run_only_so_far_ahead_of_earlier_input():
    order = Order(FLOW.stages[0])
    earlier_payment = order.turn(("payments", 0), 1000)
    order.barriers = {("rules", 0): Barrier(order.turn(("rules", 0), 2000), 10**9, earlier_payment)}
    allowed = [
        order.allows(Message(topic="rules", partition=0, offset=offset, value=b"remark", arrived=2))
        for offset in range(3 * MAX_AHEAD_RECORDS)
    ]
    assert allowed.count(False) == 3


@pytest.mark.parametrize(
    ("row", "keeps_its_place"),
    [
        (correction("delete_post", id="1"), False),
        (correction("delete_account", id="x:7"), False),
        (correction("rename", story="s", title='"action": "delete_account"'), True),
    ],
)
def test_a_platform_s_notices_make_no_document_wait(row, keeps_its_place):
    order = Order(topology(Settings()).stages[0])
    assert order.is_instruction("corrections", 0, encode(row)) == keeps_its_place
