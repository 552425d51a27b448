"""Put the summary together: the answer, any table, the stored sections, and what is disputed or unknown."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ..answer.draft import quoted, repeats
from ..answer.notebook import TABLE, Brief, Focus, Notebook
from ..answer.tools import Tools
from ..events import KeyFindings, emit
from ..render.result import Result
from ..results import DISAGREE, NO_MODEL, Claim, Section
from ..retrieve.facts import Facts
from ..retrieve.names import names
from ..retrieve.nearness import near_pages
from ..retrieve.rank import likeness
from . import table
from .brief import brief_for
from .lead import write_lead
from .sections import choose_facts, write_section

SECTIONS = {"short": 3, "standard": 7, "long": 40, "": 20}  # the most, by the length setting
SHORT_SECTION = 3  # statements
WEIGHED = 300  # the most sections that are compared, to choose those shown
MOST_DISPUTED = 6  # sides
REPEATS = 0.75  # the share of a statement's words that, said before, leaves it out


def key_findings(notebook: Notebook, most: int = 5) -> Result:
    """The first statement of each section, or until there are some the most telling quotes. It needs no model."""
    sections = [focus.section.lead for focus in _areas(notebook) if focus.section][:most]
    stored = [claim for claim in chain(*zip_longest(*sections)) if claim and claim.quotes and claim.shape != "row"]
    claims = _located(notebook, stored[:most])
    if len(claims) < 3:
        facts = Facts(notebook.question, "", notebook.index, None)
        said = [quote.text for claim in claims for quote in claim.quotes]
        claims += map(quoted, facts.choose(notebook.topic, most - len(claims), said))
    listed = [replace(claim, shape="item") for claim in claims]
    return notebook.cite(Result(notebook.topic, bool(claims), sections=[Section("Key findings", listed)]))


async def summarise(tools: Tools, notebook: Notebook, *, use_model: bool = True) -> Result:
    notebook.queries = []
    if len(notebook.index):
        emit(KeyFindings(await asyncio.to_thread(key_findings, notebook)))
    brief = await brief_for(tools, notebook) if use_model and len(notebook.index) else Brief(notebook.question.language)
    written = await _written(tools, notebook, brief)
    sections = await asyncio.to_thread(_chosen, tools, notebook, written)
    result = await _lead(tools, notebook, brief, sections, use_model=use_model)
    disputed = [part for one in [result, *written] for part in one.sections if part.title == DISAGREE]
    nearest = [part for part in result.sections if part.title != DISAGREE]
    result.sections = _without_repeats(notebook, result.lead, sections, tools.settings.length) or nearest
    if sides := _located(notebook, list(dict.fromkeys(side for part in disputed for side in part.claims))):
        result.sections.append(Section(DISAGREE, sides[:MOST_DISPUTED]))
    writers = {one.written_by for one in [result, *written]} - {NO_MODEL}
    result.written_by = ", ".join(sorted(writers)) or NO_MODEL
    if result.answered and not await asyncio.to_thread(_has_page_on_subject, tools, notebook):
        result.note = "No page found is mainly about this question, so this report rests on passing mentions."
    result.unknown = ["The question itself: no page read answers it."] * (not result.answered) + unknown(notebook)
    return notebook.cite(result, evidence=True)


def _areas(notebook: Notebook) -> list[Focus]:
    """Those not dropped, in reading order."""
    kept = (focus for focus in list(notebook.areas.values()) if focus.priority)
    return sorted(kept, key=lambda focus: (focus.cycle, -focus.priority))


def _located(notebook: Notebook, claims: Sequence[Claim]) -> list[Claim]:
    return list(filter(None, (notebook.locate(claim, notebook.question.language) for claim in claims)))


def _has_page_on_subject(tools: Tools, notebook: Notebook) -> bool:
    return any(page.on_subject for page in near_pages([notebook.question], notebook.index, tools.embedder))


async def _written(tools: Tools, notebook: Notebook, brief: Brief) -> list[Result]:
    """Every area's section. The user isn't kept waiting for one that is unfinished: its facts are quoted."""
    areas, written = _areas(notebook), []
    if not any(focus.sources or focus.state != "done" for focus in areas):
        areas = [Focus("Findings", 1, 1, notebook.topic)]
    for focus in areas:
        if focus.section:
            written.append(focus.section)
        elif passages := await choose_facts(tools, notebook, brief, focus):
            written.append(await write_section(tools, notebook, brief, focus.title, passages, use_model=False))
    for focus in areas:
        focus.facts = ()
    return [section for section in written if section.lead]


def _chosen(tools: Tools, notebook: Notebook, written: Sequence[Result]) -> list[Section]:
    """The table, and as many sections as the length allows: those that add most to the answer, in reading order."""
    question, most = notebook.question, SECTIONS[tools.settings.length]
    pool = [*written[:most], *written[most:][:: 1 + len(written) // WEIGHED]]
    if len(pool) > most:
        texts = [f"{one.question}: {' '.join(claim.text for claim in one.lead)}" for one in pool]
        near = likeness(question.text, [text[:600] for text in texts], question.language, tools.embedder)
        weights, said = [question.language.weights(text) for text in texts], Counter[str]()
        rest, kept = list(range(len(pool))), list[int]()

        def adds(place: int) -> float:
            new = sum(weight * 0.3 ** said[term] for term, weight in weights[place].items())
            return float(new**0.5 * max(0.05, near[place]) * (1.5 if place < 5 else 1))  # the first plan is the outline

        while len(kept) < most:
            kept.append(rest.pop(rest.index(max(rest, key=adds))))
            said.update(weights[kept[-1]].keys())
        pool = [pool[place] for place in sorted(kept)]
    sections = [Section(one.question, _located(notebook, one.lead)) for one in pool]
    stored = table.cells(notebook.table.lead if notebook.table else [])
    cells = {place: claim and notebook.locate(claim, question.language) for place, claim in stored.items()}
    return [Section(TABLE, table.laid_out(cells)), *sections] if any(cells.values()) else sections


async def _lead(
    tools: Tools, notebook: Notebook, brief: Brief, sections: Sequence[Section], *, use_model: bool
) -> Result:
    """The answer. One that the model has written stands until there are new findings."""
    last = notebook.summary if notebook.summary_is_current else None
    lead = _located(notebook, last.lead) if last else []
    if last and len(lead) == len(last.lead) and any(claim.kind == "written" for claim in lead):
        return Result(notebook.topic, True, lead, written_by=last.written_by, evidence=last.evidence)
    return await write_lead(tools, notebook, brief, sections, use_model=use_model)


def _without_repeats(
    notebook: Notebook, lead: Sequence[Claim], sections: Sequence[Section], length: str
) -> list[Section]:
    told, kept, language = list(lead), [], notebook.question.language
    for section in sections:
        claims: list[Claim] = []
        for claim, following in zip_longest(section.claims, section.claims[1:]):
            # The next sentence may need this one for its subject.
            needed = (
                following
                and not language.terms(following.text.partition(" ")[0])
                and not names(following.text, language)
            )
            if claim.shape == "row":
                claims.append(claim)
            elif needed or not repeats(claim, told, language, REPEATS):
                claims.append(claim)
                told.append(claim)
        claims = claims[:SHORT_SECTION] if length == "short" and claims and claims[0].shape != "row" else claims
        kept += [Section(section.title, claims)] * any(claim.quotes for claim in claims)
    return kept


def unknown(notebook: Notebook, further: Sequence[str] = ()) -> list[str]:
    """What was looked for and not found, or not yet looked for. `further` are subjects that may be worth a look."""
    areas, missing = _areas(notebook), dict[str, list[str]]()
    for thing, aspect in table.gaps(notebook):
        missing.setdefault(aspect, []).append(thing)
    lists = {
        "Still to look into": further,
        "Not found for the table": [f"{aspect} ({', '.join(things)})" for aspect, things in missing.items()],
        "Nothing new was found on": [focus.title for focus in areas if focus.state == "done" and not focus.sources],
        "Not yet researched in full": [focus.title for focus in areas if focus.state != "done"],
    }
    return [f"{label}: {'; '.join(one[:6])}{'; and more' * (len(one) > 6)}." for label, one in lists.items() if one]


def answers(notebook: Notebook) -> list[Result]:
    """The stored answers, each with the statements whose quotes are still in the session."""
    return [replace(one, lead=_located(notebook, one.lead), sections=[]) for one in notebook.answers]


def with_questions(report: Result, notebook: Notebook) -> Result:
    """The report, followed by each question that was asked in the session, with its answer."""
    asked = [
        Section(f"Asked: {one.question}", one.lead or [Claim("Not found.", "framing")]) for one in answers(notebook)
    ]
    return notebook.cite(replace(report, sections=[*report.sections, *asked], sources=list(report.sources)))
