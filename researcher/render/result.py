"""The values that callers get, which can show themselves."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import PageError, UsageError
from ..results import Page, Quote, Writeup
from . import html, markdown


class Result(Writeup):
    """An answer, an assessment or a research summary."""

    @property
    def answer(self) -> str:
        """The direct answer as plain text."""
        return markdown.plain_answer(self)

    @property
    def report(self) -> str:
        """The whole text as Markdown, without the source list."""
        return markdown.report(self)

    def render(self, format: str = "md") -> str:
        """The whole document with its sources, as `md`, `html` or `json`."""
        match format.lower().removeprefix("."):
            case "md" | "markdown":
                return markdown.document(self)
            case "html" | "htm":
                return html.document(self)
            case "json":
                return json.dumps(self.to_dict(), ensure_ascii=False, indent=2) + "\n"
        raise UsageError(f"Can't export as {format!r}. Choose md, json or html.")

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return html.fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        claims = [
            {
                "text": claim.text,
                "sources": list(dict.fromkeys(self.source(quote.url).n for quote in claim.quotes)),
                "quotes": [quote.text for quote in claim.quotes],
                "verdict": "inference" if claim.kind == "inference" else "supported",
                "about": claim.about,
                "quoted": claim.kind == "quoted",
                "kind": claim.kind,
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
            "evidence": [{"source": self.source(quote.url).n, "text": quote.text} for quote in self.evidence],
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

    @classmethod
    def of(cls, place: str, read: Page | PageError) -> "Opened":
        return (
            cls(read.url, read.title, read.text, read.published) if isinstance(read, Page) else cls(place, error=read)
        )

    @property
    def markdown(self) -> str:
        """The text as Markdown that is safe to show: its structure is kept, and all else is escaped."""
        return markdown.page(self.title, self.text) if self.text else ""
