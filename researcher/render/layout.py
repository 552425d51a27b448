"""What stands where in a report. Markdown, HTML and the terminal each only draw these parts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, takewhile
from urllib.parse import quote

from ..results import DISAGREE, Citation, Claim, Source, Writeup, cells_of

UNKNOWN = "What remains unknown"
EMPTY_CELL = "–"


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
    numbered: bool = False
    first: int = 1  # its first number; more than 1 where a list that is being streamed goes on


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Statement]]  # each as long as the header


@dataclass(frozen=True)
class Code:
    statement: Statement


@dataclass(frozen=True)
class Sources:
    sources: Sequence[Source]


Part = Heading | Paragraph | Items | Table | Code | Sources


def _statement(writeup: Writeup, claim: Claim, *, dated: bool) -> Statement:
    citations = writeup.citations(claim)
    if dated and citations:
        published = citations[0].source.published
        remark = f"published {published}" if published else "undated"
    elif claim.kind in ("inference", "calculation"):
        remark = claim.kind
    else:
        remark = f"{claim.sites} independent sites" if claim.sites > 1 else ""
    return Statement(claim.wording, citations, remark and f" ({remark})")


def arrange(claims: Sequence[Claim], say: Callable[[Claim], Statement], *, list_quotes: bool = False) -> Iterator[Part]:
    """Neighbouring claims of one shape make one part."""

    def shape_of(claim: Claim) -> str:
        return "item" if list_quotes and claim.kind == "quoted" and claim.shape == "sentence" else claim.shape

    for shape, group in groupby(claims, key=shape_of):
        said = list(map(say, group))
        if shape == "row":
            yield _table(said)
        elif shape == "code":
            yield from map(Code, said)
        else:
            yield Paragraph(said) if shape == "sentence" else Items(said, numbered=shape == "step")


def _table(rows: Sequence[Statement]) -> Table:
    """The first row is the header. Citations follow a row's last filled cell. Rows that complete each other merge."""
    header, body = cells_of(rows[0].text), list[list[Statement]]()
    for row in rows[1:]:
        texts = [*cells_of(row.text), *[""] * len(header)][: len(header)]
        last = max((place for place, text in enumerate(texts) if text), default=0)
        cells = [replace(row, text=text) if place == last else Statement(text) for place, text in enumerate(texts)]
        pairs = list(zip(body[-1], cells, strict=True)) if body else []
        if pairs and pairs[0][0].text == texts[0] and not any(old.text and new.text for old, new in pairs[1:]):
            body[-1] = [old if old.text else new for old, new in pairs]
        else:
            body.append(cells)
    return Table(header, [[cell if cell.text else replace(cell, text=EMPTY_CELL) for cell in row] for row in body])


def lead(writeup: Writeup, start: int = 0) -> Iterator[Part]:
    """The note, and the direct answer from its claim number `start` on."""
    if writeup.note:
        yield Paragraph([Statement(writeup.note)])
    before = len(list(takewhile(lambda claim: claim.shape == "step", reversed(writeup.lead[:start]))))
    for place, part in enumerate(arrange(writeup.lead[start:], partial(_statement, writeup, dated=writeup.dated))):
        yield replace(part, first=before + 1) if isinstance(part, Items) and not place else part


def body(writeup: Writeup) -> Iterator[Part]:
    """The sections, and then the gaps. A section with nothing but quotes lists them."""
    for section in writeup.sections:
        yield Heading(section.title)
        say = partial(_statement, writeup, dated=section.title == DISAGREE)
        yield from arrange(section.claims, say, list_quotes=all(claim.kind == "quoted" for claim in section.claims))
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
