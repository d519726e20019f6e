"""The CPU and memory of `newsloom up` while nothing is published: python -m benchmarks.idle

The service first reads the demo's sample, so that its models are loaded. It fails if a goal is missed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

from newsloom.sample import SAMPLE
from tests.live import Service, addresses, until

MOST_CORES, MOST_MEGABYTES = 0.02, 1024  # beside Kafka
SETTLING_SECONDS = 15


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as home, Service(addresses(home)) as service:
        up = service.spawn("up")
        until(lambda: not service.engine.status().problems)
        service.run("publish", SAMPLE)
        service.settle()
        time.sleep(SETTLING_SECONDS)
        used = measure(processes_of(up.pid, Path(home)), seconds)
        service.stop()
    for name, (cores, megabytes) in used.items():
        print(f"  {name:10}{cores:6.1%} of a core {megabytes:6.0f} MB")
    cores, megabytes = map(sum, zip(*(each for name, each in used.items() if name != "kafka"), strict=True))
    print(f"Beside Kafka: {cores:.1%} of a core, and {megabytes:.0f} MB")
    if cores > MOST_CORES or megabytes > MOST_MEGABYTES:
        sys.exit("A goal was missed.")


if __name__ == "__main__":
    main()
