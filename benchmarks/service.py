"""Sends a file through `up`, `publish`, `status --wait` and `export`, and accounts for it."""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import read_rows
from benchmarks.stories_harness import b_cubed
from tests.live import Service, addresses

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("articles", type=Path)
parser.add_argument("--count", type=int, help="only the first so many")
parser.add_argument("--watches", type=int, default=0, help="watch so many of the commonest full names")
parser.add_argument("--labels", type=Path, help="each article's id and true story, to score the clustering")
parser.add_argument("--out", type=Path, default=Path("out"))
options = parser.parse_args()

rows = read_rows(options.articles, options.count)
names = Counter(name for row in rows for name in set(re.findall(r"[A-Z][a-z]+ [A-Z][a-z]+", row["text"])))
common = [name for name, _ in names.most_common(options.watches)]
watches = [{"kind": "watch", "id": name, "query": f'"{name}"'} for name in common]
with tempfile.TemporaryDirectory() as home, Service(addresses(home)) as service:
    service.spawn("up", "--workers", "2")
    service.run("status", "--wait", "500")
    if watches:
        service.run("publish", "-", input="".join(json.dumps(row) + "\n" for row in watches))
        service.run("status", "--wait", "60")
    started = time.monotonic()
    service.run("publish", "-", input="".join(json.dumps(row) + "\n" for row in rows))
    [status] = service.json("status", "--wait", "590")
    seconds = time.monotonic() - started
    service.run("export", "--out", options.out)
    service.stop()

stories = {row["id"]: row["story"] for row in read_rows(options.out / "documents.jsonl")}
sent = len(rows) + len(watches)
print(f"{sent} sent, {status['accepted']} accepted, {status['rejected']} rejected, {len(stories)} exported")
print(f"{len(rows) / seconds:.1f} articles a second")
alerts = read_rows(options.out / "alerts.jsonl")
print(f"{len(alerts)} alerts, {sum(bool(alert['watches']) for alert in alerts)} of them for a watch")
if options.labels:
    truth = {row["id"]: row["story"] for row in read_rows(options.labels)}
    print("B-cubed precision, recall and F1: {:.3f} {:.3f} {:.3f}".format(*b_cubed(stories, truth)))
