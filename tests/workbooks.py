"""Builds workbooks in the form that Excel and LibreOffice save."""

import io
import zipfile
from datetime import datetime, time
from xml.sax.saxutils import escape

from xlsxwriter import Workbook


def xlsx(*, hidden=(), **sheets):
    content = io.BytesIO()
    with Workbook(content, {"default_date_format": "dd/mm/yy hh:mm", "strings_to_urls": False}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if title in hidden:
                sheet.hide()
    return content.getvalue()


def ods(*, hidden=(), **sheets):
    return ods_of(
        "".join(
            f'<table:table table:name="{title}" table:style-name="{"off" if title in hidden else "on"}">'
            + "".join(f"<table:table-row>{''.join(map(_cell, row))}{_REST}</table:table-row>" for row in rows)
            + f'<table:table-row table:number-rows-repeated="1048000">{_REST}</table:table-row></table:table>'
            for title, rows in sheets.items()
        )
    )


def ods_of(tables):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>"
            '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
            f"</office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet>"
            "</office:body></office:document-content>",
        }
    )


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


_REST = '<table:table-cell table:number-columns-repeated="16000"/>'


def _cell(value):
    if isinstance(value, str):
        lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in value.split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'
    if value is None:
        return "<table:table-cell/>"
    kind, attribute = "float", f'value="{value}"'
    if isinstance(value, bool):
        kind, attribute = "boolean", f'boolean-value="{str(value).lower()}"'
    elif isinstance(value, datetime):
        kind, attribute = "date", f'date-value="{value.isoformat()}"'
    elif isinstance(value, time):
        kind, attribute = "time", f'time-value="{value:PT%HH%MM%SS}"'
    attributes = f'office:value-type="{kind}" office:{attribute}'
    return f"<table:table-cell {attributes}><text:p>?</text:p></table:table-cell>"
