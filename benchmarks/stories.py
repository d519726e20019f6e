"""The stories agent alone: its speed on one core, and its accuracy when partitions drift apart.

python -m benchmarks.stories DATA
"""

import argparse
import gc
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import structs

from agents.core.documents import Document
from agents.core.identity import DAY, DocRef
from agents.core.state import State
from agents.core.stories import STORIES
from agents.core.topics import ACCEPTED
from agents.stories.queries import infos, ranked
from benchmarks.common import cpu_seconds
from benchmarks.stories_harness import Runner, b_cubed, batches, cluster, read_documents, rows_of
from newsloom.settings import Settings
from stream.topics import partition_of

PARTITIONS, LONGEST_RUN, SEEDS = 4, 300, 3
MEASURED, LONG_ARTICLES = 500, 3500


def drifted(documents: Sequence[Document], seed: int) -> list[Document]:
    """As a consumer reads a backlog: runs of records from each partition, in no fair turn."""
    chance, read = random.Random(seed), list[Document]()
    queues = [[d for d in documents if partition_of(d.ref.key, PARTITIONS) == p] for p in range(PARTITIONS)]
    while queues := [queue for queue in queues if queue]:
        queue, count = chance.choice(queues), chance.randint(1, LONGEST_RUN)
        read += queue[:count]
        del queue[:count]
    return read


def measure(runner: Runner, documents: Sequence[Document], label: str) -> None:
    before, work = runner.view.count(STORIES), batches(ACCEPTED.name, documents)
    gc.freeze()  # as a worker does, or the collector would be timed on the benchmark's own input
    rate = len(documents) / cpu_seconds(partial(runner.run, work))
    print(f"{label}, after {before:,} stories: {rate:,.0f} a second")


def speed(articles: Sequence[Document], label: str) -> None:
    """The same last articles, after a tenth of the stream before them and after all of it."""
    earlier, measured = articles[:-MEASURED], articles[-MEASURED:]
    for count in (len(earlier) // 10, len(earlier)):
        runner = Runner()
        runner.run(batches(ACCEPTED.name, earlier[-count:]))
        measure(runner, measured, label)
    state = State(runner, Settings())
    listing = cpu_seconds(lambda: infos(state, ranked(state, "size")[:30]))
    runner.task.forget()
    late = structs.replace(measured[0], ref=DocRef("late", "1"), time=measured[-1].time + DAY)
    restart = cpu_seconds(partial(runner.run, batches(ACCEPTED.name, [late])))
    print(f"{label}: listing the largest takes {listing * 1000:.0f} ms, and a restart {restart:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data

    local = read_documents(rows_of(data, "gva_incidents/articles"))
    truth = {label["id"]: label["story"] for label in rows_of(data, "gva_incidents/labels")}
    in_order, *drifting = (
        b_cubed(cluster(order), truth)[2] for order in (local, *(drifted(local, s) for s in range(SEEDS)))
    )
    print(f"gva_incidents B-cubed F1: {in_order:.3f} in order; drifting", *(f"{f:.3f}" for f in drifting))
    speed(local, "gva_incidents articles")
    speed(read_documents(rows_of(data, "allsides/articles")[:LONG_ARTICLES]), "allsides articles")
    tweets = [row for row in rows_of(data, "crisislex/tweets") if row["lang"] == "en"][:5000]
    measure(Runner(), read_documents(tweets, "tweets"), "crisislex tweets")


if __name__ == "__main__":
    main()
