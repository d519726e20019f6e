from datetime import date

import pytest

from agents.core.identity import DAY, DocRef, iso_date
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from agents.text.dates import days_in
from newsloom.settings import load_settings

WEDNESDAY = (date(2024, 5, 1) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It sank on Monday", ["2024-04-29"]),
        ("It sank on Wednesday", ["2024-05-01"]),
        ("It sank last Wednesday", ["2024-04-24"]),
        ("It sails next Monday", ["2024-05-06"]),
        ("It will sail on Friday", ["2024-05-03"]),
        ("It will sail, she said on Tuesday", ["2024-04-30"]),
        ("The captain testifies on Friday", ["2024-05-03"]),
        ("The captain agreed to testify on Friday", ["2024-05-03"]),
        ("The judge said that the trial would open on Monday", ["2024-05-06"]),
        ("The crew met ahead of Friday's vote", ["2024-05-03"]),
        ("On Friday the ferry will sail again", ["2024-05-03"]),
        ("The ferry, which will be sold, was damaged on Friday", ["2024-04-26"]),
        ("The ferry has been missing since Friday", ["2024-04-26"]),
        ("The crew tried to reach it on Tuesday", ["2024-04-30"]),
        ("Yesterday it sank", ["2024-04-30"]),
        ("It sank on Sunday, April 21", ["2024-04-21"]),
        ("It sank on 3rd March 2019", ["2019-03-03"]),
        ("It sank on Dec. 30, 2001", ["2001-12-30"]),
        ("It sank on Dec. 30", ["2023-12-30"]),
        ("It will sail on Dec. 30", ["2024-12-30"]),
        ("It sank on February 30", []),
        ("It sails every Friday", []),
        ("May told Harbour Today about March 2020", []),
    ],
)
def test_days_in_a_sentence(sentence, expected):
    post = Post(kind="article", ref=DocRef("Wire", "a"), time=0, text=f"{sentence}.", lang="en")
    body = parse_posts([post], load_settings())[0].body
    assert [iso_date(day * DAY) for day, _ in days_in(body, body.sentences[0], WEDNESDAY)] == expected
