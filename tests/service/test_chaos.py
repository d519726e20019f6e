"""The short form of `python -m benchmarks.chaos`."""

from itertools import count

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
        run.wake_a_stale_owner_of_stories()
        for fault in FAULTS:
            run.inject(fault)
        assert verify(run.service, run.acknowledged) == []
        assert {"novelty", "story"} <= {alert["kind"] for alert in run.service.alerts()}
        assert {record["agent"] for record in run.service.rejected} == {"intake", "novelty"}
