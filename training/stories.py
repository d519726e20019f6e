"""Builds agents/stories/model.json and common_words.json. See cards/stories.md.

python -m training.stories DATA              # writes both
python -m training.stories DATA --held-out   # writes nothing, and scores on what each fit did not see
"""

import argparse
import json
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import log_softmax

from agents.core.documents import Document
from agents.core.identity import DAY
from agents.stories.corpus import Frequencies, slots_of
from agents.stories.index import CANDIDATES, StoryIndex
from agents.stories.matching import MODEL, Model, Scorers, features, is_brief
from agents.stories.profile import Profile, profile_of
from agents.stories.records import features_of
from agents.text.linear import Linear
from agents.text.vectors import Floats
from agents.text.words import COMMON_WORDS
from benchmarks.stories_harness import b_cubed, cluster, read_documents, rows_of

LABELLED = ("gva_incidents", "ecb_plus", "basil")
FULL = "body lead names_found names_recalled own_names core_missed near age size crowd".split()
MERGE = "lead names_found names_recalled own_names core_missed core_added near age size query_size".split()
BRIEF = "body names_found names_recalled own_names shared near age crowd".split()
MEANING = ["meaning", "young_distance"]
CROWDING = 200
STARTS, START_ARTICLES = 10, 50
RIDGE = 0.05
# The labelled sets hold no running topic and no chatter, so these are not fitted. They were set by
# reading the stories made of a national news stream and of tweets.
SET_WEIGHTS = {"late_size": -3.0, "late_crowd": -1.0, "sprawl": -12.0, "lone": -2.0}
# Nor do they hold unrelated events in one town. This was set on fictional ones.
NAMES_ALONE = -100.0
# A fit on true stories is too wary: in the agent, one wrongly begun story goes on to draw others away.
JOINING_ODDS = 0.5
MIN_PER_MILLE = 5


@dataclass
class Choice:
    """The candidates for one query, of which one is right, or none (-1)."""

    candidates: list[dict[str, float]]
    right: int


@dataclass
class Stream:
    documents: list[Document]
    stories: Mapping[str, str]  # by document id
    headlines: list[Document]  # the same articles with their text left out


def replay(
    documents: Sequence[Document], stories: Mapping[str, str]
) -> Iterator[tuple[str, Profile, StoryIndex, Frequencies]]:
    """Each document's story and profile, and the true stories of all the documents before it."""
    index, frequencies = StoryIndex(), Frequencies()
    for document in documents:
        profile, story = profile_of(document, ()), stories[document.ref.id]
        frequencies.count(slots_of(profile.terms), document.lang, 1)
        if len(profile.terms):
            profile = profile.trimmed(frequencies)
            yield story, profile, index, frequencies
            if story in index.profiles:
                profile = index.profiles[story].plus(profile, frequencies)
            index.put(story, profile)


def assignment_choices(
    documents: Sequence[Document], stories: Mapping[str, str], *, brief: bool
) -> Iterator[Choice]:
    for story, profile, index, frequencies in replay(documents, stories):
        names = index.candidates(profile)
        if names:
            rows = features(profile, [index.profiles[name] for name in names], frequencies)
            kept = {
                n: row
                for n, row in zip(names, rows, strict=True)
                if is_brief(profile, index.profiles[n]) == brief
            }
            if kept:
                yield Choice(list(kept.values()), list(kept).index(story) if story in kept else -1)


def merging_choices(stream: Stream) -> Iterator[Choice]:
    """Each story is dealt into two parts, which should find each other and nothing else."""
    parts = {
        name: f"{story} {zlib.crc32(name.encode()) % 3 == 0:d}" for name, story in stream.stories.items()
    }
    for part, profile, index, frequencies in replay(stream.documents, parts):
        if part in index.profiles:
            query = index.profiles[part].plus(profile, frequencies)
            names = index.candidates(query, {part})
            rows = features(query, [index.profiles[name] for name in names], frequencies) if names else []
            for name, row in zip(names, rows, strict=True):
                yield Choice([row], 0 if name[:-1] == part[:-1] else -1)


def fit(choices: Sequence[Choice], names: Sequence[str]) -> Linear:
    """A conditional logit: a softmax over the candidates and a new story, whose score is 0."""
    values = np.zeros((len(choices), CANDIDATES + 1, len(names) + 1))
    absent = np.zeros(values.shape[:2])
    for i, choice in enumerate(choices):
        values[i, : len(choice.candidates)] = [[1, *(row[n] for n in names)] for row in choice.candidates]
        absent[i, len(choice.candidates) : -1] = -1e3
    right = np.arange(len(choices)), [choice.right for choice in choices]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(values @ weights + absent, axis=1)
        errors = np.exp(logs)
        errors[right] -= 1
        gradient = np.tensordot(errors, values) + 2 * RIDGE * np.r_[0, weights[1:]]
        return RIDGE * (weights[1:] ** 2).sum() - logs[right].sum(), gradient

    bias, *weights = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x.round(2).tolist()
    return Linear(bias, dict(zip(names, weights, strict=True)) | SET_WEIGHTS)


@dataclass
class Examples:
    full: list[Choice]
    brief: list[Choice]
    merge: list[Choice]


def examples_of(stream: Stream) -> Examples:
    brief = (stream.headlines, crowded(mixed(stream))) if stream.headlines else ()
    return Examples(
        list(assignment_choices(stream.documents, stream.stories, brief=False)),
        [choice for each in brief for choice in assignment_choices(each, stream.stories, brief=True)],
        list(merging_choices(stream)),
    )


def fit_scorers(examples: Sequence[Examples], more: Sequence[str] = ()) -> Scorers:
    return Scorers(
        fit([choice for each in examples for choice in each.full], [*FULL, *more]),
        fit([choice for each in examples for choice in each.brief], [*BRIEF, *more]),
        fit([choice for each in examples for choice in each.merge], [*MERGE, *more]),
    )


def train(streams: Sequence[Stream]) -> Model:
    whole = [examples_of(stream) for stream in streams]
    young = [examples_of(start) for stream in streams for start in cold_starts(stream)]
    by_meaning = fit_scorers(whole + young, MEANING)
    by_meaning.full.bias = round(by_meaning.full.bias + JOINING_ODDS, 2)
    for linear in (by_meaning.full, by_meaning.brief, by_meaning.merge):
        linear.weights["names_alone"] = NAMES_ALONE
    return Model(by_meaning, fit_scorers(whole))


def cold_starts(stream: Stream, seed: int = 0) -> Iterator[Stream]:
    """What a new service might get first: the articles of some events, as if all happened in a few days."""
    chance, events = random.Random(seed), sorted(set(stream.stories.values()))
    for _ in range(STARTS):
        rank = {event: chance.random() for event in events}
        # Only part of these events' articles come, so that some events have one and others many.
        pool = sorted(stream.documents, key=lambda d: rank[stream.stories[d.ref.id]])[: 3 * START_ARTICLES]
        times = {d.ref: i * DAY // 24 for i, d in enumerate(chance.sample(pool, START_ARTICLES))}
        documents, headlines = (
            sorted((replace(d, time=times[d.ref]) for d in each if d.ref in times), key=lambda d: d.time)
            for each in (stream.documents, stream.headlines)
        )
        yield Stream(documents, {d.ref.id: stream.stories[d.ref.id] for d in documents}, headlines)


def mixed(stream: Stream) -> list[Document]:
    """A third of the articles are cut down to their headlines, which stand in for tweets."""
    cut = {
        headline.ref: headline
        for headline in stream.headlines
        if zlib.crc32(headline.ref.id.encode()) % 3 == 1
    }
    return [cut.get(document.ref, document) for document in stream.documents]


def crowded(documents: Sequence[Document]) -> list[Document]:
    """The labelled streams are so thin that the same day all but means the same event. Real ones are not."""
    start = documents[0].time
    return [replace(d, time=start + (d.time - start) // CROWDING) for d in documents]


def common_words(documents: Sequence[Document]) -> dict[str, int]:
    """In how many of 1,000 articles each word stands: names left out, and in its quieter half of the time."""
    half = len(documents) // 2
    early, late = Counter[str](), Counter[str]()
    for i, document in enumerate(documents):
        terms = {term for sentence in document.sentences for term in sentence.terms if term.isalpha()}
        (early if i < half else late).update(terms.difference(features_of(document).name_terms))
    rates = {term: round(1000 * count / half) for term, count in sorted((early & late).items())}
    return {term: rate for term, rate in rates.items() if rate >= MIN_PER_MILLE}


def read_stream(data: Path, name: str) -> Stream:
    rows = rows_of(data, f"{name}/articles")
    stories = {label["id"]: label["story"] for label in rows_of(data, f"{name}/labels")}
    headlines = read_documents({**row, "text": ""} for row in rows if row["title"])
    return Stream(read_documents(rows), stories, headlines)


def cold_b_cubed(stream: Stream, model: Model) -> Floats:
    scores = [b_cubed(cluster(start.documents, model), start.stories) for start in cold_starts(stream, 1)]
    return np.asarray(np.mean(scores, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    streams = {name: read_stream(arguments.data, name) for name in LABELLED}
    if arguments.held_out:
        for name, stream in streams.items():
            model = train([other for other in streams.values() if other is not stream])
            print(f"{name}: B-cubed F1 {b_cubed(cluster(stream.documents, model), stream.stories)[2]:.3f}")
            precision, recall, _ = cold_b_cubed(stream, model)
            print(f"  in an empty service: precision {precision:.3f}, recall {recall:.3f}")
        return
    # A fifth of these articles is kept for scoring other analyses.
    rows = [row for row in rows_of(arguments.data, "allsides/articles") if zlib.crc32(row["id"].encode()) % 5]
    COMMON_WORDS.write_text(json.dumps({"en": common_words(read_documents(rows))}) + "\n")
    MODEL.write_bytes(msgspec.json.format(msgspec.json.encode(train(list(streams.values())))) + b"\n")


if __name__ == "__main__":
    main()
