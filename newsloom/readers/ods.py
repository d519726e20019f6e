"""Streams the cells of an OpenDocument spreadsheet. The libraries for it load a whole sheet at once."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Element, iterparse

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type", "error"
_SPACES = {_TEXT + "s": " ", _TEXT + "tab": "\t", _TEXT + "line-break": "\n"}
_MAX_COLUMNS = 2**14
_MAX_SPACES = 100
_DURATION = re.compile(r"PT(\d+)H(\d+)M(\d+)[\d.]*S")

Row = tuple[int, int, list[object]]  # its number, how many times it stands there, and its values


def sheets(content: IO[bytes]) -> Iterator[tuple[str, Iterator[Row]]]:
    """The visible sheets' names, each with its numbered rows."""
    for title, rows in groupby(_rows(content), key=lambda row: row[0]):
        yield title, (row for _, row in rows)


def _rows(content: IO[bytes]) -> Iterator[tuple[str, Row]]:
    parents: list[Element] = []
    hidden_styles, title, hidden, number = set(), "", False, 1
    for event, element in iterparse(content, ("start", "end")):
        if event == "start":
            parents.append(element)
            if element.tag == _TABLE + "table":
                title, number = element.get(_TABLE + "name", ""), 1
                hidden = element.get(_TABLE + "style-name", "") in hidden_styles
            continue
        parents.pop()
        if element.tag == _STYLE + "table-properties" and element.get(_TABLE + "display") == "false":
            hidden_styles.add(parents[-1].get(_STYLE + "name"))
        elif element.tag == _TABLE + "table-row":
            repeats = int(element.get(_TABLE + "number-rows-repeated", 1))
            if not hidden and (cells := _cells(element)):
                yield title, (number, repeats, cells)
            number += repeats
            parents[-1].remove(element)


def _cells(row: Element) -> list[object]:
    cells: list[object] = []
    column = 0
    for cell in row:
        end = min(column + int(cell.get(_TABLE + "number-columns-repeated", 1)), _MAX_COLUMNS)
        if (value := _value(cell)) != "":
            cells += [""] * (column - len(cells)) + [value] * (end - column)
        column = end
    return cells


def _value(cell: Element) -> object:
    if _ERROR in cell.items():
        return ""
    match cell.get(_OFFICE + "value-type"):
        case "float" | "percentage" | "currency":
            return float(cell.attrib[_OFFICE + "value"])
        case "boolean":
            return cell.get(_OFFICE + "boolean-value", "").lower() == "true"
        case "date":
            return cell.attrib[_OFFICE + "date-value"].removesuffix("T00:00:00")
        case "time" if clock := _DURATION.fullmatch(cell.get(_OFFICE + "time-value", "")):
            return ":".join(part.zfill(2) for part in clock.groups())
    return "\n".join(map(_text, cell.findall(_TEXT + "p")))


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(_TEXT + "c", 1)), _MAX_SPACES)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
