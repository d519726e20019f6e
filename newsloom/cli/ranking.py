"""The command `evaluate ranking`, and the reader of its files."""

import math
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.terminal import JsonOption, print_json, show, table
from stream.errors import UserError

ITEM_FIELDS = ("topic", "label", "id")


def ranking(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="The true ranking.")],
    given: Annotated[Path, typer.Argument(metavar="RANKING", help="The ranking to score.")],
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="The depth for recall.")] = 3,
    p: Annotated[float, typer.Option("--p", "-p", help="RBO's persistence: lower favours the top.")] = 0.9,
    as_json: JsonOption = False,
) -> None:
    """Compare two rankings of topics by recall@k, rank correlation and rank-biased overlap.

    Each file has one row for each topic, named by `topic`, `label` or `id`. Rows are ranked by their
    `score`, the highest first, or else taken in the order given.
    """
    from agents.polarization.ranking import rank_biased_overlap, rank_correlation, recall_at

    if not 0 < p < 1:
        raise typer.BadParameter("it must be above 0 and below 1.", param_hint="--p")
    true, ranked = _read(truth), _read(given)
    correlation = rank_correlation(true, ranked)
    figures = {
        "k": k,
        "recall": round(recall_at(true, ranked, k), 4),
        "rank_correlation": None if correlation is None else round(correlation, 4),
        "p": p,
        "rbo": round(rank_biased_overlap(true, ranked, p), 4),
        "shared": len(set(true) & set(ranked)),
    }
    if as_json:
        print_json([figures])
        return
    names = {"recall": f"Recall@{k}", "rank_correlation": "Rank correlation", "rbo": f"RBO (p = {p})"}
    note = f"{figures['shared']} of {len(true)} true topics are in the ranking."
    show(table(["Measure", "Value"], [(name, figures[key]) for key, name in names.items()]), note)


def _read(path: Path) -> list[str]:
    from newsloom.readers.rows import read_rows

    scores: dict[str, float | None] = {}
    for place, row in read_rows(path):
        fields = {str(name).strip().lower(): value for name, value in row.items() if value not in (None, "")}
        item = next((" ".join(str(fields[f]).casefold().split()) for f in ITEM_FIELDS if f in fields), None)
        if item is None:
            raise UserError(f"{place}: the row needs a `topic`, `label` or `id`.")
        if item in scores:
            raise UserError(f"{place}: {item!r} is ranked twice. Give each topic one row.")
        scores[item] = _score(fields["score"], place) if "score" in fields else None
    scored = {item: score for item, score in scores.items() if score is not None}
    if not scores:
        raise UserError(f"{path} has no rows. It needs one for each topic, under a heading if it is CSV.")
    if scored and len(scored) < len(scores):
        raise UserError(f"{path}: only some rows have a `score`. Give all of them one, or none.")
    return sorted(scored, key=lambda item: -scored[item]) or list(scores)


def _score(value: object, place: object) -> float:
    try:
        score = float(str(value))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise UserError(f"{place}: `score` must be a number such as 0.35, not {value!r}.")
    return score
