"""Records that kill real workers, and records too large for one command of Redis."""

import signal
from concurrent.futures import ThreadPoolExecutor

from stream.kafka.attempts import MAX_ATTEMPTS
from tests.live import PATIENCE, until
from tests.service.bank import Bank


def test_a_record_that_kills_its_workers_is_rejected_and_the_rest_of_its_batch_is_processed(environment):
    def outcome(way):
        with Bank(environment) as bank:
            bank.send("payments", "a", "b", way, "c", "d")
            bank.spawn()

            def caught_up():
                if bank.workers[-1].poll() is not None:
                    assert len(bank.workers) <= MAX_ATTEMPTS + 2
                    bank.spawn()
                return bank.engine.settle(0.5)

            until(caught_up)
            [refusal] = bank.refusals()
            assert (refusal.agent, refusal.bytes) == ("bookkeeper", f'"{way}"'.encode())
            assert f"{MAX_ATTEMPTS} workers died" in refusal.reason
            assert bank.journal() == ["a", "b", "c", "d"]
            return bank.workers[0].returncode

    with ThreadPoolExecutor(4) as pool:  # side by side, as most of the time is Kafka's wait for a dead worker
        codes = list(pool.map(outcome, ["segfault", "killed", "memory", "hang"]))
    assert codes == [-signal.SIGSEGV, -signal.SIGKILL, 1, 1]


def test_a_record_is_not_blamed_for_workers_that_end_for_other_reasons(environment, tmp_path):
    with Bank(environment) as bank:
        bank.send("payments", f"wait {tmp_path}")

        def worker_on_the_record():
            worker = bank.spawn()
            until((tmp_path / str(worker.pid)).exists)
            return worker

        for _ in range(MAX_ATTEMPTS + 1):
            worker = worker_on_the_record()
            with bank.store.connection() as client:  # the worker finds its state gone, and ends
                client.rename(bank.store.key("generation"), bank.store.key("aside"))
                assert worker.wait(PATIENCE) == 1
                client.rename(bank.store.key("aside"), bank.store.key("generation"))
        worker_on_the_record().kill()
        worker_on_the_record()
        (tmp_path / "go").touch()
        bank.settle()
        assert (bank.journal(), bank.refusals()) == ([f"wait {tmp_path}"], [])

        # Records that come after the hand-over are not noted at all.
        with bank.store.connection() as client:
            notes = client.info("commandstats")["cmdstat_hincrby"]["calls"]
            bank.send("payments", "later")
            bank.settle()
            assert client.info("commandstats")["cmdstat_hincrby"]["calls"] == notes
            assert not client.keys(bank.store.key("attempts", "*"))


def test_a_batch_of_large_records_reaches_redis_in_small_values(environment):
    with Bank(environment) as bank, bank.store.connection() as client:
        client.config_set("proto-max-bulk-len", "4mb")  # in place of 512 MB
        try:
            bank.send("payments", "large 9", "large 10", "large 11")
            bank.spawn()
            bank.settle()
        finally:
            client.config_set("proto-max-bulk-len", "512mb")
        assert (len(bank.journal()), bank.refusals()) == (30, [])
