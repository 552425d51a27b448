"""The kinds of file that can be read, by their endings and media types."""

_ENDINGS = {
    "pdf": "pdf", "docx": "docx", "pptx": "pptx", "odt": "odt odp", "epub": "epub", "rtf": "rtf", "mail": "eml",
    "workbook": "xlsx xlsm xls ods", "csv": "csv tsv", "json": "json jsonl ndjson", "notebook": "ipynb",
    "html": "html htm xhtml", "text": "txt text md markdown rst tex org",
    "code": "py js ts jsx tsx java kt c h cpp hpp cs go rs rb php swift sh sql r lua toml yaml yml",
}  # fmt: skip
KINDS = {f".{ending}": kind for kind, endings in _ENDINGS.items() for ending in endings.split()}
_MEDIA = {
    "pdf": "pdf", "wordprocessingml": "docx", "presentationml": "pptx", "spreadsheet": "workbook", "epub": "epub",
    "opendocument": "odt", "rtf": "rtf", "rfc822": "mail", "csv": "csv", "tab-separated": "csv", "html": "html",
}  # fmt: skip


def kind_of(suffix: str, content_type: str, body: bytes) -> str:
    """By its first bytes, a specific media type, or its ending. "" if it can't be read."""
    media = content_type.lower()
    if body.startswith((b"%PDF-", b"{\\rtf")):
        return "pdf" if body.startswith(b"%") else "rtf"
    if kind := next((kind for part, kind in _MEDIA.items() if part in media), KINDS.get(suffix.lower())):
        return kind
    if not media:
        return "html" if body.lstrip()[:1] == b"<" else "text"
    return "json" if "json" in media else "text" if "text/" in media else ""
