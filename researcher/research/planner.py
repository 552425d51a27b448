"""Plan focus areas and their queries. The model proposes and code vets; rules fill whatever is left."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator

from ..answer.notebook import Notebook
from ..answer.tools import Tools
from ..errors import ModelError
from ..events import Notice, emit
from ..models.replies import json_object, strings
from ..results import Area
from ..retrieve.digest import Digest
from ..retrieve.language import TOKEN
from ..retrieve.passages import addresses_model
from ..retrieve.question import Question
from ..retrieve.rank import by_meaning, likeness
from ..retrieve.standalone import quality
from ..util.text import ADDRESS, one_line
from ..util.urls import is_web
from . import prompts

AREAS = 5
_FILLER = re.compile(
    r"\b(additional|further|more|other|information|details?|regarding|issue|topic|overview|conclusion|introduction|"
    r"summary|context|included|provided|available|sources?|reading|references?)\b",
    re.I,
)
_ANGLES = (
    "background and history", "figures and statistics", "causes and explanations", "recent developments",
    "criticism and limits", "studies and evidence", "comparisons and alternatives", "costs and consequences",
    "expert opinions", "outlook and forecasts", "examples and case studies", "common misconceptions",
)  # fmt: skip


def tidy(phrase: str) -> str:
    """A model's phrase as a heading, or "" if it can't be one."""
    phrase = re.sub(r"^\W*(\d[.)] )?|[*#`\[\]<>]", "", one_line(phrase).replace("_", " ")).strip(" .:;,")
    if not 2 <= len(phrase) <= 110 or ADDRESS.search(phrase) or addresses_model(phrase):
        return ""
    return phrase[0].upper() + phrase[1:]


def listed(reply: str) -> list[str]:
    """The finished strings in a JSON reply that may be still growing, or the items of a plain list."""
    found = [phrase for value in json_object(reply).values() for phrase in strings(value)]
    return found or re.findall(r"^\s*(?:\d[.)]|[-*]) +([^:\n]+)[:\n]", reply, re.MULTILINE)


class Planner:
    """Plans one cycle. Each area goes to `on_area` as soon as it is accepted, so its search can start."""

    def __init__(self, tools: Tools, notebook: Notebook, on_area: Callable[[Area], None]) -> None:
        self._tools = tools
        self._notebook = notebook
        self._question = notebook.question
        self._on_area = on_area
        self._known = [frozenset(self._question.language.terms(title)) for title in notebook.areas]
        self._phrases: list[str] = []
        self.areas: list[Area] = []

    async def look_back(self) -> None:
        """Collect short phrases that the pages dwell on. Only these reach a plan, never a page's sentences."""
        recent = list(self._notebook.areas)[-AREAS:]
        embedder = await self._tools.meaning()
        web_only = self._tools.settings.uses_web  # nothing from the user's documents may enter a web query

        def find() -> list[str]:
            digest = Digest(self._question, recent, self._notebook.index, embedder, web_only=web_only)
            return [phrase for phrase in key_phrases(digest) if self._is_new(phrase)][:30]

        self._phrases = await asyncio.to_thread(find)

    def follow_up(self, disputes: list[str]) -> None:
        for dispute in disputes[:2]:
            self._accept(dispute)

    async def ask_model(self) -> None:
        model = self._tools.model
        uses_web = self._tools.settings.uses_web
        done = [focus for focus in self._notebook.areas.values() if not (focus.private and uses_web)][-2 * AREAS :]
        covered = [focus.title for focus in done if focus.sources or not focus.priority]
        missing = [focus.title for focus in done if focus.title not in covered][-2:]
        request = prompts.plan(self._question, covered, self._phrases[:8], missing)
        heard: list[str] = []

        def on_text(reply: str) -> None:
            for phrase in listed(reply):
                if phrase not in heard:
                    heard.append(phrase)
                    if self._on_question(phrase):
                        self._accept(phrase)

        try:
            for _ in range(2):
                if model and not heard and len(self.areas) < AREAS:
                    await model.write(request, "plan", on_text)
            if not heard:
                raise ModelError("The model's reply was not a plan.")
        except ModelError as error:
            emit(Notice(f"{error} Planning by rules instead.", warning=True))

    def fill_by_rules(self) -> None:
        for phrase in self._rule_based():
            self._accept(phrase)

    def _rule_based(self) -> Iterator[str]:
        yield from filter(self._on_question, self._phrases)
        if self._question.language.code == "en":
            yield from (f"{subject(self._question, self._notebook)}: {angle}" for angle in _ANGLES)
        yield self._question.text

    def _accept(self, phrase: str) -> None:
        title = tidy(phrase)
        if title and len(self.areas) < AREAS and self._is_new(title) and not self._rewords_another(title):
            self._known.append(frozenset(self._question.language.terms(title)))
            self.areas.append(Area(title, AREAS - len(self.areas)))
            self._on_area(self.areas[-1])

    def _is_new(self, title: str) -> bool:
        """Areas share the question's words, so they are told apart by their other words where they have any."""
        terms = frozenset(self._question.language.terms(_FILLER.sub("", title)))
        own = terms.difference(self._question.weights)
        if not own:
            return bool(terms) and all(len(terms & other) < 0.75 * len(terms | other) for other in self._known)
        return all(len(own & other) < 0.67 * len(own) for other in self._known)

    def _rewords_another(self, title: str) -> bool:
        embedder, recent = self._tools.embedder, list(self._notebook.areas)[-20:]
        if not recent or not by_meaning(embedder, self._question.language):
            return False
        return max(embedder.similarity(title.rpartition(": ")[2], [one.rpartition(": ")[2] for one in recent])) > 0.86

    def _on_question(self, phrase: str) -> bool:
        question = self._question
        if not question.weights.keys().isdisjoint(question.language.terms(phrase)):
            return True
        embedder = self._tools.embedder
        plain = all(weight < 2.7 for weight in question.language.weights(phrase).values())  # such as "History"
        if plain or not by_meaning(embedder, question.language):
            return True  # words alone can't tell, and the query will carry the question's subject
        return likeness(question.text, [phrase], question.language, embedder)[0] >= 0.12


def key_phrases(digest: Digest) -> list[str]:
    """Runs of two or three content words that recur, best first."""
    language = digest.question.language
    counts: Counter[tuple[str, ...]] = Counter()
    spelling: dict[tuple[str, ...], str] = {}
    for fact in (fact for fact in digest.facts if fact.central and quality(fact.sentence) > 0.5):  # not sales talk
        for clause in re.split(r"[^\w -]+", fact.sentence.text):
            run: list[str] = []
            for word in [*clause.split(), ""]:
                if len(word) > 2 and word[0].isalpha() and language.terms(word):
                    run.append(word)
                    continue
                if (
                    2 <= len(run) <= 3
                    and not run[-1].endswith(("ed", "ly"))
                    and language.weight(language.terms(run[-1])[-1]) > 1.7
                ):
                    key = tuple(language.terms(" ".join(run)))
                    counts[key] += 1
                    spelling.setdefault(key, " ".join(run))
                run = []
    scores = {key: n * sum(map(language.weight, key)) / len(key) for key, n in counts.items() if n > 1}
    return [spelling[key] for key in sorted(scores, key=lambda key: -scores[key])]


def dispute_area(notebook: Notebook, *, web_only: bool) -> list[str]:
    """For each disagreement in the last cycle, the words that both sides share: an area that may settle it."""
    language, titles = notebook.question.language, []
    for focus in notebook.areas.values():
        sides = [claim for section in focus.section.sections for claim in section.claims] if focus.section else []
        if focus.cycle == notebook.cycle - 1 and len(sides) > 1:
            if web_only and not all(is_web(quote.url) for side in sides[:2] for quote in side.quotes):
                continue
            other = set(language.terms(sides[1].text))
            words = [word for word in TOKEN.findall(sides[0].text) if other.intersection(language.terms(word))]
            titles.append(f"Which figure is right: {' '.join(words[:8])}")
    return titles


def subject(question: Question, notebook: Notebook, size: int = 3) -> str:
    """The question's most telling words, in its own order: rare ones, and those in the titles of its pages."""
    language = question.language
    titles = [set(language.terms(title)) for title, _ in list(notebook.index.titles.values())[:4]]
    scores = {}
    for word in TOKEN.findall(question.text):
        if terms := language.terms(word):
            scores[word] = max(language.weight(term) * (1 + sum(term in title for title in titles)) for term in terms)
            scores[word] *= 0.5 if word.islower() and word.endswith("ed") else 1  # a verb is no subject
    best = sorted(scores, key=lambda word: -scores[word])[:size]
    return " ".join(word for word in scores if word in best)


def queries_for(area: str, notebook: Notebook) -> list[str]:
    """The area tied to the question's subject; then, if that finds little, the area with more of the question."""
    question = notebook.question
    has = set(question.language.terms(area))

    def with_subject(size: int) -> str:
        words = subject(question, notebook, size).split()
        return " ".join([area, *(word for word in words if not has.issuperset(question.language.terms(word)))])

    return list(dict.fromkeys([with_subject(2), with_subject(6)]))
