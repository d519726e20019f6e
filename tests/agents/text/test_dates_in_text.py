from datetime import date

import pytest

from agents.core.identity import DAY, iso_date
from agents.text.dates import days_in

WEDNESDAY = (date(2024, 5, 1) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It sank on Monday", ["2024-04-29"]),
        ("It sank on Wednesday", ["2024-05-01"]),
        ("It sank last Wednesday", ["2024-04-24"]),
        ("It sails next Monday", ["2024-05-06"]),
        ("It will sail on Friday", ["2024-05-03"]),
        ("It will sail , she said on Tuesday", ["2024-04-30"]),
        ("Yesterday it sank", ["2024-04-30"]),
        ("It sank on Sunday , April 21", ["2024-04-21"]),
        ("It sank on 3rd March 2019", ["2019-03-03"]),
        ("It sank on Dec. 30 , 2001", ["2001-12-30"]),
        ("It sank on Dec. 30", ["2023-12-30"]),
        ("It will sail on Dec. 30", ["2024-12-30"]),
        ("It sank on February 30", []),
        ("It sails every Friday", []),
        ("May told Harbour Today about March 2020", []),
    ],
)
def test_days_in_a_sentence(sentence, expected):
    assert [iso_date(day * DAY) for day, _ in days_in(sentence.split(), WEDNESDAY)] == expected
