"""The values that pass between the layers and out to callers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

NO_MODEL = "rules (no model)"
DISAGREE = "Where the sources disagree"  # the title of the section that holds both sides


@dataclass(frozen=True)
class SearchResult:
    title: str
    url: str
    snippet: str = ""
    rank: int = 0
    service: str = ""
    seconds: float = 0.0
    abstract_url: str = ""  # if the snippet is a paper's whole abstract, where that stands
    published: str = ""


SNIPPET = "Search snippet only: "  # opens the title of a page that couldn't be read


@dataclass(frozen=True)
class Page:
    """A page's or file's readable text, with Markdown headings, lists and tables. For a file, `url` is its path."""

    url: str
    title: str
    text: str
    published: str = ""
    links: dict[str, str] = field(default_factory=dict, compare=False)  # by their text; a session doesn't store them

    @property
    def local(self) -> bool:
        return not self.url.startswith(("http://", "https://"))


@dataclass(frozen=True)
class Quote:
    """Stored text, word for word. `page` is the page number in a PDF."""

    url: str
    text: str
    page: int | None = None
    before: str = field(default="", compare=False)  # the sentences around it, which aren't stored twice
    after: str = field(default="", compare=False)
    heading: str = field(default="", compare=False)  # the headings above it
    reading: str = field(default="", compare=False)  # the text, with its header if it is a table's row


Shape = Literal["sentence", "item", "step", "row", "code"]


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().removeprefix("|").removesuffix("|").split("|")]


def row_of(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Claim:
    """One statement shown to the user.

    It is `written` by the model and checked, `quoted` from a source, a `calculation` done by code from cited figures,
    or an `inference` from those. `framing`, such as a lead-in or a table's header, claims nothing.
    """

    text: str
    kind: Literal["written", "quoted", "calculation", "inference", "framing"]
    quotes: tuple[Quote, ...] = ()
    sites: int = 1  # independent sites that back it
    about: str = ""  # if it doesn't name its subject: the heading or title above its source that does
    shape: Shape = "sentence"

    @property
    def wording(self) -> str:
        """As plain text, with a source's own words in quotation marks."""
        in_marks = self.kind == "quoted" and self.shape not in ("code", "row")  # a row has them in its cell
        return f"{self.about}: " * bool(self.about) + (f"“{self.text}”" if in_marks else self.text)


@dataclass(frozen=True)
class LeftOut:
    """A sentence of the model's that failed the check."""

    text: str
    reason: str


@dataclass(frozen=True)
class Source:
    n: int
    url: str
    title: str
    published: str = ""

    @property
    def dated_title(self) -> str:
        return self.title + (f" ({self.published})" if self.published else "")


@dataclass(frozen=True)
class Citation:
    """The quotes behind a claim that come from one source, and from one page of it if it is a PDF."""

    source: Source
    page: int | None
    quotes: list[Quote]

    @property
    def label(self) -> str:
        return f"[{self.source.n}{f', p. {self.page}' if self.page else ''}]"


@dataclass(frozen=True)
class Area:
    """A focus area. Priority 5 goes first; 0 means dropped."""

    title: str
    priority: int
    query: str = ""  # what to search for, if that is planned


@dataclass(frozen=True)
class Step:
    """One thing that the browsing agent did."""

    action: Literal["search", "open", "read on", "answer"]
    detail: str  # the query, or the pages
    reason: str = ""  # for the answer: why it stopped looking
    by: Literal["model", "rules"] = "rules"
    pages: tuple[str, ...] = ()  # the addresses read

    @property
    def why(self) -> str:
        return "chosen by the model" if self.by == "model" else f"because {self.reason}"


@dataclass
class Section:
    title: str
    claims: list[Claim] = field(default_factory=list)


@dataclass
class Stats:
    seconds: float = 0.0
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    pages: int = 0
    model_seconds: float = 0.0
    check_seconds: float = 0.0
    paid_tokens: int = 0
    paid_searches: int = 0


@dataclass
class Writeup:
    """What an answer, an assessment or a research summary says. `render.result.Result` adds the ways to show it."""

    question: str
    answered: bool = False
    lead: list[Claim] = field(default_factory=list)  # the direct answer
    note: str = ""  # in place of an answer: why there is none
    sections: list[Section] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    evidence: list[Quote] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    written_by: str = NO_MODEL
    session_file: str | None = None
    stats: Stats = field(default_factory=Stats)
    steps: list[Step] = field(default_factory=list)
    dated: bool = False  # the question is about what is newest, so the answer gives its sources' dates
    conversation: list["Turn"] = field(default_factory=list, compare=False, repr=False)  # up to and with this answer

    @property
    def claims(self) -> list[Claim]:
        said = [*self.lead, *(claim for section in self.sections for claim in section.claims)]
        return [claim for claim in said if claim.kind != "framing"]

    @property
    def cited(self) -> list[Source]:
        urls = {quote.url for claim in self.claims for quote in claim.quotes}
        return [source for source in self.sources if source.url in urls]

    def source(self, url: str) -> Source:
        return next(source for source in self.sources if source.url == url)

    def citations(self, claim: Claim) -> list[Citation]:
        by_place: dict[tuple[str, int | None], list[Quote]] = {}
        for quote in claim.quotes:
            by_place.setdefault((quote.url, quote.page), []).append(quote)
        return [Citation(self.source(url), page, quotes) for (url, page), quotes in by_place.items()]


@dataclass(frozen=True)
class Turn:
    """One message of a conversation. An answer of our own keeps its citations in `writeup`."""

    by_user: bool
    text: str
    writeup: Writeup | None = None
