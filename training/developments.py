"""Builds agents/developments/model.json. See cards/developments.md.

python -m training.developments DATA                 # writes it, and prints the held-out figures
python -m training.developments DATA --held-out DIR  # also writes, for each period, a model fitted without it
"""

import argparse
import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from dataclasses import replace as replace_field
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agents.core.alerts import Alert
from agents.core.documents import Document
from agents.core.events import DocumentAdded, Event
from agents.core.inputs import ParsedPost
from agents.core.topics import ACCEPTED, RAISED
from agents.credibility.analysis import CREDIBILITY
from agents.developments.agent import DevelopmentsAgent
from agents.developments.analysis import DEVELOPMENTS
from agents.developments.features import english_features
from agents.developments.importance import importance_signals
from agents.developments.index import WINDOW, Index
from agents.developments.matching import pair_signals, place
from agents.developments.model import MODEL_FILE, Linear, Model, Signals
from agents.developments.queries import Development, development_of
from agents.developments.records import FEATURES, MIN_FOUNDER, Profile
from agents.developments.signals import FORMS, major_signals, report_signals
from agents.developments.tables import DEVELOPMENTS as ROWS
from agents.developments.tables import DevelopmentRow
from agents.intake.cleaning import clean
from agents.intake.documents import document_of
from agents.intake.parsing import parse_posts
from agents.intake.validation import validate
from agents.registry import STORY_FEATURES
from agents.stories.agent import StoriesAgent
from agents.text.encoder import SCALE, unpacked
from agents.text.lead import Opening
from agents.text.linear import logit
from benchmarks.developments import Period, Row, figures, periods_of, show
from benchmarks.stories_harness import ARRIVED, batches, rows_of
from newsloom.settings import Settings
from newsloom.wiring import topology
from stream.codec import decode
from stream.memory import MemoryStore
from stream.task import Progress, Task
from stream.topics import Topic
from stream.view import View

LABELS = Path(__file__).with_name("data") / "development_labels.tsv"
MIN_COSINE = 0.35  # pairs further apart are so easy that they would teach nothing
OPENING_CHARACTERS = 4_500  # the signals read no further, so the rest need not be parsed
BY_WORDS = ("words", "headlines", "gap")
NOTHING = Linear(0.0, {})
SETTINGS = Settings()
Read = tuple[ParsedPost, Document]


@dataclass
class Stream:
    """A period, and the events that the stories agent sends for it."""

    period: Period
    events: list[Event]


def read(rows: Iterable[Row]) -> list[Read]:
    posts = parse_posts(
        [clean(validate("articles", msgspec.json.encode(row), ARRIVED)[0]) for row in rows], SETTINGS
    )
    return [
        (parsed, document_of(parsed, ARRIVED, SETTINGS, (STORY_FEATURES, CREDIBILITY))) for parsed in posts
    ]


def run(
    name: str, build: Any, topic: Topic[Any], records: Iterable[object], output: Topic[Any]
) -> tuple[View, list[Any]]:
    """Runs one agent in its real task. Gives its tables, and what it sent to `output`."""
    flow, store, sent = topology(SETTINGS), MemoryStore(), []
    stage = replace_field(next(stage for stage in flow.stages if stage.name == name), build=build)
    task = Task(flow, stage, 0, store, Progress())
    for commit in (commit for batch in batches(topic.name, records) for commit in task.run(batch)):
        assert not commit.after.rejected
        store.apply(0, commit.changes)
        sent += [decode(each.value, output.type) for each in commit.outputs if each.topic == output.name]
    return View(store, 1), sent


def stream_of(period: Period, articles: Sequence[Read], model: Model) -> Stream:
    for parsed, document in articles:
        if parsed.vector:
            document.features |= FEATURES.pack(english_features(parsed, model))
    build = partial(StoriesAgent, config=SETTINGS, analyses=[DEVELOPMENTS])
    return Stream(period, run("stories", build, ACCEPTED, (d for _, d in articles), DEVELOPMENTS.topic)[1])


def replay(stream: Stream, model: Model) -> tuple[list[DevelopmentRow], list[Alert]]:
    """The developments, and the alerts that the general feed would get."""
    build = partial(DevelopmentsAgent, config=SETTINGS, model=model)
    view, raised = run("developments", build, DEVELOPMENTS.topic, stream.events, RAISED)
    alerts: dict[str, Alert] = {}
    for each in raised:
        if not (each.once_besides and each.once_besides.feed):
            alerts.setdefault(each.alert.development if each.once_besides else each.alert.id, each.alert)
    return [row for _, row in view.rows(ROWS)], list(alerts.values())


def outcome(stream: Stream, model: Model) -> tuple[Period, list[Development], list[Alert]]:
    rows, alerts = replay(stream, model)
    return stream.period, sorted(map(development_of, rows), key=lambda each: -each.importance), alerts


def fit(rows: Sequence[Signals], truth: Sequence[bool], c: float, vectors: Sequence[bytes] = ()) -> Linear:
    names = list(rows[0])
    table = np.array([[row[name] for name in names] for row in rows], float)
    if vectors:
        table = np.hstack((table, np.array([unpacked(vector) for vector in vectors]) / SCALE))
    fitted = LogisticRegression(C=c, max_iter=2000, tol=1e-6).fit(table, truth)
    weights = fitted.coef_[0].round(3).tolist()
    bias = round(float(fitted.intercept_[0]), 3)
    return Linear(bias, dict(zip(names, weights, strict=False)), weights[len(names) :])


def fit_articles(posts: Sequence[ParsedPost], labels: Sequence[str]) -> Model:
    """The weights that judge one article. The others are left empty."""
    model = Model(report={}, major=NOTHING, same=NOTHING, same_by_words=NOTHING, importance=NOTHING)
    missed = 0.0  # the share of whole reports that are taken for comment
    for form in FORMS:
        shaped = [in_form(parsed, form) for parsed in posts]
        openings = [Opening(parsed) for parsed in shaped]
        vectors = [parsed.vector for parsed in shaped]
        opinions = ([sentence.opinion for sentence in parsed.sentences] for parsed in shaped)
        rows = list(map(report_signals, openings, opinions))
        model.report[form] = fit(rows, [label != "comment" for label in labels], 1, vectors)
        reports = [at for at, label in enumerate(labels) if label != "comment"]
        logits = [model.report[form].logit(rows[at], vectors[at]) for at in reports]
        if form != "whole":  # with less to go by, as many reports must still be able to found a development
            shift = logit(MIN_FOUNDER) - np.quantile(logits, missed)
            model.report[form].bias = round(model.report[form].bias + float(shift), 3)
        else:
            missed = fmean(each < logit(MIN_FOUNDER) for each in logits)
            rows, vectors = [major_signals(openings[at]) for at in reports], [vectors[at] for at in reports]
            model.major = fit(rows, [labels[at] == "major" for at in reports], 1, vectors)
            model.major.bias = round(model.major.bias - fmean(map(model.major.logit, rows, vectors)), 3)
    return model


def in_form(parsed: ParsedPost, form: str) -> ParsedPost:
    if form == "whole":
        return parsed
    if form == "untitled":
        parsed = replace(parsed, title=None, post=replace(parsed.post, title=""))
    else:
        parsed = replace(parsed, body=parsed.title, post=replace(parsed.post, text=""))
    document_of(parsed, ARRIVED, SETTINGS, [CREDIBILITY])  # gives it its own vector and opinion scores
    return parsed


def labelled_pairs(stream: Stream, model: Model) -> list[tuple[Signals, bool]]:
    """Each labelled report with each earlier one, and whether they have the same development."""
    index, seen, pairs = Index(), list[tuple[Profile, str]](), []
    for event in (event for event in stream.events if isinstance(event, DocumentAdded) and not event.moved):
        document, features = event.document, FEATURES.required(event.document)
        profile, _ = place(document, features, event.idf, index, model, event.boilerplate)
        if features.report >= MIN_FOUNDER:
            index.put(document.ref.id, [profile])
        if name := stream.period.labels.get(document.ref.id, {}).get("development"):
            seen = [pair for pair in seen if profile.time - pair[0].time <= WINDOW]
            rows = zip(pair_signals(profile, [earlier for earlier, _ in seen]), seen, strict=True)
            pairs += [(row, name == other) for row, (_, other) in rows if row["meaning"] > MIN_COSINE]
            seen.append((profile, name))
    return pairs


def fit_streams(streams: Sequence[Stream], model: Model) -> Model:
    """Adds the weights that compare articles and rank developments."""
    rows, truth = zip(*(pair for stream in streams for pair in labelled_pairs(stream, model)), strict=True)
    by_words = fit([{name: row[name] for name in BY_WORDS} for row in rows], truth, 30)
    model = replace(model, same=fit(rows, truth, 30), same_by_words=by_words)
    ranked = [
        (importance_signals(row), label["label"] == "major")
        for stream in streams
        for row in replay(stream, model)[0]
        if (label := stream.period.labels.get(row.first.document.id))
    ]
    return replace(model, importance=fit([row for row, _ in ranked], [major for _, major in ranked], 3))


def article_figures(streams: Iterable[Stream]) -> dict[str, float]:
    labelled = [
        (label["label"], FEATURES.required(event.document))
        for stream in streams
        for event in stream.events
        if isinstance(event, DocumentAdded) and not event.moved
        if (label := stream.period.labels.get(event.document.ref.id))
    ]
    genres = [(label != "none", each.report) for label, each in labelled if label != "unsure"]
    sizes = [(label == "major", each.major) for label, each in labelled if label in ("major", "minor")]
    return {"report AUC": roc_auc_score(*np.array(genres).T), "major AUC": roc_auc_score(*np.array(sizes).T)}


def save(model: Model, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.encode(model) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    with LABELS.open() as file:
        labels = {row["id"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}
    news = rows_of(arguments.data, "allsides/articles")
    openings = (row | {"text": row["text"][:OPENING_CHARACTERS]} for row in news if row["id"] in labels)
    posts = [parsed for parsed, _ in read(openings)]
    partial_model = fit_articles(posts, [labels[parsed.post.ref.id] for parsed in posts])
    streams = [stream_of(p, read(p.articles), partial_model) for p in periods_of(arguments.data)]
    show("single articles", article_figures(streams))
    outcomes = []
    for stream in streams:
        model = fit_streams([other for other in streams if other is not stream], partial_model)
        outcomes.append(outcome(stream, model))
        show(stream.period.start, figures(outcomes[-1:]))
        if arguments.held_out:
            save(model, arguments.held_out / f"{stream.period.start}.json")
    show("all periods", figures(outcomes))
    save(fit_streams(streams, partial_model), MODEL_FILE)


if __name__ == "__main__":
    main()
