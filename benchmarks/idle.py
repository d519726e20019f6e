"""The CPU and memory of `newsloom up` while nothing is published: python -m benchmarks.idle

It is measured before any input, and after the demo's sample, which loads every model. It takes five minutes,
and fails if a goal is missed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

from newsloom.idle import CHECK_SECONDS, IDLE_SECONDS
from newsloom.sample import SAMPLE
from tests.live import Service, addresses, until

MOST_CORES, MOST_MEGABYTES = 0.02, 1024  # beside Kafka
SETTLING_SECONDS = 10


def processes_of(up: int, home: Path) -> dict[str, psutil.Process]:
    children = {file.stem: int(file.read_text()) for file in sorted((home / "run").glob("*.pid"))}
    return {name: psutil.Process(pid) for name, pid in {"up": up, **children}.items()}


def cpu_used(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def measure(processes: dict[str, psutil.Process], seconds: float) -> dict[str, tuple[float, float]]:
    """Each one's share of a core, and its megabytes. Shared pages are divided among their processes."""
    before = {name: cpu_used(process) for name, process in processes.items()}
    time.sleep(seconds)
    return {
        name: ((cpu_used(process) - before[name]) / seconds, process.memory_full_info().pss / 2**20)
        for name, process in processes.items()
    }


def report(title: str, used: dict[str, tuple[float, float]]) -> bool:
    """Says whether the goals are met."""
    cores, megabytes = map(sum, zip(*(each for name, each in used.items() if name != "kafka"), strict=True))
    print(f"{title}: {cores:.1%} of a core and {megabytes:.0f} MB, beside Kafka")
    for name, (its_cores, its_megabytes) in used.items():
        print(f"  {name:10}{its_cores:7.2%}{its_megabytes:6.0f} MB", flush=True)
    return bool(cores <= MOST_CORES and megabytes <= MOST_MEGABYTES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30, help="of each measurement")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Service(addresses(home)) as service:
        up = service.spawn("up", "--workers", str(options.workers))
        until(
            lambda: sum(bool(worker.tasks) for worker in service.engine.status().workers) == options.workers
        )
        time.sleep(SETTLING_SECONDS)
        processes = processes_of(up.pid, Path(home))
        fresh = report("Before any input", measure(processes, options.seconds))
        service.run("publish", SAMPLE)
        service.settle()
        time.sleep(SETTLING_SECONDS)
        report("Just after the sample", measure(processes, options.seconds))
        time.sleep(IDLE_SECONDS + CHECK_SECONDS)
        rested = report("Once the models are unloaded", measure(processes, options.seconds))
        service.stop()
    if not (fresh and rested):
        sys.exit("A goal was missed.")


if __name__ == "__main__":
    main()
