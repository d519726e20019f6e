"""Injects faults while real news flows, then verifies the state and the alerts."""

import argparse
import logging
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from itertools import chain
from pathlib import Path

from benchmarks.chaos.run import FAULTS, chaos
from benchmarks.chaos.verifier import verify
from benchmarks.common import read_rows

RECOVERY_SECONDS = 30

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("articles", type=Path)
parser.add_argument("tweets", type=Path)
parser.add_argument("--faults", type=int, default=200)
parser.add_argument("--only", nargs="+", choices=FAULTS, default=FAULTS)
parser.add_argument("--without", nargs="+", choices=["fence", "dedup"], default=[])
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--home", type=Path, help="keep the data and logs in this new folder")
options = parser.parse_args()
logging.disable()  # the recount would log every poisoned record

tweets = ({**row, "kind": "tweet"} for row in read_rows(options.tweets))
records = chain.from_iterable(zip(read_rows(options.articles), tweets, strict=False))
plan = [options.only[n % len(options.only)] for n in range(options.faults)]
random.Random(options.seed).shuffle(plan)
recoveries = defaultdict(list)
with (
    tempfile.TemporaryDirectory() as scratch,
    chaos(options.home or Path(scratch), records, seed=options.seed, without=options.without) as run,
):
    for number, fault in enumerate(plan, 1):
        recoveries[fault].append(run.inject(fault))
        print(f"{number:4} {fault:20} {recoveries[fault][-1]:5.1f} s", flush=True)
    problems, status = verify(run.service, run.acknowledged), run.service.engine.status()
    print(f"\n{status.accepted} accepted, {status.rejected} rejected, {len(run.service.alerts())} alerts")
for fault, seconds in sorted(recoveries.items()):
    median = statistics.median(seconds)
    print(f"{fault:20} {len(seconds):4} times, median {median:.1f} s, most {max(seconds):.1f} s")
print("\n".join(problems) or "Nothing was lost or doubled.")
sys.exit(bool(problems) or max(map(max, recoveries.values())) > RECOVERY_SECONDS)
