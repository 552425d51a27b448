"""What stands where in a report. Markdown, HTML and the terminal each only draw these parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

from ..results import DISAGREE, Citation, Claim, Source, Writeup

UNKNOWN = "What remains unknown"


@dataclass(frozen=True)
class Statement:
    text: str
    citations: Sequence[Citation] = ()
    remark: str = ""  # what follows the citations


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    statements: Sequence[Statement]


@dataclass(frozen=True)
class Items:
    statements: Sequence[Statement]


@dataclass(frozen=True)
class Sources:
    sources: Sequence[Source]


Part = Heading | Paragraph | Items | Sources


def statement(writeup: Writeup, claim: Claim, *, dated: bool = False) -> Statement:
    citations = writeup.citations(claim)
    if dated and citations:
        published = citations[0].source.published
        remark = f"published {published}" if published else "undated"
    elif claim.kind == "inference":
        remark = "inference"
    else:
        remark = f"{claim.sites} independent sites" if claim.sites > 1 else ""
    return Statement(claim.wording, citations, remark and f" ({remark})")


def lead(writeup: Writeup, start: int = 0) -> Iterator[Part]:
    """The note, and the direct answer from its claim number `start` on."""
    said = [Statement(writeup.note)] * bool(writeup.note) + [statement(writeup, one) for one in writeup.lead[start:]]
    if said:
        yield Paragraph(said)


def body(writeup: Writeup) -> Iterator[Part]:
    """The sections, where prose runs on and quotes are listed, and then the gaps."""
    for section in writeup.sections:
        yield Heading(section.title)
        for quoted, claims in groupby(section.claims, key=lambda claim: claim.kind == "quoted"):
            said = [statement(writeup, claim, dated=section.title == DISAGREE) for claim in claims]
            yield Items(said) if quoted else Paragraph(said)
    if writeup.unknown:
        yield Heading(UNKNOWN)
        yield Items([Statement(line) for line in writeup.unknown])


def sources(writeup: Writeup) -> Iterator[Part]:
    if writeup.cited:
        yield Heading("Sources")
        yield Sources(writeup.cited)


def whole(writeup: Writeup) -> list[Part]:
    return [*lead(writeup), *body(writeup), *sources(writeup)]


def byline(writeup: Writeup) -> str:
    return (
        f"Written by {writeup.written_by}. Text in “quotes” is a source's own. "
        "A sentence rests on one site unless it says otherwise."
    )


def link_target(source: Source) -> str | None:
    """The address to link to, if it is a web page."""
    web = source.url.startswith(("http://", "https://"))
    return quote(source.url, safe="%/:?=&#+,;@!~*") if web else None
