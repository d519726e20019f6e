"""Injects faults into a service on three brokers and a replicated Redis, in rounds that are each verified."""

import argparse
import json
import logging
import random
import statistics
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from benchmarks.chaos import migrations
from benchmarks.chaos.deployment import Deployment
from benchmarks.chaos.faults import FAULTS
from benchmarks.chaos.run import Round

FAULTS_A_CHECK = 25
KILLS_AN_UPGRADE = 6
ROUNDS_A_MIGRATION = (
    3  # one begins with an upgrade, the next by raising the partitions, the third with neither
)


def plan(seed, names, count):
    """Each kind by its share. The halves of a share fall to odd and even seeds in turn."""
    scale = count / sum(FAULTS[name].share for name in names)
    faults = [
        name
        for number, name in enumerate(names)
        for _ in range(int(FAULTS[name].share * scale + (0.75 if (seed + number) % 2 else 0.25)))
    ]
    random.Random(seed).shuffle(faults)
    # Dealt out lane by lane, so that every part has about as much for each lane to do.
    faults.sort(key=lambda name: FAULTS[name].lane)
    parts = max(1, round(count / FAULTS_A_CHECK))
    return [faults[part::parts] for part in range(parts)]


def play(deployment, release, seed, options):
    def report(name):
        print(time.strftime("%X"), f"round {seed}: {name}", flush=True)

    started, problems = time.monotonic(), []
    upgrades = seed % ROUNDS_A_MIGRATION == 0
    with Round(
        deployment, seed, without=options.without, report=report, partitions=4 if upgrades else 2
    ) as run:
        try:
            if upgrades:
                migrations.upgrade(run, release, KILLS_AN_UPGRADE)
            elif seed % ROUNDS_A_MIGRATION == 1:
                problems += migrations.raise_partitions(run)
            else:
                run.start()
            run.open()
            for part in plan(seed, options.only, options.faults):
                run.inject(*part)
                report(f"recovered in {run.recoveries[-1]} s")
            problems += run.verify()
        except Exception:
            problems += [f"the round did not finish: {traceback.format_exc()}"]
        delivered = run.readers.webhook.ids
        return {
            "seed": seed,
            "problems": problems,
            "faults": run.counted,
            "links": run.links,
            "records": run.traffic.kinds,
            "recoveries": run.recoveries,
            "losses": run.losses,
            "alerts": len(run.readers.streamed),
            "webhook_repeats": len(delivered) - len(set(delivered)),
            "seconds": round(time.monotonic() - started),
        }


def summarize(rounds):
    exact = [each for each in rounds if not each["problems"]]
    for field in ("faults", "links", "records"):
        counts = sum((Counter(each[field]) for each in exact), Counter())
        print(
            f"\n{counts.total():5} {field}",
            *(f"{n:5}   {name}" for name, n in counts.most_common()),
            sep="\n",
        )
    recoveries, losses = ([n for each in exact for n in each[field]] for field in ("recoveries", "losses"))
    if recoveries:
        median = statistics.median(recoveries)
        print(f"\n{len(recoveries)} recoveries: median {median:.1f} s, most {max(recoveries)} s")
    print(f"Redis lost commits {len(losses)} times, of {sum(losses)} records in all")
    print(
        *(f"{sum(each[f] for each in exact)} {f}" for f in ("alerts", "webhook_repeats", "seconds")), sep=", "
    )
    for each in rounds:
        for problem in each["problems"]:
            print(f"Round {each['seed']}: {problem}")
    print(f"{len(exact)} of {len(rounds)} rounds lost and doubled nothing.")
    return len(exact) == len(rounds)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=10)
parser.add_argument("--faults", type=int, default=100, help="in each round")
parser.add_argument("--seed", type=int, default=1, help="of the first round; each next one has one more")
parser.add_argument("--only", nargs="+", choices=FAULTS, default=list(FAULTS))
parser.add_argument("--without", nargs="+", choices=["fence", "dedup"], default=[])
parser.add_argument("--home", type=Path, help="keep the data and logs in this new folder")
parser.add_argument("--results", type=Path, help="add each round to this file, and sum up all that it holds")
options = parser.parse_args()
logging.disable()  # the recount would log every poisoned record

with tempfile.TemporaryDirectory() as scratch:
    home, results = (options.home or Path(scratch)).resolve(), options.results or Path(scratch, "results")
    if options.rounds:
        release = migrations.Release(home / "release")
        with Deployment(home) as deployment:
            for seed in range(options.seed, options.seed + options.rounds):
                result = play(deployment, release, seed, options)
                print(f"round {seed}:", result["problems"] or "exact", flush=True)
                with results.open("a") as file:
                    print(json.dumps(result), file=file)
    sys.exit(not summarize([json.loads(line) for line in results.read_text().splitlines()]))
