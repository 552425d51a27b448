"""A PDF's text by page, with its raised figures and its filled fields, and without what is struck out."""

import ctypes
import io
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ...errors import PageError
from ...util.text import clean, one_line
from ..markup import RAISED
from .text import unwrap

RISE = 0.2  # of the line's height


def read_pdf(body: bytes) -> tuple[str, str]:
    try:
        with pypdfium2.PdfDocument(body) as pdf:
            title, has_form = pdf.get_metadata_value("Title"), pdf.get_formtype() != raw.FORMTYPE_NONE
            pages = [unwrap(clean(_text(page))).strip() for page in pdf]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise PageError("locked", "it is a PDF locked with a password") from error
        raise PageError("unreadable", "it is a damaged PDF") from error
    for number, line in _fields(body) if has_form else ():
        pages[number] += f"\n{line}"
    if sum(map(len, pages)) < 12 * len(pages):
        raise PageError("scanned", "it is a scanned PDF, with pictures but no text; run OCR on it first")
    return title, "\n\n".join(f"[Page {number}]\n{text}" for number, text in enumerate(pages, 1))


def _text(page: Any) -> str:
    characters = page.get_textpage()
    text, struck = characters.get_text_range(), list(_struck_areas(page))

    def index(place: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(characters, place))

    def is_struck(place: int) -> bool:
        left, bottom, right, top = characters.get_charbox(max(0, index(place)))
        x, y = (left + right) / 2, (bottom + top) / 2
        return any(min(xs) < x < max(xs) and min(ys) < y < max(ys) for xs, ys in struck)

    def baseline_and_height(place: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(characters, index(place), x, y)
        _, bottom, _, top = characters.get_charbox(max(0, index(place)), loose=True)
        return y.value, top - bottom

    shown = list(text)
    for run in re.finditer(r"(\S)(?: |\r\n)?([-−]?[0-9]+)", text):
        base = baseline_and_height(run.start(1))
        for place in range(*run.span(2)):
            (line, height), (own, size) = base, baseline_and_height(place)
            if RISE * height < own - line < 0.8 * height and size < 0.9 * height:
                shown[place] = text[place].translate(RAISED)
                if place == run.start(2):  # the library takes the step up for a gap
                    shown[run.end(1) : place] = [""] * (place - run.end(1))
            else:
                base = (own, size)
    kept = "".join(one for place, one in enumerate(shown) if not (struck and one.strip() and is_struck(place)))
    return re.sub(r"(?<=[⁰¹²³⁴⁵⁶⁷⁸⁹])\r\n(?= )", "", kept)


def _struck_areas(page: Any) -> Iterator[tuple[list[float], list[float]]]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, area := raw.FS_QUADPOINTSF())
                yield [area.x1, area.x2, area.x3, area.x4], [area.y1, area.y2, area.y3, area.y4]
        raw.FPDFPage_CloseAnnot(note)


def _fields(body: bytes) -> Iterator[tuple[int, str]]:
    """Each filled field with its label, and the index of its page."""
    from pypdf import PdfReader

    said = set()
    for number, page in enumerate(PdfReader(io.BytesIO(body)).pages):
        for note in (one.get_object() for one in page.annotations or ()):
            value = note.get_inherited("/V") if note.get("/Subtype") == "/Widget" else None
            label = note.get_inherited("/TU") or note.get_inherited("/T")
            values = value if isinstance(value, list) else [value] * isinstance(value, str)
            text = ", ".join("not ticked" if one == "/Off" else one_line(str(one)).removeprefix("/") for one in values)
            if text and (line := f"{one_line(str(label)).rstrip(':')}: {text}") not in said:
                said.add(line)
                yield number, line
