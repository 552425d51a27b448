"""The session file's syntax: records of labelled fields, parted by lines of `=`. See docs/session-format.md."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..util.text import clean, one_line

VERSION = 1
RULE = "=" * 80
INTERRUPTED = "INTERRUPTED RECORD"
KINDS = (
    "RESEARCH SESSION", "RESEARCH PLAN", "FOCUS CHANGE", "FINDING", "SKIPPED PAGE", "SECTION", "ASSESSMENT",
    "RESEARCH SUMMARY", "QUESTION AND ANSWER",
)  # fmt: skip
LINE_FIELDS = (
    "Topic", "Date", "Format", "Cycle", "Planned by", "Research Focus", "Priority", "Source", "Address", "Title",
    "Published", "Time", "Query", "Reason", "Question", "Answered", "Written by", "Note", "Checksum",
)  # fmt: skip
BLOCK_FIELDS = ("Areas", "Queries", "Key passages", "Content", "Text", "Unknown", "Sources", "Left out")

_LABELS = {label.lower(): label for label in (*LINE_FIELDS, *BLOCK_FIELDS)}
_FIELD = re.compile(rf"({'|'.join(_LABELS)}):\s*(.*)", re.IGNORECASE | re.ASCII)
_RULE = re.compile(r"\s*={10,}\s*")
# A line of text that could be taken for structure gets one more backslash in front than it had.
_STRUCTURE = re.compile(
    rf"\\*\s*(={{3}}|({'|'.join(_LABELS)}):|({'|'.join((*KINDS, INTERRUPTED))})\s*$)", re.IGNORECASE
)


@dataclass
class Record:
    kind: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    closed: bool = True  # a rule follows it

    def get(self, label: str) -> str:
        return self.fields.get(label, "")


def write(record: Record) -> str:
    lines = [record.kind]
    for label, value in record.fields.items():
        if label in BLOCK_FIELDS and value:
            text = clean(value).split("\n")
            lines += [f"{label}:", *("\\" + line if _STRUCTURE.match(line) else line for line in text)]
        elif value:
            lines.append(f"{label}: {one_line(value)}")
    return "\n".join([*lines, RULE, ""])


def read(lines: Iterable[str]) -> Iterator[Record]:
    """Parse records, ours or another tool's. Those may have no kind line, and no rules between findings."""
    kind, block = "", ""
    fields: dict[str, list[str]] = {}

    def finish(closed: bool = True) -> Iterator[Record]:
        nonlocal kind, block, fields
        if kind or fields:
            values = {label: "\n".join(value).strip("\n") for label, value in fields.items()}
            yield Record(kind or ("FINDING" if "Source" in fields else ""), values, closed)
        kind, block, fields = "", "", {}

    for line in lines:
        line = line.rstrip("\n")
        if not _STRUCTURE.match(line):
            if block:
                fields[block].append(line)
            continue
        if _RULE.fullmatch(line):
            yield from finish()
        elif line.strip() == INTERRUPTED:
            kind, block, fields = "", "", {}
        elif line.strip().upper() in KINDS and (not block or line.strip() in KINDS):
            yield from finish()
            kind = line.strip().upper()
        elif (match := _FIELD.match(line if block else line.lstrip())) and _is_label(match[1], block):
            label = _LABELS[match[1].lower()]
            if _starts_finding(label, fields):
                focus = fields.get("Research Focus")
                yield from finish()
                fields = {"Research Focus": focus} if focus else {}
            fields[label] = [match[2].strip()]
            block = label if label in BLOCK_FIELDS else ""
        elif block:
            fields[block].append(line.removeprefix("\\"))
    yield from finish(closed=False)


def _is_label(name: str, block: str) -> bool:
    """Content runs to the record's end, so an unescaped `Note:` in it is only text."""
    return block != "Content" or name.lower() in ("research focus", "source")


def _starts_finding(label: str, fields: dict[str, list[str]]) -> bool:
    return label in ("Research Focus", "Source") and ("Content" in fields or "Topic" in fields)
