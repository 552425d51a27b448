"""Bytes to a Page, by the kind of file. This runs only in worker processes: parsers can crash and hang."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..errors import PageError
from ..results import Page
from ..util.text import clean, one_line, shorten
from ..util.urls import is_web
from .formats import data, office, text
from .html import read_html
from .kinds import kind_of
from .secrets import without_secrets
from .walls import refuse_walls

MAX_CHARACTERS = 5_000_000
_FROM_TEXT = {
    "text": text.prose,
    "code": text.code,
    "json": data.records,
    "csv": data.delimited,
    "notebook": text.notebook,
}
_WITH_TITLE = {"docx": office.docx, "pptx": office.pptx, "odt": office.odt, "epub": office.epub, "mail": text.mail}


def extract(url: str, content_type: str, body: bytes) -> Page:
    name = PurePosixPath(unquote(url.partition("?")[0]) if is_web(url) else url.replace("\\", "/"))
    kind, published, links = kind_of(name.suffix, content_type, body), "", dict[str, str]()
    if kind == "html":
        title, words, published, links = read_html(text.decode(body, content_type, html=True), url)
    else:
        title, words = _read(kind, content_type, body)
    words = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in clean(words).split("\n"))).strip()
    if len(words) > MAX_CHARACTERS:
        raise PageError("too_large", f"it has more than {MAX_CHARACTERS:,} characters of text")
    words = words if is_web(url) else without_secrets(words)
    heading = re.match(r"# (.+)", words)
    title = shorten(one_line(title or (heading[1] if heading else name.name or url)), 200)
    page = Page(url, title, words, published, links if is_web(url) else {})
    if kind == "html" and not page.local:
        refuse_walls(page, body)
    if not words:
        raise PageError("empty", "it has no text")
    return page


def _read(kind: str, content_type: str, body: bytes) -> tuple[str, str]:
    if kind == "pdf":
        from .formats.pdf import read_pdf

        return read_pdf(body)
    if kind in _WITH_TITLE:
        return _WITH_TITLE[kind](body)
    if kind == "workbook":
        if body.startswith(b"PK"):
            office.unzipped(body)
        return "", data.workbook(body)
    if kind == "rtf":
        return "", text.rtf(body)
    if kind in _FROM_TEXT:
        return "", _FROM_TEXT[kind](text.as_text(body, content_type))
    raise PageError("unsupported", f"its type, {one_line(content_type)}, is not one that can be read")
