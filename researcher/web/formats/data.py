"""Spreadsheets, CSV and JSON. Each row keeps its column names, and code adds the totals that a reader would ask for."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal

from ..layout import table_row

COMPUTED = "Computed from the table"
MOST_GROUPS = 12  # the values that a column may have for its rows to be counted and totalled by them
MOST_COLUMNS = 12  # those that are summed up
_NUMBER = re.compile(r"([$€£¥]?) ?(-?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,15}|0)(?:\.\d{1,8})?)")
_DECIMAL_COMMA = re.compile(r"-?\d{1,3}(\.\d{3})*(,\d+)?|-?\d+,\d+")


def delimited(text: str) -> str:
    declared = re.match(r"sep=(.)\n", text)  # as Excel writes it
    text = text[declared.end() :] if declared else text
    first = re.sub(r'"[^"]*"', "", text.lstrip().partition("\n")[0])
    delimiter = declared[1] if declared else max(",\t;|", key=first.count)
    csv.field_size_limit(len(text) + 1)
    return table(list(csv.reader(io.StringIO(text), delimiter=delimiter)), decimal_comma=delimiter == ";")


def workbook(body: bytes) -> str:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    parts = []
    for sheet in (one for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible):
        cells = book.get_sheet_by_name(sheet.name, load_merged_cells=b"opendocument" not in body[:100])
        rows = [list(map(_shown, row)) for row in cells.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1] if rows and left < len(rows[0]) else ():
                row[left] = rows[top][left]
        parts += [f"## {sheet.name}\n{text}"] if (text := table(rows)) else []
    return "\n\n".join(parts)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else value if isinstance(value, str) else str(value)


def records(text: str) -> str:
    """JSON, or one JSON value to a line. Anything else is left as it is."""
    with suppress(ValueError):
        return "\n".join(_lines(json.loads(text, parse_float=str), ""))
    with suppress(ValueError):
        return "\n".join(_lines([json.loads(line, parse_float=str) for line in text.split("\n") if line.strip()], ""))
    return text


def _lines(value: object, path: str) -> Iterator[str]:
    if isinstance(value, list) and len(value) > 1 and all(isinstance(one, dict) for one in value):
        flat = [dict(_fields(one, "")) for one in value]
        names = list(dict.fromkeys(name for one in flat for name in one))
        if len(names) * len(flat) <= 4 * sum(map(len, flat)):  # or else they are too unlike to make a table
            yield f"\n{path}:" * bool(path) + "\n" + table([names, *([one.get(n, "") for n in names] for one in flat)])
        else:
            yield from (f"- {path} " + "; ".join(f"{name}: {text}" for name, text in one.items()) for one in flat)
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _lines(inner, f"{path} {name}".strip())
    else:
        yield from (f"{name}: " * bool(name) + text for name, text in _fields(value, path))


def _fields(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{path} {name}".strip())
    elif isinstance(value, list) and any(isinstance(one, dict | list) for one in value):
        for number, inner in enumerate(value, 1):
            yield from _fields(inner, f"{path} {number}".strip())
    else:
        yield path, ", ".join(map(_shown, value if isinstance(value, list) else [value]))


def table(given: Sequence[Sequence[str]], *, decimal_comma: bool = False) -> str:
    """The first row with several cells is the header. Any before it are titles."""
    rows = [[" ".join(cell.split()) for cell in row] for row in given if any(map(str.strip, row))]
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    rows = [[row[place] if place < len(row) else "" for place in used] for row in rows]
    start = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), len(rows))
    titles = ["".join(row) for row in rows[:start]]
    if start == len(rows):
        return "\n".join(titles)
    header, *body = rows[start:]
    if len(header) == 2 and body:  # a page's table of two columns is read as names and values, so these go as a list
        lines = [f"- {header[0]}: {first}; {header[1]}: {second}" for first, second in body]
    else:
        lines = list(map(table_row, rows[start:]))
    return "\n".join([*titles, "", *lines, "", *_summed_up(header, body, decimal_comma)]).strip()


def _summed_up(header: Sequence[str], body: Sequence[Sequence[str]], decimal_comma: bool) -> Iterator[str]:
    if len(body) < 3:
        return
    columns = {name: cells for name, cells in zip(header, zip(*body, strict=True), strict=True) if name}
    numeric = {name: found for name, cells in columns.items() if (found := _numbers(cells, decimal_comma))}
    numeric = dict(list(numeric.items())[:MOST_COLUMNS])
    if any(values[-1] and values[-1] == sum(filter(None, values[:-1])) for _, values in numeric.values()):
        return  # its last row may be its own total, which would be counted twice
    labels = next((cells for name, cells in columns.items() if name not in numeric), [row[0] for row in body])
    yield f"{COMPUTED}: it has {len(body):,} rows."
    for name, (sign, values) in numeric.items():
        known = {place: value for place, value in enumerate(values) if value is not None}
        total = sum(known.values(), Decimal())
        average = round(total / len(known), 2).normalize()
        yield f"{COMPUTED}: the total {name} of all rows is {sign}{total:,}, and the average is {sign}{average:,f}."
        for word, best in (("highest", max(known.values())), ("lowest", min(known.values()))):
            holders = [labels[place] for place, value in known.items() if value == best]
            whose = ", ".join(holders) if len(holders) < 4 else f"{len(holders):,} rows"
            yield f"{COMPUTED}: the {word} {name} is {sign}{best:,} ({whose})."
    for name, cells in list(columns.items())[:MOST_COLUMNS]:
        counts = Counter(filter(None, cells))
        if name not in numeric and 1 < len(counts) <= min(MOST_GROUPS, len(body) - 1):
            for group, number in counts.items():
                told = f"{COMPUTED}: the number of rows whose {name} is {group} is {number:,}"
                for other, (sign, values) in list(numeric.items())[:3]:
                    own = (value for value, cell in zip(values, cells, strict=True) if value and cell == group)
                    told += f", and their total {other} is {sign}{sum(own):,}"
                yield f"{told}."


def _numbers(cells: Sequence[str], decimal_comma: bool) -> tuple[str, list[Decimal | None]] | None:
    """A column's currency sign and values, if every filled cell is a number in that one currency."""
    if decimal_comma and all(_DECIMAL_COMMA.fullmatch(cell) for cell in cells if cell):
        cells = [cell.replace(".", "").replace(",", ".") for cell in cells]
    found = [_NUMBER.fullmatch(cell) for cell in cells]
    signs = {match[1] for match in found if match}
    if len(signs) != 1 or any(cell and not match for cell, match in zip(cells, found, strict=True)):
        return None
    return signs.pop(), [Decimal(match[2].replace(",", "")) if match else None for match in found]
