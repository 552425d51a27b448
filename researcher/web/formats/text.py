"""Plain text, Markdown, source code, notebooks, RTF and mail."""

import email
import email.policy
import json
import re

from bs4.dammit import EncodingDetector, UnicodeDammit

from ...errors import PageError
from ...util.text import clean
from ..html import read_fragment

_LATIN = ("iso-8859-1", "latin1", "latin-1", "us-ascii")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"\n]*\")?\)")
_INLINE = re.compile(rf"(`[^`\n]+`)|{_LINK.pattern}|~~(?=\S)[^~\n]+~~ ?|<!--.{{0,5000}}?-->", re.DOTALL)


def decode(body: bytes, content_type: str = "", *, html: bool = False) -> str:
    """By byte order mark, header, UTF-8 or a page's own declaration, and failing those by chardet's guess."""
    named = re.findall(r"charset=[\"']?([\w-]+)", content_type.lower())
    declared = [*named, EncodingDetector.find_declared_encoding(body, html) or ""]
    # On the web these names mean Windows-1252, and servers often give them to UTF-8 pages by default.
    encodings = [*(name for name in named if name not in _LATIN), "utf-8"]
    encodings += ["windows-1252" if name in _LATIN else name for name in declared if name]
    return UnicodeDammit(body, user_encodings=encodings, is_html=html).unicode_markup or ""


def as_text(body: bytes, content_type: str = "") -> str:
    text = decode(body, content_type)
    if text.count("\0") > len(text) / 50:
        raise PageError("unsupported", "it is not a text file")
    return clean(text)


def prose(text: str) -> str:
    """With a link's words for the link, no struck words, and each sentence on one line. Code stays as it is."""
    parts = re.split(r"(^```.*?^```)", text, flags=re.MULTILINE | re.DOTALL)
    parts[::2] = (unwrap(_INLINE.sub(lambda mark: mark[1] or mark[2] or "", part)) for part in parts[::2])
    return "".join(parts)


def unwrap(text: str) -> str:
    """Join lines that were broken to fit a margin."""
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


def code(text: str) -> str:
    """One fenced block for each part that starts at the margin after a blank line, such as a function."""
    parts = re.split(r"\n\s*\n(?=\S)", text.replace("```", "'''").strip("\n"))
    return "\n".join(f"```\n{part}\n```" for part in parts if part.strip())


def notebook(text: str) -> str:
    parts = []
    for cell in json.loads(text)["cells"]:
        source = "".join(cell.get("source", ""))
        parts.append(prose(source) if cell.get("cell_type") == "markdown" else code(source))
        for output in cell.get("outputs", ()):
            parts.append("".join(output.get("text") or output.get("data", {}).get("text/plain", "")))
    return "\n\n".join(parts)


def rtf(body: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    # The library would keep struck, deleted and hidden runs, and lower raised ones.
    source = re.sub(r"\{[^{}]*\\(?:strike|deleted|v)1?(?![a-z0-9])[^{}]*\}", "", body.decode("latin-1"))
    source = re.sub(r"(\\super(?:\\[a-z]+-?\d*|\s)* )(?=-?\d)", r"\1^", source)
    text = rtf_to_text(source, errors="replace")
    return re.sub(r"^(.*)\|$", lambda row: f"| {row[1].replace('|', ' | ')} |", text, flags=re.MULTILINE)


def mail(body: bytes) -> tuple[str, str]:
    message = email.message_from_bytes(body, policy=email.policy.default)
    heads = [f"{name}: {message[name]}" for name in ("From", "To", "Date", "Subject") if message[name]]
    heads += [f"Attachment: {part.get_filename()}" for part in message.iter_attachments() if part.get_filename()]
    part = message.get_body(("html", "plain"))
    text = part.get_content() if part else ""
    text = read_fragment(text) if part and part.get_content_subtype() == "html" else unwrap(clean(text))
    return str(message["Subject"] or ""), "\n".join([*heads, "", text])
