"""Everything known in one piece of research. All of it is rebuilt by replaying the session file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from ..render.result import Result
from ..results import SNIPPET, Area, Claim, Source, Turn
from ..retrieve.index import Index
from ..retrieve.language import Language
from ..retrieve.question import Question
from ..session.file import SessionFile
from ..session.records import ANSWER, SECTION, SUMMARY, Entry, Finding, Header, Plan, Scope, Writing, checksum
from ..util.paths import user_path
from ..util.urls import page_key
from .conversation import MOST_TURNS, exchange

TABLE = "Side by side"  # the title of the section that holds a comparison's table
_question = lru_cache(maxsize=16)(Question)


@dataclass(frozen=True)
class Brief:
    """What the user wants of a report besides its subject."""

    language: Language
    wishes: tuple[str, ...] = ()  # in the user's words, such as "for a child"
    things: tuple[str, ...] = ()  # to compare
    aspects: tuple[str, ...] = ()  # to compare them on

    @property
    def instruction(self) -> str:
        return f" Write it as the reader asks: {'; '.join(self.wishes)}." * bool(self.wishes)


@dataclass
class Focus:
    """A focus area and how far it has come."""

    title: str
    priority: int
    cycle: int
    query: str = ""
    state: str = "queued"  # then searching, writing, done
    section: Result | None = None
    private: bool = False  # it may have been planned from the user's documents, so it never goes to the web
    facts: tuple[str, ...] = ()  # those that its section is being written from

    @property
    def sources(self) -> int:
        return len(self.section.cited) if self.section else 0

    @property
    def said(self) -> Sequence[str]:
        """The stored sentences that its section rests on, or is being written from."""
        return [quote.text for claim in self.section.lead for quote in claim.quotes] if self.section else self.facts


@dataclass
class Notebook:
    """With no file, it holds the pages of a quick answer."""

    topic: str
    file: SessionFile | None = None
    index: Index = field(default_factory=Index)
    seen: set[str] = field(default_factory=set)  # page keys
    cycle: int = 0
    areas: dict[str, Focus] = field(default_factory=dict)
    found_in: dict[str, int] = field(default_factory=dict)  # each page's cycle
    checksums: dict[str, str] = field(default_factory=dict)  # of each file, when it was last stored
    queries: list[str] = field(default_factory=list)
    history: list[Turn] = field(default_factory=list)  # the questions and answers so far
    earlier_sources: dict[str, tuple[str, str]] = field(default_factory=dict)  # titles and dates of pages not stored
    answers: list[Result] = field(default_factory=list)  # to every question asked in the session
    scope: Scope | None = None  # None for a session that doesn't say
    brief: Brief | None = None
    table: Result | None = None
    tried: dict[tuple[str, str], str] = field(default_factory=dict)  # what each cell was last to be filled from
    summary: Result | None = None
    summary_is_current: bool = False

    @classmethod
    def open(cls, path: Path) -> "Notebook":
        notebook = cls("", SessionFile(user_path(path).resolve()))
        notebook.reload()
        return notebook

    def reload(self) -> None:
        assert self.file
        fresh = Notebook("", self.file)
        public: int | None = None  # how many areas came before the first document
        with fresh.index.filling():
            for entry in self.file.read():
                if public is None and isinstance(entry, Finding) and entry.page.local:
                    public = len(fresh.areas)
                fresh._apply(entry)
        for focus in [] if public is None else list(fresh.areas.values())[public:]:
            focus.private = True
        fresh.topic = fresh.topic or next(iter(fresh.areas), self.file.path.stem)
        vars(self).update(vars(fresh))

    @property
    def question(self) -> Question:
        return _question(self.topic)

    @property
    def queue(self) -> list[Focus]:
        waiting = [focus for focus in list(self.areas.values()) if focus.state == "queued" and focus.priority]
        return sorted(waiting, key=lambda focus: -focus.priority)

    def add(self, entry: Entry) -> None:
        if self.file:
            self.file.append(entry)
        self._apply(entry)

    def focus(self, area: Area, cycle: int) -> Focus:
        return self.areas.setdefault(area.title, Focus(area.title, area.priority, cycle, area.query))

    def _apply(self, entry: Entry) -> None:
        match entry:
            case Header():
                self.topic, self.scope = self.topic or entry.topic, entry.scope or self.scope
            case Plan():
                self.cycle = entry.cycle
                for area in entry.areas:
                    self.focus(area, entry.cycle)
            case Area():
                self.focus(entry, self.cycle).priority = entry.priority
            case Finding(page=page):
                # A document is stored again when it changes, and a snippet gives way to its page.
                if page.local or self.index.titles.get(page.url, (SNIPPET,))[0].startswith(SNIPPET):
                    self.index.add(page)
                self.checksums |= {page.url: entry.checksum or checksum(page)} if page.local else {}
                if not page.title.startswith(SNIPPET):
                    self.seen |= {page_key(page.url), page_key(entry.address or page.url)}
                self.found_in.setdefault(page.url, max(1, self.cycle))
                self.summary_is_current = False
            case Writing(result=result):
                result.sources = [self._source(source.n, source.url) for source in result.sources]
                if entry.kind == SECTION and result.question == TABLE:
                    self.table, self.summary_is_current = result, False
                elif entry.kind == SECTION:
                    focus = self.focus(Area(result.question, 3), self.cycle)
                    focus.state, focus.section = "done", result
                    self.summary_is_current = False
                elif entry.kind in (SUMMARY, ANSWER):
                    self.history = [*self.history, *exchange(result.question, result)][-MOST_TURNS:]
                    self.answers += [result] * (entry.kind == ANSWER)
                if entry.kind == SUMMARY:
                    self.summary, self.summary_is_current = result, True

    def _source(self, number: int, url: str) -> Source:
        return Source(number, url, *(self.index.titles.get(url) or self.earlier_sources.get(url, (url, ""))))

    def remember(self, sources: Iterable[Source]) -> None:
        """Let the sources of an earlier answer be cited again, though their pages aren't here."""
        self.earlier_sources |= {source.url: (source.title, source.published) for source in sources}

    def cite(self, result: Result, *, evidence: bool = False) -> Result:
        """Number the result's sources in order of appearance. Numbers already given stay."""
        quotes = [quote for claim in result.claims for quote in claim.quotes] + (result.evidence if evidence else [])
        known = {source.url for source in result.sources}
        for url in dict.fromkeys(quote.url for quote in quotes if quote.url not in known):
            result.sources.append(self._source(len(result.sources) + 1, url))
        return result

    def locate(self, claim: Claim, language: Language) -> Claim | None:
        """A stored claim with its quotes found again in their pages, or None if the user has edited one away."""
        found = [self.index.sentence(quote, language) for quote in claim.quotes]
        return replace(claim, quotes=tuple(one.quote for one in found if one)) if all(found) else None

    def close(self) -> None:
        if self.file:
            self.file.close()
