"""How many tweets find the story of their event, and how many join one that is not theirs.

python -m benchmarks.tweet_stories DATA
"""

import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from agents.core.documents import Document
from benchmarks.stories_harness import cluster, read_documents, rows_of

OTHER_TWEETS = 60  # of each other crisis
SHOOTINGS, HEADLINE_EVERY = 600, 3


@dataclass
class Stream:
    documents: list[Document]  # in time order
    events: dict[str, str]  # of each article, and of each tweet that has a story to find
    groups: dict[str, str]  # of each tweet
    parts: dict[str, str]  # the crisis that each tweet was sent during

    def __post_init__(self) -> None:
        self.documents.sort(key=lambda document: document.time)

    def without(self, group: str) -> "Stream":
        kept = {key: each for key, each in self.groups.items() if each != group}
        documents = [d for d in self.documents if d.kind == "article" or d.ref.id in kept]
        return Stream(documents, self.events, kept, self.parts)


def crises(data: Path) -> Stream:
    """The articles and English tweets of three crises, and informative tweets on 14 other crises.

    Those are moved to the days of the three, so that a flood in Canada competes with one in Australia.
    """
    names = {row["subject"]: row["event"] for row in rows_of(data, "crisis_wikipedia/references")}
    events = {row["article_id"]: names[row["subject"]] for row in rows_of(data, "crisis_wikipedia/labels")}
    documents = read_documents(rows_of(data, "crisis_wikipedia/articles"))
    labels, rows = {row["id"]: row for row in rows_of(data, "crisislex/labels")}, defaultdict(list)
    for row in rows_of(data, "crisislex/tweets"):
        label = labels[row["id"]]
        if row["lang"] == "en" and (label["event"] in names.values() or label["label"] == "informative"):
            rows[label["event"]].append(row)
    others = [
        read_documents(rows[name][:OTHER_TWEETS], "tweets") for name in rows if name not in names.values()
    ]
    groups, parts, rng = {}, {}, random.Random(0)
    for number, name in enumerate(names.values()):
        tweets = read_documents(rows[name], "tweets")
        groups |= {tweet.ref.id: labels[tweet.ref.id]["label"] for tweet in tweets}
        events |= {tweet.ref.id: name for tweet in tweets if groups[tweet.ref.id] == "informative"}
        moved = []
        for other in (each[number :: len(names)] for each in others):
            times = sorted(tweet.time for tweet in rng.sample(tweets, len(other)))
            moved += [replace(tweet, time=time) for tweet, time in zip(other, times, strict=True)]
        groups |= {tweet.ref.id: "other_crisis" for tweet in moved}
        parts |= {tweet.ref.id: name for tweet in tweets + moved}
        documents += tweets + moved
    return Stream(documents, events, groups, parts)


def shootings(data: Path) -> Stream:
    """Many events that are much alike. Every third article comes as a tweet of its headline."""
    rows = rows_of(data, "gva_incidents/articles")[:SHOOTINGS]
    events = {row["id"]: row["story"] for row in rows_of(data, "gva_incidents/labels")}
    articles = read_documents(row for i, row in enumerate(rows) if i % HEADLINE_EVERY)
    headlines = [
        {"id": row["id"], "text": row["title"], "published_at": row["published_at"], "lang": "en"}
        for row in rows[::HEADLINE_EVERY]
        if row["title"]
    ]
    tweets = read_documents(headlines, "tweets")
    ids = [tweet.ref.id for tweet in tweets]
    return Stream(
        [*articles, *tweets], events, dict.fromkeys(ids, "headline"), dict.fromkeys(ids, "Shootings")
    )


def report(name: str, stream: Stream) -> None:
    """For each group of tweets, the shares that are in a story with an article: any, and on their event."""
    found, reported = cluster(stream.documents), defaultdict(set)
    for document in stream.documents:
        if document.kind == "article":
            reported[found[document.ref.id]].add(stream.events.get(document.ref.id, ""))
    results = defaultdict(list)
    for key, group in stream.groups.items():
        events = reported.get(found[key], set())
        for label in {group, f"{group}, {stream.parts[key]}" if group == "informative" else group}:
            results[label].append((bool(events), stream.events.get(key) in events))
    print(name)
    for label, pairs in sorted(results.items()):
        joined, right = map(fmean, zip(*pairs, strict=True))
        print(f"  {label}: {joined:.1%} of {len(pairs)} join" + (f", {right:.1%} rightly" if right else ""))


def report_all(three: Stream, alike: Stream) -> None:
    report("Three crises", three.without("other_crisis"))
    report("With tweets on other crises", three)
    report("Shootings", alike)


if __name__ == "__main__":
    report_all(crises(Path(sys.argv[1])), shootings(Path(sys.argv[1])))
