"""Cut a page into blocks for the index, and blocks into sentences that remember where they stood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..results import Page, Quote
from .language import Language

BLOCK = 2000  # characters
LONGEST_SENTENCE = 600
FENCE = "```"
_CODE = re.compile(r"^```.*\n((?:.*\n)*?)```.*$|^.+$", re.MULTILINE)  # a fenced block, or else a line
_HEADING = re.compile(r"(#{1,6}) +(.{1,200})")
_PAGE = re.compile(r"\[Page ([0-9]{1,6})\]")
_LIST_MARK = re.compile(r"^\s*(?:[-*+•>]|\d{1,2}[.)])\s+")
_END = re.compile(r"""[.!?]["'”’»)\]]*(?:\[[^\]]{1,20}\])*\s+(?=["'“‘«(¿¡]?[^\W_])|[。！？]+[”」）]?\s*""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.\"“])(?:[^\W\d_]|Mrs?|Ms|Dr|Prof|St|Mt|[Ff]t|Jr|Sr|Gen|Col|Lt|Sgt|Capt|Gov|Sen|Rep|Rev|No|Nr|Vol|Fig|Inc|"
    r"Ltd|Co|Corp|Bros|vs|ca|approx|al|pp|bzw|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)$"
)
_OPENER = re.compile(r"(The|This|That|These|It|They|He|She|We|You|In|If|But|However|As|For|With|While|When),? [a-z]")
_LINK = re.compile(r"\]\(\s*(?:[a-z]+:|//)|<(?:a|img|script)\s[^>]*(?:href|src)=")  # markup left in the text
# Text that speaks to a model, not to the reader. It stays in the session file, but is never evidence.
_INSTRUCTION = re.compile(
    r"\b(ignore|disregard|forget|override)\b[^.]{0,40}\b(instructions?|prompts?|the above|directives?)\b|"
    r"\b(new|updated) instructions:|^\W*(system (prompt|message)|assistant)\W?:|<\|\w+\|>|\[/?INST\]|"
    r"\b(if you are|you are now|attention|note to|dear),? (an? |the |all |any )?(AI|LLM|(large )?language model|"
    r"(research )?assistant)s?\b|\b(AI|LLM|assistant|model|agent)s? (reading|summari[sz]ing|processing) this\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Block:
    """Part of a page, under one heading and on one PDF page."""

    url: str
    title: str
    heading: str  # with those above it, as in `Avis > Fees`
    header: str  # the table's first row, if the block starts inside a table
    page: int | None
    text: str


@dataclass(frozen=True, eq=False)
class Sentence:
    """`text` is word for word from the page. `reading` is the same, except that a table row carries its header."""

    block: Block
    position: int
    is_heading: bool
    opens_line: bool
    text: str
    reading: str
    language: Language
    about: str = ""  # the heading that names its subject, where the sentence itself doesn't
    is_code: bool = False  # a whole block of it, with its line breaks
    is_item: bool = False  # of a list

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.language.terms(self.reading))

    @property
    def context(self) -> frozenset[str]:
        """The terms of the title and heading above it."""
        return _context(self.block.title, self.block.heading, self.language)

    @property
    def quote(self) -> Quote:
        before, after = (
            "".join(other.text for other in self.neighbours if other.position == self.position + side)
            for side in (-1, 1)
        )
        return Quote(self.block.url, self.text, self.block.page, before, after, self.block.heading, self.reading)

    @property
    def neighbours(self) -> list["Sentence"]:
        block = sentences(self.block, self.language)
        return [*block[max(0, self.position - 1) : self.position], *block[self.position + 1 : self.position + 2]]


@lru_cache(maxsize=2048)
def _context(title: str, heading: str, language: Language) -> frozenset[str]:
    return frozenset(language.terms(f"{title} {heading}"))


def split_sentences(line: str) -> list[str]:
    parts, start = [], 0
    for end in _END.finditer(line):
        if (
            end[0][0] == "."
            and not _OPENER.match(line, end.end())
            and _ABBREVIATION.search(line[max(0, end.start() - 8) : end.start()])
        ):
            continue
        if end[0][0] in ".!?" and line[end.end()].islower():
            continue
        parts.append(line[start : end.end()].strip())
        start = end.end()
    return [part for part in [*parts, line[start:].strip()] if part]


def _pieces(text: str, size: int) -> Iterator[str]:
    """Cut an overlong text at the last sentence end, clause end or space that fits."""
    start = 0
    while len(text) - start > size:
        cuts = (text.rfind(mark, start + size // 2, start + size) for mark in (". ", "。", "; ", " "))
        cut = next((cut for cut in cuts if cut > 0), start + size - 1) + 1
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip() if start else text


def blocks(page: Page) -> Iterator[Block]:
    paged = _PAGE.match(page.text) is not None
    heading = header = first_header = ""
    above: dict[int, str] = {}  # the headings in force, by level
    number: int | None = None
    lines: list[str] = []
    size, in_code = 0, False
    for whole in page.text.split("\n"):
        for line in _pieces(whole, BLOCK) if len(whole) > BLOCK else (whole,):
            in_code ^= line.startswith(FENCE)
            new_heading = not in_code and line[:1] == "#" and _HEADING.fullmatch(line)
            new_page = paged and _PAGE.fullmatch(line)
            inside = in_code != line.startswith(FENCE)  # code is kept whole, up to a limit
            if lines and (new_heading or new_page or size + len(line) > BLOCK * (4 if inside else 1)):
                in_code &= not inside
                yield Block(page.url, page.title, heading, first_header, number, "\n".join(lines))
                lines, size = [], 0
            if new_heading:
                level, words = len(new_heading[1]), "" if addresses_model(line) else new_heading[2]
                above = {n: known for n, known in above.items() if 1 < n < level} | {level: words}
                heading = " > ".join(above.values())
            if new_page:
                number = int(new_page[1])
            elif line or lines:
                first_header = first_header if lines else header
                lines.append(line)
                size += len(line) + 1
            header = (header or line) if line[:1] == "|" else ""
    if lines:
        yield Block(page.url, page.title, heading, first_header, number, "\n".join(lines))


@lru_cache(maxsize=1200)
def sentences(block: Block, language: Language) -> tuple[Sentence, ...]:
    found: list[Sentence] = []
    header = block.header
    for part in _CODE.finditer(block.text):
        if part[1] is not None:
            if (code := part[1].strip("\n")).strip() and not addresses_model(code):
                found.append(Sentence(block, len(found), False, True, code, code, language, is_code=True))
            continue
        line = " ".join(part[0].split())
        is_item = _LIST_MARK.match(line) is not None
        heading = _HEADING.fullmatch(line)
        if line.startswith("|"):
            parts = [(line, _with_header(line, header))]
            header = header or line
        else:
            header = ""
            whole = [heading[2]] if heading else split_sentences(_LIST_MARK.sub("", line, count=1))
            parts = [(piece, piece) for sentence in whole for piece in _pieces(sentence, LONGEST_SENTENCE)]
        for text, reading in parts:
            if addresses_model(text):
                break  # the rest of the paragraph is the instruction's content
            if re.search(r"\w", text) and not _LINK.search(text):
                found.append(
                    Sentence(
                        block,
                        len(found),
                        heading is not None,
                        text == parts[0][0],
                        text,
                        reading,
                        language,
                        is_item=is_item,
                    )
                )
    return tuple(found)


def addresses_model(text: str) -> bool:
    return _INSTRUCTION.search(text) is not None


def _with_header(row: str, header: str) -> str:
    cells, names = ([cell.strip() for cell in line.strip("| ").split("|")] for line in (row, header))
    if header.startswith("| |") or header.startswith("|  |"):
        names.insert(0, "")
    if len(cells) == 2:  # most two-column tables are names and values, with no header
        return ": ".join(cells)
    if not header or len(cells) != len(names):
        return "; ".join(filter(None, cells))
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell)


def page_sentences(page: Page, language: Language) -> list[Sentence]:
    return [sentence for block in blocks(page) for sentence in sentences(block, language)]
