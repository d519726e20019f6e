"""Vectors as files. Both formats are sparse: a feature that is not listed is 0."""

from collections.abc import Iterator, Sequence
from typing import Any

_ARFF_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
CLASS_ATTRIBUTE = "@@class@@"  # Weka's own name for it, which no word can take


def cells(matrix: Any) -> Iterator[list[tuple[int, float]]]:
    """Each row's columns and values."""
    for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False):
        yield list(zip(matrix.indices[start:end].tolist(), matrix.data[start:end].tolist(), strict=True))


def arff_lines(features: Sequence[str], matrix: Any, labels: Sequence[str]) -> Iterator[str]:
    yield "@relation opinions"
    yield from (f"@attribute {_quoted(feature)} numeric" for feature in features)
    yield f"@attribute {_quoted(CLASS_ATTRIBUTE)} {{{','.join(map(_quoted, sorted(set(labels))))}}}"
    yield "@data"
    for row, label in zip(cells(matrix), labels, strict=True):
        values = [*(f"{column} {value:.6g}" for column, value in row), f"{len(features)} {_quoted(label)}"]
        yield f"{{{','.join(values)}}}"


def text_lines(features: Sequence[str], matrix: Any, labels: Sequence[str]) -> Iterator[str]:
    """The label, a tab, then FEATURE:VALUE for each feature."""
    for row, label in zip(cells(matrix), labels, strict=True):
        values = " ".join(f"{features[column]}:{value:.6g}" for column, value in row)
        yield f"{' '.join(label.split())}\t{values}"


def _quoted(name: str) -> str:
    return f"'{name.translate(_ARFF_ESCAPES)}'"
