"""The opinion workbench's commands. None needs the service."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agents.core.extras import require_extra
from newsloom.cli.terminal import JsonOption, plain, print_json, progress, say, show, table
from stream.errors import UserError

if TYPE_CHECKING:
    from newsloom.workbench.editing import EditsFile
    from newsloom.workbench.vectors import VectorOptions

workbench = typer.Typer(help="Build and try text classifiers, for any topic.", no_args_is_help=True)
features = typer.Typer(help="List, add, remove and merge features.", no_args_is_help=True)
workbench.add_typer(features, name="features")


Weighting = Literal["binary", "frequency", "tfidf"]
Format = Literal["text", "arff"]


class Method(StrEnum):
    NAIVE_BAYES = "naive-bayes"
    KNN = "knn"
    TREE = "tree"
    SVM = "svm"
    RBF = "rbf"
    NGRAMS = "ngrams"


def _language(given: str) -> str:
    from agents.intake.languages import language_code

    if not (code := language_code(given)):
        raise typer.BadParameter(f"{given!r} is not a language code such as en or tr.")
    return code


Labelled = Annotated[
    str,
    typer.Argument(metavar="FILE", help="JSON Lines or CSV with text and label, or one folder a class."),
]
Lang = Annotated[str, typer.Option(help="The texts' language.", callback=_language)]
WeightingOption = Annotated[Weighting, typer.Option(help="What a vector holds.")]
MinLetters = Annotated[int, typer.Option(min=1, help="Drop shorter words.")]
MinTexts = Annotated[int, typer.Option(min=1, help="Drop words that fewer texts hold.")]
EditsOption = Annotated[Path | None, typer.Option(help="Changes made with `opinion features`.")]
EditsToChange = Annotated[Path, typer.Option(help="The file of changes. It is created if need be.")]
Entries = Annotated[list[str], typer.Argument(metavar="WORD...", help="Words, or phrases in quotes.")]


def _options(
    lang: str, weighting: str, min_letters: int, min_texts: int, edits: Path | None
) -> "VectorOptions":
    from newsloom.workbench.editing import load_edits
    from newsloom.workbench.vectors import VectorOptions

    return VectorOptions(lang, weighting, min_letters, min_texts, load_edits(edits))


def _check_output(out: Path | None, *inputs: str | Path | None) -> None:
    """Check the output's path before the work starts, so that no work is lost."""
    if out is None:
        return
    if any(given and Path(given).exists() and out.exists() and out.samefile(given) for given in inputs):
        raise UserError(f"{out} is also an input. Choose another name for the output.")
    out.parent.mkdir(parents=True, exist_ok=True)


@workbench.command()
def vectorize(
    source: Labelled,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Else, standard output.")] = None,
    kind: Annotated[Format | None, typer.Option("--format", help="Else, ARFF if --out ends so.")] = None,
    lang: Lang = "en",
    weighting: WeightingOption = "tfidf",
    min_letters: MinLetters = 3,
    min_texts: MinTexts = 1,
    edits: EditsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn labelled texts into vectors, as text or as ARFF for Weka."""
    from newsloom.workbench import formats
    from newsloom.workbench.examples import read_labelled
    from newsloom.workbench.vectors import Vocabulary

    _check_output(out, source, edits)
    options = _options(lang, weighting, min_letters, min_texts, edits)
    texts, labels = read_labelled(source)
    documents = options.terms(texts)
    vocabulary = Vocabulary(documents, options)
    names, matrix = vocabulary.features, vocabulary.vectors(documents)
    arff = kind == "arff" if kind else bool(out and out.suffix.lower() == ".arff")
    lines = (formats.arff_lines if arff else formats.text_lines)(names, matrix, labels)
    if out:
        with out.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
    if as_json:
        rows = zip(labels, formats.cells(matrix), strict=True)
        print_json({"label": label, "vector": {names[i]: x for i, x in row}} for label, row in rows)
    elif not out:
        for line in lines:
            print(plain(line).plain)
    say(f"{len(texts):,} vectors of {len(names):,} features" + (f" are in {out}." if out else "."))


@workbench.command()
def compare(
    source: Labelled,
    lang: Lang = "en",
    folds: Annotated[int, typer.Option(min=2, help="Folds of cross-validation.")] = 10,
    classifier: Annotated[
        list[Method] | None,
        typer.Option(help="Repeat it for several. Else, the five but ngrams, which `train` builds."),
    ] = None,
    roc: Annotated[Path | None, typer.Option(dir_okay=False, help="An SVG file for the ROC plot.")] = None,
    weighting: WeightingOption = "tfidf",
    min_letters: MinLetters = 3,
    min_texts: MinTexts = 1,
    edits: EditsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare naive Bayes, k-NN, a decision tree, an SVM and an RBF network by cross-validation."""
    require_extra("workbench", "`opinion compare`")
    from newsloom.workbench import comparison
    from newsloom.workbench.classifiers import CLASSIFIERS
    from newsloom.workbench.examples import read_labelled
    from newsloom.workbench.roc_plot import roc_svg

    if roc and roc.suffix.lower() != ".svg":
        raise typer.BadParameter(
            "the plot is an SVG picture, so its name must end in .svg.", param_hint="--roc"
        )
    _check_output(roc, source, edits)
    options = _options(lang, weighting, min_letters, min_texts, edits)
    names = list(dict.fromkeys(map(str, classifier or CLASSIFIERS)))
    texts, labels = read_labelled(source)
    with progress("Comparing", folds * len(names)) as advance:
        results = comparison.compare(texts, labels, options, names, folds, advance)
    if roc:
        roc.write_text(roc_svg(results), "utf-8")
        say(f"The ROC plot is in {roc}.")
    if as_json:
        print_json(results)
        return
    measures = {"Accuracy": "accuracy", "Precision": "precision", "Recall": "recall", "F": "f"}
    measures |= {"Kappa": "kappa", "ROC area": "roc_area"}
    summary = table(
        ("Classifier", "Correct", "Wrong", *measures),
        (
            (r.classifier, r.correct, r.wrong, *(f"{getattr(r, name):.3f}" for name in measures.values()))
            for r in results
        ),
        f"{len(texts):,} texts, {folds} folds, {weighting} vectors",
    )
    matrices = (
        table(
            ("True label", *(f"as {label}" for label in r.labels)),
            ((label, *row) for label, row in zip(r.labels, r.confusion, strict=True)),
            f"Confusion: {r.classifier}",
        )
        for r in results
    )
    show(summary, *matrices)


@workbench.command()
def train(
    source: Labelled,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The model file to write.")],
    lang: Lang = "en",
    edits: EditsOption = None,
) -> None:
    """Train a model, for `opinion predict` or for the stream."""
    require_extra("workbench", "`opinion train`")
    from newsloom.workbench import comparison
    from newsloom.workbench.editing import load_edits
    from newsloom.workbench.examples import read_labelled

    _check_output(out, source, edits)
    texts, labels = read_labelled(source)
    comparison.train(texts, labels, lang, load_edits(edits)).save(out)
    counts = ", ".join(f"{count:,} {label}" for label, count in Counter(labels).most_common())
    say(f"Trained on {len(texts):,} texts ({counts}). The model is in {out}.")


@workbench.command()
def predict(
    source: Annotated[str, typer.Argument(metavar="FILE", help="Rows with text and id, or a folder.")],
    model: Annotated[Path | None, typer.Option(help="Else, the shipped sentiment model.")] = None,
    lang: Annotated[str, typer.Option(help="The shipped model's language.", callback=_language)] = "en",
    as_json: JsonOption = False,
) -> None:
    """Give each text a label, and a score for how sure the model is."""
    from agents.opinion.sentiment import SHIPPED, shipped_classifier
    from agents.text.classifier import Classifier, Model
    from newsloom.settings import load_settings
    from newsloom.workbench.examples import read_examples

    classifier = Classifier(Model.load(model)) if model else shipped_classifier(lang, load_settings().cache)
    if classifier is None:
        raise UserError(
            f"Models are shipped for {' and '.join(sorted(SHIPPED))} only. "
            f"Train one with `newsloom opinion train --lang {lang}`, and name it with --model."
        )

    def predictions() -> Iterator[tuple[object, str, float, str]]:
        for example in read_examples(source):
            label, score = max(classifier.probabilities(example.text).items(), key=lambda pair: pair[1])
            yield example.id, label, round(score, 4), " ".join(example.text[:200].split())

    if as_json:
        print_json({"id": name, "label": label, "score": score} for name, label, score, _ in predictions())
    else:
        show(table(("Id", "Label", "Score", "Text"), predictions()))


@features.command("list")
def list_features(
    source: Labelled,
    lang: Lang = "en",
    min_letters: MinLetters = 3,
    min_texts: MinTexts = 1,
    edits: EditsOption = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Else, 50; with --json, all.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the features, the commonest first, with the texts of each label that hold them."""
    from newsloom.workbench.examples import read_labelled
    from newsloom.workbench.vectors import Vocabulary

    options = _options(lang, "binary", min_letters, min_texts, edits)
    texts, labels = read_labelled(source)
    documents, classes = options.terms(texts), sorted(set(labels))
    vocabulary = Vocabulary(documents, options)
    held = Counter(
        (term, label) for terms, label in zip(documents, labels, strict=True) for term in set(terms)
    )
    ranked = sorted(vocabulary.features, key=lambda name: -vocabulary.texts_with[name])
    rows = [
        (name, vocabulary.texts_with[name], {label: held[name, label] for label in classes})
        for name in ranked[: limit or (None if as_json else 50)]
    ]
    if as_json:
        print_json({"feature": name, "texts": count, "labels": counts} for name, count, counts in rows)
    else:
        cells = ((name, count, *counts.values()) for name, count, counts in rows)
        show(table(("Feature", "Texts", *classes), cells, note=f"{len(rows):,} of {len(ranked):,} features."))


@contextmanager
def _editing(path: Path, lang: str) -> Iterator["EditsFile"]:
    from newsloom.workbench.editing import EditsFile

    yield (file := EditsFile(path, lang))
    file.save()
    added, removed, merged = map(len, (file.edits.add, file.edits.remove, file.edits.merge))
    say(f"{path} now has {added} added, {removed} removed and {merged} merged. Use it with --edits.")


@features.command()
def add(entries: Entries, edits: EditsToChange, lang: Lang = "en") -> None:
    """Make features of words or phrases, even short, rare or stop words."""
    with _editing(edits, lang) as file:
        file.add(entries)


@features.command()
def remove(entries: Entries, edits: EditsToChange, lang: Lang = "en") -> None:
    """Drop words or phrases, in all their inflections."""
    with _editing(edits, lang) as file:
        file.remove(entries)


@features.command()
def merge(
    entries: Entries,
    into: Annotated[str, typer.Option(help="The feature that they all count as.")],
    edits: EditsToChange,
    lang: Lang = "en",
) -> None:
    """Count several words or phrases as one feature, or rename one."""
    with _editing(edits, lang) as file:
        file.merge(entries, into)
