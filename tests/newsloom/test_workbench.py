import json
import math
import random
from xml.etree import ElementTree

import arff
import numpy as np
import pytest
from typer.testing import CliRunner

from newsloom.cli import app
from newsloom.workbench.examples import read_labelled
from newsloom.workbench.measures import measure
from newsloom.workbench.vectors import VectorOptions, Vocabulary
from stream.errors import UserError
from tests.support import EmbeddedService, tweet

REVIEWS = [
    ("The crew was <b>kind</b>, kind and quick. 10/10", "good"),
    ("Late ferries and a rude crew", "bad"),
    ("A delayed ferry, never on time", "bad"),
    ("Quick ferry", "good"),
]


def run(*arguments):
    result = CliRunner().invoke(app, ["opinion", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").splitlines()]


def write(path, examples):
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in examples))
    return path


@pytest.fixture
def reviews(tmp_path):
    return write(tmp_path / "reviews.jsonl", REVIEWS)


def many_reviews(labels):
    rng = random.Random(0)
    telling = {"good": "kind quick clean", "bad": "rude late dirty", "so-so": "middling plain average"}
    filler = "ferry crew cabin deck ticket harbour coffee window".split()
    return [
        (" ".join([*rng.sample(telling[label].split(), 2), *rng.sample(filler, 2)]), label)
        for label in labels * 20
    ]


def test_the_papers_measures():
    truth = np.array([0] * 209 + [1] * 235)
    guesses = [0] * 180 + [1] * 29 + [0] * 21 + [1] * 214
    found = measure("smo", ["positive", "negative"], truth, np.eye(2)[guesses])
    assert (found.accuracy, found.kappa, found.roc_area) == (0.8874, 0.7735, 0.8859)
    assert (found.correct, found.wrong, found.confusion) == (394, 50, [[180, 29], [21, 214]])
    assert [round(x, 3) for x in (found.precision, found.recall, found.f)] == [0.888, 0.887, 0.887]


@pytest.mark.parametrize(
    ("weighting", "kind", "crew"),
    [("binary", 1, 1), ("frequency", 2, 1), ("tfidf", 2 / 4 * math.log2(4 / 1), 1 / 4 * math.log2(4 / 2))],
)
def test_the_three_vectors(reviews, weighting, kind, crew):
    first = rows("vectorize", reviews, "--weighting", weighting)[0]
    assert first == {"label": "good", "vector": {"kind": kind, "crew": crew, "quick": crew}}
    assert run("vectorize", reviews, "--weighting", weighting).startswith(
        f"good\tcrew:{crew:g} kind:{kind:g} "
    )


def test_a_held_out_text_adds_nothing_to_the_vocabulary():
    vocabulary = Vocabulary([["calm", "sea"], ["sea"]], VectorOptions("en"))
    assert vocabulary.vectors([["calm", "storm"]]).toarray().tolist() == [[0.5, 0]]


def test_an_independent_reader_opens_the_arff(tmp_path):
    awkward = "it's 100%, {çok} \\ good"
    source = write(tmp_path / "in.jsonl", [*REVIEWS, ("class data naïve", awkward), ("!!!", "bad")])
    run("vectorize", source, "--out", tmp_path / "out.arff")
    read = arff.loads((tmp_path / "out.arff").read_text("utf-8"))
    names = [name for name, _ in read["attributes"]]
    for row, expected in zip(read["data"], rows("vectorize", source), strict=True):
        assert row[-1] == expected["label"]
        vector = {name: value for name, value in zip(names, row[:-1], strict=False) if value}
        assert vector == pytest.approx(expected["vector"], rel=1e-5)


def test_csv_and_folders_give_what_json_lines_give(tmp_path, reviews):
    lines = [
        "Text;Label",
        *(f'"{text}";{label.upper() if i > 1 else label} ' for i, (text, label) in enumerate(REVIEWS)),
    ]
    (tmp_path / "reviews.csv").write_text("\r\n".join(lines), "utf-8-sig")
    for number, (text, label) in enumerate(REVIEWS):
        (tmp_path / "classes" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "classes" / label / f"{number}.txt").write_text(text, "utf-8-sig")
    (tmp_path / "classes" / ".DS_Store").write_bytes(b"\0\1")
    listed = [rows("features", "list", tmp_path / name) for name in ("reviews.csv", "classes")]
    assert listed == [rows("features", "list", reviews)] * 2


def test_turkish_features_do_not_depend_on_the_keyboard(tmp_path):
    own = write(tmp_path / "own.jsonl", [("ÇOK GÜZEL ve ışıltılı", "a"), ("Öğrenciler için değil", "b")])
    bare = write(tmp_path / "bare.jsonl", [("cok guzel ve ISILTILI", "a"), ("ogrenciler icin degil", "b")])
    vectors = rows("vectorize", own, "--lang", "tr")
    assert vectors == rows("vectorize", bare, "--lang", "Turkish")
    assert list(vectors[1]["vector"]) == ["degil", "ogren"]


def test_features_are_added_removed_and_merged(tmp_path, reviews):
    edits = ("--edits", tmp_path / "edits.json")
    run("features", "remove", "ferry", "late", *edits)
    run("features", "add", "on time", "was", "unseen", *edits)
    run("features", "merge", "late", "delayed", "--into", "slow", *edits)
    counts = {
        row["feature"]: row["texts"] for row in rows("features", "list", reviews, *edits, "--min-texts", 2)
    }
    assert counts == {"crew": 2, "quick": 2, "slow": 2, "on_time": 1, "was": 1, "unseen": 0}
    run("features", "remove", "slow", *edits)
    assert not {"slow", "late"} & {row["feature"] for row in rows("features", "list", reviews, *edits)}


def test_a_model_carries_its_edits(tmp_path, reviews):
    edits, model = ("--edits", tmp_path / "edits.json"), tmp_path / "new" / "model"
    run("features", "merge", "zippy", "--into", "quick", *edits)
    run("train", reviews, "--out", model, *edits)
    (tmp_path / "new.jsonl").write_text('{"id": 7, "text": "zippy"}\n{"text": "quick"}\n{"text": "rude"}\n')
    zippy, quick, rude = rows("predict", tmp_path / "new.jsonl", "--model", model)
    assert zippy == {"id": 7, "label": "good", "score": quick["score"]}
    assert (rude["id"], rude["label"]) == ("3", "bad")


@pytest.mark.parametrize("labels", [["good", "bad"], ["good", "bad", "so-so"]])
def test_compare_runs_the_five_classifiers(tmp_path, labels):
    source = write(tmp_path / "many.jsonl", many_reviews(labels))
    results = rows("compare", source, "--folds", 3, "--roc", tmp_path / "roc.svg")
    assert [row["classifier"] for row in results] == ["naive-bayes", "knn", "tree", "svm", "rbf"]
    for row in results:
        assert min(row["accuracy"], row["roc_area"]) > 0.8
        assert [sum(line) for line in row["confusion"]] == [20] * len(labels)
    legend = {element.text for element in ElementTree.parse(tmp_path / "roc.svg").iter()}
    assert {row["classifier"] for row in results} <= legend


def test_compare_learns_nothing_from_labels_given_by_chance(tmp_path):
    rng = random.Random(1)
    examples = [("".join(rng.choices("bcdfgklmnp", k=8)), "ab"[n % 2]) for n in range(80)]
    arguments = ("compare", write(tmp_path / "noise.jsonl", examples), "--folds", 4)
    assert (
        max(row["accuracy"] for row in rows(*arguments, "--classifier", "ngrams", "--classifier", "svm"))
        < 0.7
    )
    assert "Kappa" in run(*arguments, "--classifier", "tree")


def test_predict_agrees_with_the_stream(tmp_path):
    texts = ["RT @pat: Not a good day &amp; a late ferry https://example.org/a", "Lovely crossing!!! 😀"]
    predicted = rows("predict", write(tmp_path / "in.jsonl", [(text, None) for text in texts]))
    streamed = EmbeddedService(*(tweet(str(n), text) for n, text in enumerate(texts))).documents.values()
    for row, document in zip(predicted, streamed, strict=True):
        assert row["label"] == document["sentiment"]
        assert row["score"] == pytest.approx(document["sentiment_score"], abs=0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "0 labels"),
        (b'{"text": "a", "label": "x"}\n', "1 label"),
        (b'{"text": "a", "label": "x"}\n{"text": "b"}\n', "in.jsonl:2 has no label"),
        (b'{"words": "a", "label": "x"}\n', "only words, label"),
        (b'{"text": "a", "label": ["x", "y"]}\n', "several labels"),
        (b'{"text": "g\xfczel", "label": "x"}\n', "UTF-8"),
        (b'{"text": "", "label": 0}\n{"text": " ", "label": 1}\n', "no words"),
    ],
)
def test_bad_examples_are_explained(tmp_path, content, message):
    (tmp_path / "in.jsonl").write_bytes(content)
    with pytest.raises(UserError, match=message):
        run("train", tmp_path / "in.jsonl", "--out", tmp_path / "model")


def test_other_mistakes_are_explained(reviews):
    for arguments, message in [
        (("compare", reviews), "Use --folds 2"),
        (("vectorize", reviews, "--out", reviews), "also an input"),
        (("vectorize", reviews, "--min-letters", 30), "No feature is left"),
        (("vectorize", reviews, "--edits", reviews), "is not a file from"),
        (("predict", reviews, "--lang", "de"), "shipped for en and tr only"),
        (("predict", reviews, "--model", "nowhere"), "Cannot read the model"),
    ]:
        with pytest.raises(UserError, match=message):
            run(*arguments)


@pytest.mark.parametrize(
    "content",
    [
        "Tweet,Sentiment\nGood,up\nBad,down\n",
        '[{"Text": "Good", "Label": "up"}, {"body": "Bad", "class": "down"}]',
    ],
)
def test_the_usual_names_of_text_and_label_are_understood(tmp_path, content):
    (tmp_path / "rows").write_text(content)
    assert read_labelled(str(tmp_path / "rows")) == (["Good", "Bad"], ["up", "down"])
