"""Measures developments and their alerts on three labelled periods of news, through `newsloom.analyze`.

python -m benchmarks.developments DATA                 # with the shipped weights
python -m benchmarks.developments DATA --held-out DIR  # each period with weights fitted on the other two

`python -m training.developments DATA --held-out DIR` writes those weights.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import newsloom
from agents.core.alerts import Alert
from agents.developments.queries import Development
from benchmarks.stories_harness import rows_of

BACKFILL_DAYS = 7
Row = dict[str, Any]


@dataclass
class Period:
    start: str
    articles: list[Row]  # a week of backfill, and then the labelled ones
    labels: dict[str, Row]


def periods_of(data: Path) -> list[Period]:
    news, labelled = rows_of(data, "allsides/articles"), defaultdict[str, dict[str, Row]](dict)
    for row in rows_of(data, "developments/labels"):
        labelled[row["period"]][row["id"]] = row
    periods = []
    for start, labels in labelled.items():
        before = str(date.fromisoformat(start) - timedelta(BACKFILL_DAYS))
        rows = [row for row in news if row["id"] in labels or before <= row["published_at"][:10] < start]
        periods.append(Period(start, [row | {"backfill": row["id"] not in labels} for row in rows], labels))
    return periods


def figures(runs: Iterable[tuple[Period, Sequence[Development], Sequence[Alert]]]) -> dict[str, float]:
    """Each run has its developments, the most important first, and its alerts in the order raised."""
    alerted, fresh, ranked, pairs, articles, count = [], [], [], [], 0, 0
    for period, developments, alerts in runs:
        labels, day = period.labels, {row["id"]: row["published_at"][:10] for row in period.articles}
        names = {key: row["development"] for key, row in labels.items() if row["development"]}
        major = {names[key]: day[key] for key in reversed(labels) if labels[key]["label"] == "major"}
        told: dict[str, str] = {}
        for key in (alert.evidence[0].document.id for alert in alerts):
            if new := key in names and names[key] not in told:
                told[names[key]] = day[key]
            if new or labels[key]["label"] != "unsure":
                fresh.append(new)
        articles, count = articles + len(labels), count + len(alerts)
        alerted += [name in told and told[name] <= first for name, first in major.items()]
        found = [each for each in developments if each.document.id in labels]
        ranked += [name in {names.get(each.document.id) for each in found[: len(major)]} for name in major]
        home = {document.id: each.id for each in found for document in each.documents}
        pairs += [(names[a] == names[b], home.get(a, a) == home.get(b, b)) for a, b in combinations(names, 2)]
    return {
        "major ones alerted on their day": fmean(alerted),
        "alerts that tell a new one": fmean(fresh),
        "articles an alert": articles / count,
        "major ones in the top ranks": fmean(ranked),
        "pair F1": 2 * sum(map(all, pairs)) / sum(map(sum, pairs)),
    }


def show(title: str, values: Mapping[str, float]) -> None:
    print(f"{title}:", ", ".join(f"{name} {value:.3f}" for name, value in values.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="DIR")
    arguments, runs = parser.parse_args(), []
    for period in periods_of(arguments.data):
        weights = (
            {"developments_model": arguments.held_out / f"{period.start}.json"} if arguments.held_out else {}
        )
        client = newsloom.analyze(period.articles, **weights)
        runs.append((period, client.developments(), client.alerts(kind=["story", "novelty"])))
        show(period.start, figures(runs[-1:]))
    show("all periods", figures(runs))


if __name__ == "__main__":
    main()
