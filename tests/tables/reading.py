"""What the tests of the reader share."""

import io

import openpyxl

from fairness_core.tables import Column, Upload, open_table


def table(content, **layout):
    return open_table(
        Upload("people.csv", content.encode() if isinstance(content, str) else content), **layout
    )


def read(content, **layout):
    opened = table(content, **layout)
    return opened.read(opened.columns)


def cells(rows):
    return {name: [text.strip() for text in column.texts()] for name, column in rows.columns.items()}


def column(*texts):
    return Column.from_texts("x", texts)


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
