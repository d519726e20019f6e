"""The commands `feedback` and `evaluate novelty`. It also registers `watch`."""

from pathlib import Path
from typing import Annotated

import typer

from agents.core.extras import require_extra
from newsloom.cli.commands import opened
from newsloom.cli.evaluate import evaluate
from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from newsloom.cli.watches import watch
from stream.errors import UserError

commands = typer.Typer()
commands.add_typer(watch, name="watch")

_TASKS = {
    1: "find the relevant and the new sentences",
    2: "find the new among the relevant",
    3: "as task 1, after learning from five documents",
    4: "as task 2, after learning from five documents",
}
_METHODS = ("newsloom", "cosine", "everything")


@commands.command()
def feedback(
    source: Annotated[str, typer.Option(help="The document's source.")],
    document_id: Annotated[str, typer.Option("--id", help="The document's id.")],
    sentence: Annotated[
        list[int] | None, typer.Option(min=0, help="A sentence's index; may be repeated.  [default: all]")
    ] = None,
    relevant: Annotated[bool | None, typer.Option("--relevant/--not-relevant", show_default=False)] = None,
    novel: Annotated[bool | None, typer.Option("--novel/--not-novel", show_default=False)] = None,
    watch_id: Annotated[
        str | None, typer.Option("--watch", metavar="ID", help="Teach this watch, not the document's story.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take back your marks.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Mark sentences relevant, new or not. Their story or watch learns from it.

    With no mark, it lists the document's sentences with their indexes and scores.
    """
    with opened() as client:
        rows = client.sentences(source, document_id, watch=watch_id)
        if sentence and max(sentence) >= len(rows):
            raise UserError(f"The document's sentences are numbered 0 to {len(rows) - 1}.")
        if relevant is not None or novel is not None or clear:
            client.feedback(
                source,
                document_id,
                sentence=sentence,
                relevant=relevant,
                novel=novel,
                watch=watch_id,
                clear=clear,
            )
            rows = client.sentences(source, document_id, watch=watch_id)
            say(f"The {'story' if watch_id is None else 'watch'} has learned from it.")
    rows[:] = [row for row in rows if not sentence or row.index in sentence]
    if as_json:
        print_json(rows)
    else:
        cells = ((r.index, _flag(r.relevant, r.relevance), _flag(r.novel, r.novelty), r.text) for r in rows)
        show(table(("Index", "Relevant", "Novel", "Sentence"), cells))
        conflicts = [
            (row.index, f"{row.contradiction:.2f}", earlier.document.source, earlier.text)
            for row in rows
            if (earlier := row.contradicts)
        ]
        if conflicts:
            show(table(("Index", "Contradiction", "Source", "Earlier sentence"), conflicts))


def _flag(flag: bool, score: float) -> str:
    return f"{score:.2f}\N{NO-BREAK SPACE}{'yes' if flag else 'no'}"


@evaluate.command("novelty")
def evaluate_novelty(
    file: Annotated[
        Path,
        typer.Argument(
            help="A row a sentence, in reading order: topic, document, text, novel; "
            "optional relevant, query, lang."
        ),
    ],
    task: Annotated[
        list[int] | None,
        typer.Option(min=1, max=4, help="One of TREC's tasks; may be repeated.  [default: all]"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score relevance and novelty on TREC's four tasks, beside two baselines."""
    require_extra("workbench", "`evaluate novelty`")
    from agents.novelty import evaluation
    from agents.novelty.model import shipped
    from newsloom.labelled_sentences import read_labels, topics_of
    from newsloom.settings import load_settings

    labels = list(read_labels(file))
    if not any(label.relevant and label.novel for label in labels):
        raise UserError(f"{file} has no sentence that is relevant and novel, so there is nothing to find.")
    tasks = sorted(set(task or evaluation.TASKS))
    rows = list(evaluation.evaluate(topics_of(labels, load_settings(), say), shipped(), tasks))
    for number in tasks:
        if not any(row.task == number for row in rows):
            say(f"Task {number} is left out: no topic has anything to find after its first five documents.")
    if as_json:
        print_json(rows)
        return
    for number, finding in dict.fromkeys((row.task, row.finding) for row in rows):
        figures: dict[str, list[float]] = {}  # by topic, whose rows come in the order of `_METHODS`
        for row in rows:
            if (row.task, row.finding) == (number, finding):
                figures.setdefault(row.topic, []).extend((row.precision, row.recall, row.f))
        cells = [(topic, *values) for topic, values in figures.items()]
        columns = ("Topic", *(name for m in _METHODS for name in (f"{m}\nP", "R", "F")))
        show(table(columns, cells, f"Task {number}, {_TASKS[number]}: {finding} sentences"))
