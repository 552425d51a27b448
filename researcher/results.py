"""The values that pass between the layers and out to callers."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .errors import PageError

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


@dataclass(frozen=True)
class Claim:
    """One sentence shown to the user: the model's, once checked; a source's own; or a marked inference."""

    text: str
    kind: Literal["written", "quoted", "inference"]
    quotes: tuple[Quote, ...] = ()
    sites: int = 1  # independent sites that back it
    about: str = ""  # for a quote that doesn't name its subject: the heading above it that does

    @property
    def labelled(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text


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


@dataclass(frozen=True)
class Area:
    """A focus area. Priority 5 goes first; 0 means dropped."""

    title: str
    priority: int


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
class Result:
    """An answer, an assessment or a research summary."""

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

    @property
    def answer(self) -> str:
        texts = [claim.labelled + " (inference)" * (claim.kind == "inference") for claim in self.lead]
        return " ".join(filter(None, [self.note, *texts]))

    @property
    def claims(self) -> list[Claim]:
        return [*self.lead, *(claim for section in self.sections for claim in section.claims)]

    @property
    def cited(self) -> list[Source]:
        urls = {quote.url for claim in self.claims for quote in claim.quotes}
        return [source for source in self.sources if source.url in urls]

    @property
    def report(self) -> str:
        """The whole text as Markdown, without the source list."""
        from .markdown import report

        return report(self)

    def render(self, format: str = "md") -> str:
        """The whole document with its sources, as `md`, `html` or `json`."""
        from .formats import render

        return render(self, format)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from .html import fragment

        return fragment(self)

    def number(self, url: str) -> int:
        return next(source.n for source in self.sources if source.url == url)

    def dated(self, claim: Claim) -> str:
        """When the claim's first source was published."""
        published = next(source.published for source in self.sources if source.url == claim.quotes[0].url)
        return f"published {published}" if published else "undated"

    def citations(self, claim: Claim) -> Iterator[tuple[str, list[Quote]]]:
        """Each of a claim's labels, such as `2` or `2, p. 14`, with the quotes behind it."""
        labels: dict[str, list[Quote]] = {}
        for quote in claim.quotes:
            label = f"{self.number(quote.url)}" + (f", p. {quote.page}" if quote.page else "")
            labels.setdefault(label, []).append(quote)
        yield from labels.items()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        claims = [
            {
                "text": claim.text,
                "sources": list(dict.fromkeys(self.number(quote.url) for quote in claim.quotes)),
                "quotes": [quote.text for quote in claim.quotes],
                "verdict": "inference" if claim.kind == "inference" else "supported",
                "about": claim.about,
                "quoted": claim.kind == "quoted",
                "sites": claim.sites,
                "pages": [quote.page for quote in claim.quotes],
            }
            for claim in self.claims
        ]
        return {
            "question": self.question,
            "answered": self.answered,
            "answer": self.answer,
            "report": self.report,
            "claims": claims,
            "sources": [asdict(source) for source in self.sources],
            "evidence": [{"source": self.number(quote.url), "text": quote.text} for quote in self.evidence],
            "unknown": self.unknown,
            "left_out": [asdict(sentence) for sentence in self.left_out],
            "steps": [{**asdict(step), "pages": list(step.pages)} for step in self.steps],
            "written_by": self.written_by,
            "session_file": self.session_file,
            "stats": {name: round(value, 2) for name, value in asdict(self.stats).items()},
        }


@dataclass(frozen=True)
class Opened:
    """What came of reading one address or file: a page's text, or an error."""

    url: str
    title: str = ""
    text: str = ""  # with Markdown headings, lists and tables
    published: str = ""
    error: PageError | None = None
    excerpts: tuple[Quote, ...] = ()  # the passages that best answer the question, if one was given

    @property
    def markdown(self) -> str:
        """The text as Markdown that is safe to show: its structure is kept, and all else is escaped."""
        from .markdown import page

        return page(self.title, self.text) if self.text else ""
