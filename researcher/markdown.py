"""A result as Markdown. Only code makes links and citations; all other text is escaped."""

import re
from urllib.parse import quote

from .results import DISAGREE, Claim, Result, Source
from .text import markdown_text

UNKNOWN = "What remains unknown"


def remark(result: Result, claim: Claim) -> str:
    """What follows a claim's citations."""
    disputed = (other for section in result.sections if section.title == DISAGREE for other in section.claims)
    if claim.quotes and any(other is claim for other in disputed):
        return f" ({result.dated(claim)})"
    if claim.kind == "inference":
        return " (inference: goes beyond the sources)"
    return f" ({claim.sites} independent sites)" if claim.sites > 1 else ""


def wording(claim: Claim) -> str:
    """A claim as plain text, with a source's own words in quotation marks."""
    return f"{claim.about}{': ' * bool(claim.about)}“{claim.text}”" if claim.kind == "quoted" else claim.text


def sentence(result: Result, claim: Claim) -> str:
    labels = "".join(f"[{label}]" for label, _ in result.citations(claim))
    return markdown_text(wording(claim)) + (f" {labels}" if labels else "") + remark(result, claim)


def lead(result: Result) -> str:
    return " ".join(filter(None, [markdown_text(result.note), *(sentence(result, claim) for claim in result.lead)]))


def body(result: Result) -> str:
    """Everything after the direct answer: in each section the model's prose, then the quoted facts."""
    parts = []
    for section in result.sections:
        parts += [
            f"## {markdown_text(section.title)}",
            " ".join(sentence(result, claim) for claim in section.claims if claim.kind != "quoted"),
            "\n".join(f"- {sentence(result, claim)}" for claim in section.claims if claim.kind == "quoted"),
        ]
    if result.unknown:
        parts += [f"## {UNKNOWN}", "\n".join(f"- {markdown_text(line)}" for line in result.unknown)]
    return "\n\n".join(filter(None, parts))


def report(result: Result) -> str:
    return "\n\n".join(filter(None, [lead(result), body(result)]))


def link_target(source: Source) -> str | None:
    """The address to link to, if it is a web page."""
    web = source.url.startswith(("http://", "https://"))
    return quote(source.url, safe="%/:?=&#+,;@!~*") if web else None


def source_list(result: Result) -> str:
    lines = []
    for source in result.cited:
        target = link_target(source)
        place = f"<{target}>" if target else markdown_text(source.url)
        lines.append(f"- [{source.n}] {markdown_text(dated_title(source))}: {place}")
    return "\n".join(lines)


def dated_title(source: Source) -> str:
    return source.title + (f" ({source.published})" if source.published else "")


def byline(result: Result) -> str:
    return (
        f"Written by {result.written_by}. Text in “quotes” is a source's own. "
        "A sentence rests on one site unless it says otherwise."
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


def document(result: Result) -> str:
    """The report with its title and sources, as saved to a file."""
    sources = source_list(result)
    parts = [f"# {markdown_text(result.question)}", report(result), sources and f"## Sources\n\n{sources}"]
    return "\n\n".join(filter(None, [*parts, f"*{markdown_text(byline(result))}*"])) + "\n"
