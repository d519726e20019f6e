"""The chaos run's verifier notices when a safeguard is missing."""

from benchmarks.chaos.run import chaos
from benchmarks.chaos.verifier import verify
from tests.service.test_chaos import endless_news


def test_the_verifier_fails_without_de_duplication(tmp_path):
    with chaos(tmp_path, endless_news(), without=["dedup"]) as run:
        run.inject("kill_before_trim")
        assert any("processed" in problem for problem in verify(run.service, run.acknowledged))


def test_the_verifier_fails_without_the_fence(tmp_path):
    with chaos(tmp_path, endless_news(), without=["fence"]) as run:
        run.wake_a_stale_owner_of_stories()
        assert any(problem.startswith("stories.") for problem in verify(run.service, run.acknowledged))
