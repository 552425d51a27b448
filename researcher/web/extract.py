"""Bytes to a Page, by the kind of file. This runs only in worker processes: parsers can crash and hang."""

import io
import json
import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from bs4.dammit import UnicodeDammit

from ..errors import PageError
from ..results import Page
from ..util.text import clean, one_line, shorten
from ..util.urls import is_web
from .html import read_html
from .layout import table_row
from .walls import refuse_walls

MAX_CHARACTERS = 5_000_000
MAX_UNZIPPED = 200 * 2**20
KINDS = {
    ".pdf": "pdf", ".docx": "docx", ".html": "html", ".htm": "html", ".xhtml": "html", ".json": "json",
    ".txt": "text", ".text": "text", ".md": "text", ".markdown": "text", ".rst": "text",
}  # fmt: skip
_MEDIA = {"pdf": "pdf", "wordprocessingml": "docx", "html": "html", "json": "json", "text/": "text"}


def extract(url: str, content_type: str, body: bytes) -> Page:
    name = PurePosixPath(unquote(url.replace("\\", "/").partition("?")[0]))
    by_media = next((kind for part, kind in _MEDIA.items() if part in content_type.lower()), None)
    unnamed = None if content_type else "html" if body.lstrip()[:1] == b"<" else "text"
    kind = "pdf" if body.startswith(b"%PDF-") else by_media or KINDS.get(name.suffix.lower(), unnamed)
    title = published = ""
    links: dict[str, str] = {}
    if kind == "pdf":
        title, text = _read_pdf(body)
    elif kind == "docx":
        title, text = _read_docx(body)
    elif kind == "html":
        title, text, published, links = read_html(decode(body, content_type, html=True), url)
    elif kind:
        text = decode(body, content_type)
        if text.count("\0") > len(text) / 50:
            raise PageError("unsupported", "it is not a text file")
        text = _read_json(text) if kind == "json" else _unwrap(clean(text))
    else:
        raise PageError("unsupported", f"its type, {one_line(content_type)}, is not one that can be read")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in clean(text).split("\n"))).strip()
    if len(text) > MAX_CHARACTERS:
        raise PageError("too_large", f"it has more than {MAX_CHARACTERS:,} characters of text")
    heading = re.match(r"# (.+)", text)
    title = shorten(one_line(title or (heading[1] if heading else name.name or url)), 200)
    page = Page(url, title, text, published, links if is_web(url) else {})
    if kind == "html" and not page.local:
        refuse_walls(page, body)
    if not text:
        raise PageError("empty", "it has no text")
    return page


def decode(body: bytes, content_type: str = "", *, html: bool = False) -> str:
    """By byte order mark, header, UTF-8 or the page's own declaration; else HTML is guessed, text is Windows-1252."""
    named = re.findall(r"charset=[\"']?([\w-]+)", content_type, re.IGNORECASE)
    # On the web these names mean Windows-1252, and servers often give them to UTF-8 pages by default.
    trusted = [name for name in named if name.lower() not in ("iso-8859-1", "latin1", "us-ascii")]
    encodings = [*trusted, "utf-8", *([] if html else ["windows-1252"])]
    return UnicodeDammit(body, user_encodings=encodings, is_html=html).unicode_markup or ""


def _unwrap(text: str) -> str:
    """Join lines that were broken to fit a margin, so that a sentence stays on one line."""
    parts = re.split(r"(^```.*?^```)", text, flags=re.MULTILINE | re.DOTALL)
    parts[::2] = map(_join_lines, parts[::2])
    return "".join(parts)


def _join_lines(text: str) -> str:
    lines: list[list[str]] = []
    for line in text.split("\n"):
        last, start = lines[-1][-1] if lines else "", line.lstrip()
        runs_on = len(last) > 30 and last[0] not in "#|" and last[-1] not in ".!?:"
        new_item = re.match(r"[-*+>|#=]|\d{1,2}[.)] |[\w ]{1,25}: |$", start)
        if runs_on and not new_item and (start[0].islower() or len(last) > 55):
            lines[-1].append(start.rstrip())
        else:
            lines.append([line.rstrip()])
    return "\n".join(map(" ".join, lines))


def _read_json(text: str) -> str:
    try:
        return json.dumps(json.loads(text), indent=1, ensure_ascii=False)
    except ValueError:
        return text


def _read_pdf(body: bytes) -> tuple[str, str]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as pdf:
            title = pdf.get_metadata_value("Title")
            pages = [_unwrap(clean(page.get_textpage().get_text_range())).strip() for page in pdf]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise PageError("locked", "it is a PDF locked with a password") from error
        raise PageError("unreadable", "it is a damaged PDF") from error
    if sum(map(len, pages)) < 12 * len(pages):
        raise PageError("scanned", "it is a scanned PDF, with pictures but no text; run OCR on it first")
    return title, "\n\n".join(f"[Page {number}]\n{text}" for number, text in enumerate(pages, 1))


def _read_docx(body: bytes) -> tuple[str, str]:
    import zipfile

    import docx
    from docx.table import Table

    if sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(body)).infolist()) > MAX_UNZIPPED:
        raise PageError("too_large", f"it unpacks to more than {MAX_UNZIPPED // 2**20} MB")
    document = docx.Document(io.BytesIO(body))
    lines = []
    for part in document.iter_inner_content():
        if isinstance(part, Table):
            lines += ["", *(table_row(cell.text for cell in row.cells) for row in part.rows), ""]
        elif part.text.strip():
            style = (part.style and part.style.name) or ""
            mark = "# " if style == "Title" else "## " if "Heading" in style else "- " if "List" in style else ""
            lines.append(mark + part.text)
    return document.core_properties.title, "\n".join(lines)
