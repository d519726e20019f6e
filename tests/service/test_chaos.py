"""The short form of `python -m benchmarks.chaos`, with one broker and one Sentinel."""

import pytest

from benchmarks.chaos.deployment import Deployment
from benchmarks.chaos.faults import pause_worker
from benchmarks.chaos.run import Round
from benchmarks.chaos.worker import FREEZE_STORIES


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("chaos"), brokers=1, sentinels=1) as deployment:
        yield deployment


def opened(deployment, **options):
    run = Round(deployment, seed=1, partitions=2, **options)
    run.start()
    return run


def wake_a_stale_owner_of_stories(run):
    """With no news flowing when it wakes, nothing can write over what it damages."""
    while not pause_worker(run, FREEZE_STORIES, "stories:accepted:0"):
        run.recover()
    run.recover()


def test_faults_that_overlap_leave_the_state_exact(deployment):
    with opened(deployment) as run:
        run.open()
        wake_a_stale_owner_of_stories(run)
        processes = "kill_worker", "kill_before_relay", "kill_before_trim", "kill_server", "poison"
        links = "slow_link", "cut_link", "break_link"
        run.inject(*processes, *links, "kill_broker", "fail_over_to_lagging_replica", "fill_redis_disk")
        assert list(run.verify()) == []
        assert run.losses and run.readers.streamed
        assert {"intake", "novelty"} <= {record["agent"] for record in run.service.rejected}


def test_the_verifier_fails_without_de_duplication(deployment):
    with opened(deployment, without=["dedup"]) as run:
        run.open()
        run.inject("kill_before_trim")
        assert any("processed" in problem for problem in run.verify())


def test_the_verifier_fails_without_the_fence(deployment):
    with opened(deployment, without=["fence"]) as run:
        run.open()
        wake_a_stale_owner_of_stories(run)
        assert any(problem.startswith("stories") for problem in run.verify())
