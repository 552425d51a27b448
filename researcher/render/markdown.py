"""A result as Markdown. Only code makes links and citations; all other text is escaped."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..results import Claim, Source, Writeup, row_of
from ..util.text import markdown_text
from . import layout
from .layout import Part, Statement


def plain_answer(writeup: Writeup) -> str:
    """The direct answer with its list, table or code, but with no citations and no escapes."""

    def say(claim: Claim) -> Statement:
        date = writeup.dated and claim.quotes and writeup.source(claim.quotes[0].url).published
        remark = " (inference)" if claim.kind == "inference" else f" (published {date})" if date else ""
        return Statement(claim.about + ": " * bool(claim.about) + claim.text, remark=remark)

    return "\n\n".join(filter(None, [writeup.note, _draw(layout.arrange(writeup.lead, say), str)]))


def report(writeup: Writeup) -> str:
    return _draw([*layout.lead(writeup), *layout.body(writeup)])


def document(writeup: Writeup) -> str:
    """The report with its title and sources, as saved to a file."""
    title, byline = markdown_text(writeup.question), markdown_text(layout.byline(writeup))
    return "\n\n".join(filter(None, [f"# {title}", _draw(layout.whole(writeup)), f"*{byline}*"])) + "\n"


def _draw(parts: Iterable[Part], escape: Callable[[str], str] = markdown_text) -> str:
    def statement(said: Statement) -> str:
        labels = "".join(citation.label for citation in said.citations)
        return f"{escape(said.text)} {labels}".strip() + said.remark

    def draw(part: Part) -> str:
        match part:
            case layout.Heading():
                return f"## {escape(part.text)}"
            case layout.Paragraph():
                return " ".join(map(statement, part.statements))
            case layout.Items():
                numbered = enumerate(part.statements, 1)
                return "\n".join(f"{f'{n}.' if part.numbered else '-'} {statement(one)}" for n, one in numbered)
            case layout.Table():
                rows = [
                    map(escape, part.header),
                    ["---"] * len(part.header),
                    *(map(statement, row) for row in part.rows),
                ]
                return "\n".join(map(row_of, rows))
            case layout.Code(statement=code):
                fence = max(["``", *re.findall("`+", code.text)], key=len) + "`"
                return f"{fence}\n{code.text}\n{fence}\n{statement(replace(code, text=''))}".rstrip()
            case layout.Sources():
                return "\n".join(map(_source, part.sources))

    return "\n\n".join(map(draw, parts))


def _source(source: Source) -> str:
    target = layout.link_target(source)
    return (
        f"- [{source.n}] {markdown_text(source.dated_title)}: {f'<{target}>' if target else markdown_text(source.url)}"
    )


def page(title: str, text: str) -> str:
    """A page's text with its headings, lists and tables, and no other markup."""
    lines = [] if text.startswith("# ") else [f"# {markdown_text(title)}"]
    last = "#"
    for line in (line for line in map(str.strip, text.split("\n")) if line not in ("", "```")):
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
