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


def test_the_verifier_fails_without_de_duplication(tmp_path):
    with chaos(tmp_path, endless_news(), without=["dedup"]) as run:
        run.inject("kill_before_trim")
        assert any("processed" in problem for problem in verify(run.service, run.acknowledged))


def test_the_verifier_fails_without_the_fence(tmp_path):
    with chaos(tmp_path, endless_news(), without=["fence"]) as run:
        run.wake_a_stale_owner_of_stories()
        assert any(problem.startswith("stories.") for problem in verify(run.service, run.acknowledged))
