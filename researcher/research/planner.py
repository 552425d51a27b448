"""Plan focus areas and their queries. The model proposes and code vets; the pages' own headings fill what is left."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator

from ..answer.notebook import TABLE, Notebook
from ..answer.tools import Tools
from ..answer.understand import vetted
from ..errors import ModelError
from ..events import Notice, emit
from ..models.replies import items, json_object
from ..results import Area
from ..retrieve.facts import Facts
from ..retrieve.language import TOKEN
from ..retrieve.passages import addresses_model
from ..retrieve.rank import by_meaning, likeness
from ..util.text import ADDRESS, one_line
from ..util.urls import is_web
from . import prompts

AREAS = 5
RECALLED = 25  # earlier areas that a plan is shown
REWORDED = 0.9  # the likeness at which two titles are the same area
ON_QUESTION = 0.17  # the least likeness between a later area and the question


class _Enough(Exception):
    """Breaks off a reply that has given all the areas needed."""


def tidy(phrase: str) -> str:
    """A model's phrase as a heading, or "" if it can't be one."""
    phrase = re.sub(r"^\W*(\d[.)] )?|[*#`\[\]<>]", "", one_line(phrase).replace("_", " ")).strip(' .:;,"“”')
    if not 2 <= len(phrase) <= 110 or ADDRESS.search(phrase) or addresses_model(phrase):
        return ""
    return phrase[0].upper() + phrase[1:]


def proposed(reply: str) -> list[tuple[str, str]]:
    """The finished titles and queries in a JSON reply that may be still growing, or the items of a plain list."""
    given = items(json_object(reply).get("areas"), dict)
    found = [(str(one["title"]), str(one["query"])) for one in given if one.keys() >= {"title", "query"}]
    return found or [(one, "") for one in re.findall(r"^\s*(?:\d[.)]|[-*]) +([^:(\n]+)[:(\n]", reply, re.MULTILINE)]


class Planner:
    """Plans one cycle. Each area goes to `on_area` as soon as it is accepted, so its search can start."""

    def __init__(self, tools: Tools, notebook: Notebook, on_area: Callable[[Area], None]) -> None:
        self._tools = tools
        self._notebook = notebook
        self._question = notebook.question
        self._on_area = on_area
        self._known = [frozenset(self._question.language.terms(title)) for title in notebook.areas]
        self._names: list[str] = []
        self._headings: list[str] = []
        self.areas: list[Area] = []

    async def look_back(self) -> None:
        """Collect the pages' headings, and the names that the report lacks. No sentence of a page reaches a plan."""
        question, index, embedder = self._question, self._notebook.index, await self._tools.meaning()
        recent = list(self._notebook.areas.values())[-RECALLED:]
        said = [text for focus in recent for text in (focus.title, *focus.said)]
        web_only = self._tools.settings.uses_web  # nothing from the user's documents may enter a web query

        def find() -> None:
            facts = Facts(question, "", index, embedder, web_only=web_only)
            self._names = [name for name in facts.names(said)[:60] if tidy(name) and self._is_new(name)]
            pages = [page for page in facts.pages if page.on_subject]
            found = [one.text for page in pages for one in page.sentences if one.is_heading][:80]
            stored = [title for url, (title, _) in list(index.titles.items())[-30:] if is_web(url) or not web_only]
            titles = (re.split(r" [|–—-] ", title)[0] for title in stored)  # without the site's name
            found = [one for one in dict.fromkeys([*found, *titles]) if len(one.split()) <= 10]
            near = dict(zip(found, likeness(question.text, found, question.language, embedder), strict=True))
            self._headings = sorted(found, key=lambda heading: -near[heading])

        await asyncio.to_thread(find)

    def follow_up(self, gaps: Iterable[tuple[str, str]]) -> None:
        """Take up to two areas for what the last cycle left open: its disagreements, and a table's empty cells."""
        missing: dict[str, list[str]] = {}
        for thing, aspect in gaps:
            missing.setdefault(thing, []).append(aspect.lower())
        cells = (f"{thing}: {' and '.join(aspects[:2])}" for thing, aspects in missing.items())
        for title in [*self._disputes(), *cells]:
            if len(self.areas) < 2 and tidy(title) and tidy(title) not in self._notebook.areas:
                self._add(tidy(title), self._with_subject(title.replace(":", "")))

    async def ask_model(self) -> None:
        model, uses_web = self._tools.model, self._tools.settings.uses_web
        done = [focus for focus in self._notebook.areas.values() if not (focus.private and uses_web)][-RECALLED:]
        question, heard = self._question, list[tuple[str, str]]()
        request = prompts.next_plan(question, [focus.title for focus in done]) if done else prompts.plan(question)

        def on_text(reply: str) -> None:
            for title, query in proposed(reply)[len(heard) :]:
                heard.append((title, query))
                self._accept(title, vetted(query, question.text) or tidy(title) * bool(done), outlines=not done)
            if len(self.areas) == AREAS and done:
                raise _Enough

        try:
            for _ in range(2):
                if model and not heard and len(self.areas) < AREAS:
                    await model.write(request, "plan", on_text)
            if not heard:
                raise ModelError("The model's reply was not a plan.")
        except _Enough:
            pass
        except ModelError as error:
            emit(Notice(f"{error} Planning by rules instead.", warning=True))

    def fill_by_rules(self) -> None:
        for phrase in [*self._headings, *([] if self._tools.model and self.areas else self._names)]:
            self._accept(phrase)
        if not self._notebook.areas:
            self._add(tidy(self._question.text[:110]) or "Findings", self._question.text)

    def _accept(self, phrase: str, query: str = "", *, outlines: bool = False) -> None:
        """The areas that `outlines` a report are meant to differ, however alike "Benefits" and "Risks" may look."""
        title, language = tidy(phrase), self._question.language
        if not title or len(self.areas) == AREAS or title == TABLE or frozenset(language.terms(title)) in self._known:
            return
        if not query or self._question.weights.keys().isdisjoint(language.terms(query)):
            query = self._with_subject(query or title)
        if outlines or (self._is_new(title) and not self._rewords_another(title) and self._on_question(title)):
            self._add(title, query)

    def _add(self, title: str, query: str) -> None:
        self._known.append(frozenset(self._question.language.terms(title)))
        self.areas.append(Area(title, AREAS - len(self.areas), query))
        self._on_area(self.areas[-1])

    def _is_new(self, title: str) -> bool:
        """Areas share the question's words, so they are told apart by their other words where they have any."""
        terms = frozenset(self._question.language.terms(title))
        own = terms.difference(self._question.weights)
        if not own:
            return bool(terms) and all(len(terms & other) < 0.75 * len(terms | other) for other in self._known)
        weight = self._question.language.weight  # "Fall of Rome" and "Fall of Byzantium" differ in the word that counts
        return all(
            sum(weight(term) ** 2 for term in own - other) > 0.33 * sum(weight(term) ** 2 for term in own)
            for other in self._known
        )

    def _rewords_another(self, title: str) -> bool:
        embedder, recent = self._tools.embedder, list(self._notebook.areas)[-20:]
        if not recent or not by_meaning(embedder, self._question.language):
            return False
        return max(embedder.similarity(title, recent)) > REWORDED

    def _on_question(self, text: str) -> bool:
        question, embedder = self._question, self._tools.embedder
        if not by_meaning(embedder, question.language):
            return True  # words alone can't tell
        return embedder.similarity(question.text, [text])[0] >= ON_QUESTION

    def _with_subject(self, title: str) -> str:
        return with_subject(title, self._notebook)

    def _disputes(self) -> Iterator[str]:
        """For each disagreement in the last cycle, the words that both sides share: an area that may settle it."""
        language, web_only = self._question.language, self._tools.settings.uses_web
        for focus in list(self._notebook.areas.values()):
            sides = [claim for section in focus.section.sections for claim in section.claims] if focus.section else []
            public = all(is_web(quote.url) for side in sides[:2] for quote in side.quotes)
            if focus.cycle == self._notebook.cycle - 1 and len(sides) > 1 and (public or not web_only):
                other = set(language.terms(sides[1].text))
                words = [word for word in TOKEN.findall(sides[0].text) if other.intersection(language.terms(word))]
                yield f"Which figure is right: {' '.join(words[:8])}"


def with_subject(title: str, notebook: Notebook) -> str:
    """A query for an area that has none of the model's: its title, and the question's two most telling words."""
    language = notebook.question.language
    titles = [set(language.terms(one)) for one, _ in list(notebook.index.titles.values())[:4]]
    scores = {
        word: max(language.weight(term) * (1 + sum(term in one for one in titles)) for term in terms)
        for word in TOKEN.findall(notebook.topic)
        if (terms := language.terms(word))
    }
    best, has = sorted(scores, key=lambda word: -scores[word])[:2], set(language.terms(title))
    return " ".join([title, *(word for word in scores if word in best and not has.issuperset(language.terms(word)))])
