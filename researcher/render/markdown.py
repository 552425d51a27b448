"""A result as Markdown. Only code makes links and citations; all other text is escaped."""

import re
from collections.abc import Iterable

from ..results import Source, Writeup
from ..util.text import markdown_text
from . import layout
from .layout import Part, Statement


def plain_answer(writeup: Writeup) -> str:
    """The direct answer, with no citations and no escapes."""
    texts = [claim.about + ": " * bool(claim.about) + claim.text for claim in writeup.lead]
    marks = [" (inference)" * (claim.kind == "inference") for claim in writeup.lead]
    return " ".join(filter(None, [writeup.note, *map(str.__add__, texts, marks)]))


def report(writeup: Writeup) -> str:
    return _draw([*layout.lead(writeup), *layout.body(writeup)])


def document(writeup: Writeup) -> str:
    """The report with its title and sources, as saved to a file."""
    title, byline = markdown_text(writeup.question), markdown_text(layout.byline(writeup))
    return "\n\n".join(filter(None, [f"# {title}", _draw(layout.whole(writeup)), f"*{byline}*"])) + "\n"


def _draw(parts: Iterable[Part]) -> str:
    return "\n\n".join(map(_part, parts))


def _part(part: Part) -> str:
    match part:
        case layout.Heading():
            return f"## {markdown_text(part.text)}"
        case layout.Paragraph():
            return " ".join(map(_statement, part.statements))
        case layout.Items():
            return "\n".join(f"- {_statement(one)}" for one in part.statements)
        case layout.Sources():
            return "\n".join(map(_source, part.sources))


def _statement(said: Statement) -> str:
    labels = "".join(citation.label for citation in said.citations)
    return f"{markdown_text(said.text)} {labels}".rstrip() + said.remark


def _source(source: Source) -> str:
    target = layout.link_target(source)
    return (
        f"- [{source.n}] {markdown_text(source.dated_title)}: {f'<{target}>' if target else markdown_text(source.url)}"
    )


def page(title: str, text: str) -> str:
    """A page's text with its headings, lists and tables, and no other markup."""
    lines = [] if text.startswith("# ") else [f"# {markdown_text(title)}"]
    last = "#"
    for line in filter(None, map(str.strip, text.split("\n"))):
        mark = "".join(re.findall(r"^(?:#{1,6} |- |\|(?=.*\|$))", line))
        if lines and not (mark == last and mark in ("- ", "|")):
            lines.append("")
        if mark == "|":
            cells = [markdown_text(cell.strip()) for cell in line[1:-1].split("|")]
            lines += [f"| {' | '.join(cells)} |", *["|" + " --- |" * len(cells)] * (last != "|")]
        else:
            lines.append(mark + markdown_text(line[len(mark) :].strip()))
        last = mark
    return "\n".join(lines) + "\n"
