"""What a removal costs, in a small state and in a large one. Each runs in a child, under a cap."""

import argparse
import gc
import random
from collections import Counter

from agents.core.identity import iso_time
from agents.intake.fields import TOPICS
from benchmarks.capped import run_capped
from benchmarks.common import agents_cpu
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

REPOSTS, WATCHES, REPEATS, TWEETS_AN_ARTICLE = 500, 1_000, 100, 10
START = 1_714_550_400


def text(seed: str, sentences: int) -> str:
    chance = random.Random(seed)
    words = ["".join(chance.choices("bdgklmprstaeiou", k=7)) for _ in range(8 * sentences)]
    return " ".join(f"The {' '.join(words[at : at + 8])}." for at in range(0, len(words), 8))


def document(kind: str, number: int, **fields: object) -> dict[str, object]:
    name = f"{kind}{number}"
    return {
        "kind": kind,
        "id": name,
        "source": name,
        "text": text(name, 6 if kind == "article" else 1),
        "lang": "en",
        "published_at": iso_time(START + number),
        **fields,
    }


def removal(action: str, **arguments: str) -> dict[str, object]:
    return {"kind": "correction", "action": action, **arguments}


def measure(articles: int) -> dict[str, tuple[float, str]]:
    """For each case, the CPU seconds of all agents, and the busiest agent."""
    engine = EmbeddedEngine(topology(load_settings()))

    def cost(records: list[dict[str, object]], times: int = 1) -> tuple[float, str]:
        gc.collect()  # or a full collection of the whole state falls on some case by chance
        before = agents_cpu(engine)
        engine.send(Input(TOPICS[record["kind"]], encode(record)) for record in records)
        used: Counter[str] = agents_cpu(engine) - before
        assert not engine.status().rejected
        return used.total() / times, used.most_common(1)[0][0]

    cost([{"kind": "watch", "id": f"w{n}", "query": f"word{n}"} for n in range(WATCHES)])
    cost([document("article", n) for n in range(articles)])
    tweets = range(articles * TWEETS_AN_ARTICLE)
    cost([document("tweet", n, story="crowd", platform_author=f"x:{n}") for n in tweets])
    post = document("tweet", -1)
    reposts = [post | {"id": f"r{n}", "source": f"@r{n}", "repost_of": post["id"]} for n in range(REPOSTS)]
    cases = {
        "Forget an unknown id": lambda n: removal("forget", source="article0", id=f"unknown{n}"),
        "Forget an unknown source": lambda n: removal("forget", source=f"unknown{n}"),
        "Delete an unknown post": lambda n: removal("delete_post", id=f"unknown{n}"),
        "Delete an unknown account": lambda n: removal("delete_account", id=f"unknown{n}"),
        "Rename an unknown story": lambda n: removal("rename", story=f"unknown{n}", title="Nothing"),
        "Forget a source of one article": lambda n: removal("forget", source=f"article{n}"),
        "Delete a tweet of the one large story": lambda n: removal("delete_post", id=f"tweet{n}"),
        "Delete an account of one tweet": lambda n: removal("delete_account", id=f"x:{REPEATS + n}"),
    }
    return {
        **{name: cost([case(n) for n in range(REPEATS)], REPEATS) for name, case in cases.items()},
        f"Read a post with {REPOSTS} reposts": cost([post, *reposts]),
        "Delete that post": cost([removal("delete_post", id=str(post["id"]))]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2_000, help="in the large state")
    sizes = (2 * REPEATS, parser.parse_args().articles)
    runs = [run_capped(measure, size, megabytes=3_000, cpu_seconds=60 + size // 20) for size in sizes]
    for size, run in zip(sizes, runs, strict=True):
        print(f"{size:,} articles, {size * TWEETS_AN_ARTICLE:,} tweets: {run.peak_megabytes:.0f} MB")
    for name, (small, _) in runs[0].result.items():
        large, busiest = runs[1].result[name]
        print(f"{name:40} {small * 1000:8.2f} ms {large * 1000:8.2f} ms {large / small:5.2f}x  {busiest}")
