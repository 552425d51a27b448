"""What each kind of record holds, and how it is written and read."""

import re
import zlib
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from ..render.result import Result
from ..results import NO_MODEL, Area, Claim, LeftOut, Page, Quote, Section, Shape, Source
from ..util.text import one_line
from .format import VERSION, Record


@dataclass(frozen=True)
class Scope:
    """Where a session may look."""

    docs: tuple[str, ...]  # absolute paths
    web: bool


@dataclass(frozen=True)
class Header:
    topic: str
    date: str = ""
    scope: Scope | None = None


@dataclass(frozen=True)
class Plan:
    cycle: int
    areas: tuple[Area, ...]
    planned_by: str = NO_MODEL


@dataclass(frozen=True)
class Finding:
    page: Page
    focus: str = ""
    query: str = ""
    key_passages: tuple[str, ...] = ()
    address: str = ""  # the address asked for, if it redirected
    checksum: str = field(default="", compare=False)  # of a file's text as it was read, before any edit of the session


@dataclass(frozen=True)
class Skipped:
    address: str
    reason: str


@dataclass(frozen=True)
class Writing:
    """A summary, assessment or answer; or, with the area as its question, a finished area's section."""

    kind: str
    result: Result
    queries: tuple[str, ...] = field(default=())


SECTION, ASSESSMENT, SUMMARY, ANSWER = "SECTION", "ASSESSMENT", "RESEARCH SUMMARY", "QUESTION AND ANSWER"
_WEB = "the web"
_GUIDE = "The newest summary is in the .md file of the same name, and in the last RESEARCH SUMMARY below."
Entry = Header | Plan | Area | Finding | Skipped | Writing  # an Area alone is the user's change to the plan


def now() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")


def checksum(page: Page) -> str:
    return f"{zlib.crc32(page.text.encode(errors='replace')):08x}"


def to_record(entry: Entry) -> Record:
    match entry:
        case Header():
            fields = {"Format": str(VERSION), "Topic": entry.topic, "Date": entry.date, "Note": _GUIDE}
            scope = [*entry.scope.docs, *[_WEB] * entry.scope.web] if entry.scope else []
            return Record("RESEARCH SESSION", {**fields, "Sources": "\n".join(f"- {place}" for place in scope)})
        case Plan():
            areas = "\n".join(f"- {one_line(area.title)} (priority {area.priority})" for area in entry.areas)
            fields = {"Cycle": str(entry.cycle), "Time": now(), "Planned by": entry.planned_by, "Areas": areas}
            return Record(
                "RESEARCH PLAN", {**fields, "Queries": _list([area.query for area in entry.areas if area.query])}
            )
        case Area():
            return Record("FOCUS CHANGE", {"Time": now(), "Areas": f"- {entry.title} (priority {entry.priority})"})
        case Finding(page=page):
            fields = {"Research Focus": entry.focus, "Source": page.url, "Address": entry.address, "Title": page.title}
            fields |= {"Published": page.published, "Time": now(), "Query": entry.query}
            fields |= {"Checksum": checksum(page)} if page.local else {}
            return Record("FINDING", {**fields, "Key passages": _list(entry.key_passages), "Content": page.text})
        case Skipped():
            return Record("SKIPPED PAGE", {"Address": entry.address, "Reason": entry.reason, "Time": now()})
        case Writing(result=result):
            fields = {
                "Topic" if entry.kind == SECTION else "Question": result.question,
                "Time": now(),
                "Written by": result.written_by,
                "Answered": "yes" if result.answered else "no",
                "Note": result.note,
                "Queries": _list(entry.queries),
                "Text": _write_text(result),
                "Unknown": _list(result.unknown),
                "Sources": "\n".join(f"[{source.n}] {source.url}" for source in result.cited),
                "Left out": _list([f"{item.text} (because {item.reason})" for item in result.left_out]),
            }
            return Record(entry.kind, fields)


def from_record(record: Record) -> Entry | None:
    """None for a record that holds nothing usable, such as one edited down to its labels."""
    get = record.get
    if record.kind in ("RESEARCH SESSION", "") and get("Topic"):
        places = _items(get("Sources")) if get("Format") else ()
        docs = tuple(place for place in places if place.lower() != _WEB)
        return Header(one_line(get("Topic")), one_line(get("Date")), Scope(docs, docs != places) if places else None)
    if record.kind in ("RESEARCH PLAN", "FOCUS CHANGE"):
        lines = (re.fullmatch(r"(.+?)(?: \(priority ([0-5])\))?", item) for item in _items(get("Areas")))
        areas = tuple(Area(line[1], int(line[2] or 3)) for line in lines if line)
        if record.kind == "FOCUS CHANGE":
            return areas[0] if areas else None
        if len(queries := _items(get("Queries"))) == len(areas):  # or else the user has edited one of the lists
            areas = tuple(replace(area, query=query) for area, query in zip(areas, queries, strict=True))
        cycle = re.match(r"[0-9]{1,9}", get("Cycle"))
        return Plan(int(cycle[0]) if cycle else 1, areas, get("Planned by"))
    if record.kind == "FINDING" and get("Source") and get("Content").strip():
        page = Page(get("Source"), get("Title") or get("Source"), get("Content"), get("Published"))
        passages = _items(get("Key passages"))
        return Finding(page, get("Research Focus"), get("Query"), passages, get("Address"), get("Checksum"))
    if record.kind == "SKIPPED PAGE":
        return Skipped(get("Address"), get("Reason"))
    if record.kind in (SECTION, ASSESSMENT, SUMMARY, ANSWER) and (get("Question") or get("Topic")):
        return Writing(record.kind, _read_result(record), _items(get("Queries")))
    return None


def _list(items: list[str] | tuple[str, ...]) -> str:
    return "\n".join(f"- {one_line(item)}" for item in items)


def _items(text: str) -> tuple[str, ...]:
    return tuple(line.strip().removeprefix("- ") for line in text.split("\n") if line.strip())


_LABEL = r"\[([0-9]{1,9})(?:, p\. ([0-9]{1,9}))?\]"
_LABELS = re.compile(_LABEL)
_QUOTE = re.compile(rf"\s+{_LABEL} (.*)")
_ENDING = re.compile(
    rf" (?:(?P<labels>(?:{_LABEL})+)(?: \((?P<sites>[0-9]{{1,4}}) sites\)|(?P<calculation> \(calculation\)))?|"
    r"(?P<inference>\(inference\))|(?P<framing>\(framing\)))$"
)
# A claim that isn't a plain sentence is indented, with a mark for its shape. Code has its lines beneath, after `:`.
_MARKS: dict[Shape, str] = {"item": "  * ", "step": "  # ", "row": "  = ", "code": "  code"}
_CODE_LINE = "    :"
_ABOUT = "    [about] "


def _write_text(result: Result) -> str:
    """One claim to a line, with the quotes that support it indented beneath."""
    lines = []
    for section in [Section("", result.lead), *result.sections]:
        lines += ["", f"## {one_line(section.title)}"] if section.title else []
        for claim in section.claims:
            citations = result.citations(claim)
            text = f"- {claim.wording}" if claim.kind == "quoted" else re.sub(r"^[-#\\]", r"\\\g<0>", claim.text)
            labels = "".join(one.label for one in citations) + f" ({claim.sites} sites)" * (claim.sites > 1)
            ending = labels if claim.kind in ("written", "quoted") else f"{labels} ({claim.kind})"
            if claim.shape == "code":
                lines += [f"{_MARKS['code']} {labels}", *(_CODE_LINE + line for line in claim.text.split("\n"))]
                continue
            lines.append(_MARKS.get(claim.shape, "") + one_line(f"{text} {ending}"))
            lines += [f"{_ABOUT}{one_line(claim.about)}"] if claim.about and claim.kind != "quoted" else []
            if claim.kind != "quoted" or [quote.text for quote in claim.quotes] != [claim.text]:
                lines += [f"    {one.label} {one_line(quote.text)}" for one in citations for quote in one.quotes]
    return "\n".join(lines).strip("\n")


def _read_result(record: Record) -> Result:
    get = record.get
    result = Result(get("Question") or get("Topic"), get("Answered").lower() == "yes", note=get("Note"))
    result.written_by = get("Written by") or NO_MODEL
    result.unknown = list(_items(get("Unknown")))
    result.left_out = [
        LeftOut(*item.removesuffix(")").partition(" (because ")[::2]) for item in _items(get("Left out"))
    ]
    urls = {int(n): url.strip() for n, url in re.findall(r"^\s*\[([0-9]{1,9})\] (.+)", get("Sources"), re.MULTILINE)}
    result.sources = [Source(n, url, url) for n, url in urls.items()]
    claims = result.lead
    for line, *below in (re.split(r"\n", part) for part in re.split(r"\n(?![ \t]+[\[:])", get("Text"))):
        if line.startswith("## "):
            result.sections.append(Section(line[3:].strip()))
            claims = result.sections[-1].claims
        elif line.strip():
            claims.append(_read_claim(line.rstrip(), below, urls))
    return result


def _read_claim(line: str, below: list[str], urls: dict[int, str]) -> Claim:
    shape: Shape = next((shape for shape, mark in _MARKS.items() if line.startswith(mark)), "sentence")
    line = line.removeprefix(_MARKS[shape]) if shape in _MARKS else line.strip()
    ending = _ENDING.search(line)
    text = line[: ending.start()] if ending else line
    if ending and not ending["labels"]:
        kind: Literal["inference", "framing"] = "inference" if ending["inference"] else "framing"
        return Claim(text.removeprefix("\\"), kind, sites=int(kind == "framing"), shape=shape)
    quoted = re.fullmatch(r"- (?:([^“]+): )?“(.*)”", text)
    text = quoted[2] if quoted else text.removeprefix("\\")
    if shape == "code":
        text = "\n".join(line.removeprefix(_CODE_LINE) for line in below)
    written = [match.groups("") for match in map(_QUOTE.fullmatch, below) if match]
    quotes = [
        Quote(urls[int(n)], words, int(page) if page else None)
        for n, page in _LABELS.findall(ending["labels"] if ending else "")
        if int(n) in urls
        for words in [words for *label, words in written if label == [n, page]] or [text]
    ]
    sites = int((ending and ending["sites"]) or 1)
    if shape == "row" and line.startswith("- |"):
        return Claim(text.removeprefix("- "), "quoted", tuple(quotes), sites, "", shape)
    if quoted or shape == "code":
        return Claim(text, "quoted", tuple(quotes), sites, (quoted and quoted[1]) or "", shape)
    about = next((line.removeprefix(_ABOUT) for line in below if line.startswith(_ABOUT)), "")
    worked = ending and ending["calculation"]
    return Claim(text, "calculation" if worked else "written", tuple(quotes), sites, about, shape)
