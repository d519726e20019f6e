"""The short form of `python -m benchmarks.chaos`."""

from itertools import count

import pytest

from benchmarks.chaos.run import FAULTS, chaos
from benchmarks.chaos.verifier import verify
from tests.support import sample


def endless_news():
    """The sample, again each year with other words."""
    posts = [record for record in sample() if record["kind"] != "reference"]
    for year in count(1990):
        for record in posts:
            yield {
                **record,
                "id": f"{year}-{record['id']}",
                "url": None,
                "published_at": record["published_at"].replace("2024", str(year)),
                "text": record["text"].replace(" the ", f" the {year} "),
            }


def test_each_kind_of_fault_leaves_the_state_exact(tmp_path):
    with chaos(tmp_path, endless_news()) as run:
        for fault in FAULTS:
            run.inject(fault)
        assert verify(run.service, run.acknowledged) == []
        assert {"novelty", "story"} <= {alert["kind"] for alert in run.service.alerts()}
        assert {record["agent"] for record in run.service.rejected} == {"intake", "novelty"}


@pytest.mark.parametrize(("safeguard", "fault"), [("dedup", "kill_before_trim"), ("fence", "pause_worker")])
def test_the_verifier_fails_without_a_safeguard(tmp_path, safeguard, fault):
    with chaos(tmp_path, endless_news(), without=[safeguard]) as run:
        run.inject(fault)
        assert verify(run.service, run.acknowledged)
