"""A result as a whole document, in the format asked for."""

import json

from . import html, markdown
from .errors import UsageError
from .results import Result


def render(result: Result, format: str) -> str:
    match format.lower().removeprefix("."):
        case "md" | "markdown":
            return markdown.document(result)
        case "html" | "htm":
            return html.document(result)
        case "json":
            return json.dumps(result.to_dict(), ensure_ascii=False, indent=2) + "\n"
    raise UsageError(f"Can't export as {format!r}. Choose md, json or html.")
