"""Put the summary, or an assessment, together from the whole session."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from ..answer import evidence
from ..answer.compose import Composer
from ..answer.draft import quoted, repeats
from ..answer.fallback import best_sentences
from ..answer.notebook import Focus, Notebook
from ..answer.tools import Tools
from ..answer.understand import Wish
from ..answer.weighing import weigh_into
from ..errors import ModelError
from ..events import KeyFindings, Notice, emit, waiting
from ..models.replies import json_object, strings
from ..render.result import Result
from ..results import DISAGREE, NO_MODEL, Claim, Section
from ..retrieve.digest import OTHER, Digest
from ..retrieve.embed import Embedder
from ..retrieve.question import Question
from ..retrieve.rank import Passage, pack
from ..util.text import count
from . import prompts
from .planner import tidy

LEAD_EVIDENCE = 1.2  # in evidence budgets. The user waits for the model to read it after pressing q.
MAIN_SECTIONS, MAIN_WORDS = 5, 840
FURTHER_SECTIONS, FURTHER_WORDS = 5, 90  # for a session of several cycles; the words are for each


def key_findings(notebook: Notebook, most: int = 5) -> Result:
    """The best quotes so far, at once: no model, and no embeddings beyond the choice of pages."""
    question = notebook.question
    sentences = Digest(question, [], notebook.index, None).highlights(most)
    return notebook.cite(
        Result(notebook.topic, bool(sentences), sections=[Section("Key findings", [*map(quoted, sentences)])])
    )


async def lead_evidence(tools: Tools, notebook: Notebook) -> tuple[Wish, list[Passage]]:
    """The question, and the passages to answer it from."""
    wish = Wish(notebook.topic, notebook.question.language, (notebook.topic,), "explanation", broad=True)
    with waiting("the best evidence"):
        ranked = await evidence.ranked(tools, notebook.index, wish)
    return wish, pack(ranked, tools.room(LEAD_EVIDENCE))


async def summarise(tools: Tools, notebook: Notebook, *, use_model: bool = True) -> Result:
    question = notebook.question
    notebook.queries = []
    if len(notebook.index):
        emit(KeyFindings(await asyncio.to_thread(key_findings, notebook)))
    wish, passages = await lead_evidence(tools, notebook)
    result = await Composer(tools, notebook, wish).answer(passages, use_model=use_model)
    lack, nearest = not result.answered, [section for section in result.sections if section.title != DISAGREE]
    result.sections = [section for section in result.sections if section.title == DISAGREE]
    sections = await asyncio.to_thread(_sections, result, notebook, question, tools.embedder)
    for section in sections:
        weighed = (weigh_into(result, claim, tools, notebook, question.language) for claim in section.claims)
        section.claims = [await claim for claim in weighed]
    result.sections = sections + result.sections
    writers = {focus.section.written_by for focus in notebook.areas.values() if focus.section} - {NO_MODEL}
    if any(claim.kind == "written" for claim in result.lead):
        writers.add(tools.writer_name)
    result.written_by = ", ".join(sorted(writers)) or NO_MODEL
    if not sections:
        result.sections += nearest
    result.unknown = _unknown(result, notebook, lack)
    return notebook.cite(result, evidence=True)


def _sections(result: Result, notebook: Notebook, question: Question, embedder: Embedder | None) -> list[Section]:
    """The most telling areas first. Each has its checked prose, then facts picked afresh from every page."""
    areas = [focus for focus in notebook.areas.values() if focus.priority and (focus.sources or focus.state != "done")]
    digest = Digest(question, [focus.title for focus in areas[:: 1 + len(areas) // 16]], notebook.index, embedder)
    if result.answered and not digest.has_central_page:
        result.note = "No page found is mainly about this question, so this report rests on passing mentions."
    areas = [focus for focus in areas if focus.section or digest.has_sources(focus.title)]
    # A later area that found no page of its own only goes over old ground, so it gets a brief section at most.
    revisits = [focus for focus in areas if focus.cycle > 1 and not _found_pages(focus, notebook)]
    ranked = _most_telling([focus for focus in areas if focus not in revisits], digest)
    ranked = ranked or [Focus("Findings", 1, 1)]
    main = ranked[:MAIN_SECTIONS]
    further = [*ranked[MAIN_SECTIONS:], *_most_telling(revisits, digest)[:2]][:FURTHER_SECTIONS]
    told, sections = list(result.lead), []
    for group, length in ((main, MAIN_WORDS - len(result.answer.split())), (further, FURTHER_WORDS * len(further))):
        new = []
        for focus in sorted(group, key=lambda focus: (focus.cycle, -focus.priority)):
            new.append(Section(focus.title))
            stored = focus.section.lead if focus.section else []
            prose = [claim for place, claim in enumerate(stored) if claim.kind != "quoted" or place < 2]
            for claim in filter(None, (notebook.locate(claim, question.language) for claim in prose)):
                grounded = claim.quotes or (claim.kind == "inference" and new[-1].claims)
                if grounded and claim.shape != "row" and not repeats(claim, told, question.language, 0.65):
                    new[-1].claims.append(claim)
                    told.append(claim)
                    length -= len(claim.text.split()) + 1
        titles = [section.title for section in new]
        picked = (
            digest.pick(titles, [quote.text for claim in told for quote in claim.quotes], max(length, 30 * len(new)))
            if new
            else {}
        )
        new += [Section(OTHER)] if group is main else []
        for section in new:
            section.claims += map(quoted, picked[section.title])
            told += map(quoted, picked[section.title])
        sections += [section for section in new if section.claims]
    sections.sort(key=lambda section: section.title == OTHER)
    if sections and sections[0].title == OTHER:
        sections[0].title = "Key facts"
    return sections


def _found_pages(focus: Focus, notebook: Notebook) -> bool:
    cited = focus.section.cited if focus.section else []
    return any(notebook.found_in.get(source.url, 0) >= focus.cycle for source in cited)


def _most_telling(areas: Sequence[Focus], digest: Digest) -> list[Focus]:
    """Pick areas one by one for what their sections add. The first cycle's, nearest the question, have an edge."""
    language = digest.question.language
    terms = {
        focus.title: set(language.terms(" ".join(claim.text for claim in focus.section.lead) if focus.section else ""))
        for focus in areas
    }
    said: Counter[str] = Counter()
    rest = list(areas)
    ranked: list[Focus] = []

    def adds(focus: Focus) -> float:
        new = sum(digest.worth.get(term, 0) * 0.3 ** said[term] for term in terms[focus.title])
        return new * (1.5 if focus.cycle <= 1 else 1)

    while rest and len(ranked) < MAIN_SECTIONS + FURTHER_SECTIONS:
        ranked.append(max(rest, key=adds))
        rest.remove(ranked[-1])
        said.update(terms[ranked[-1].title])
    return ranked


def _unknown(result: Result, notebook: Notebook, lack: bool, gaps: Sequence[str] = ()) -> list[str]:
    lines = ["The question itself: no page read answers it."] if lack else []
    areas = [focus for focus in notebook.areas.values() if focus.priority]
    shown = {section.title for section in result.sections}
    empty = [focus.title for focus in areas if focus.state == "done" and not focus.sources and focus.title not in shown]
    waiting = [focus.title for focus in areas if focus.state != "done"]
    lists = {"Still to look into": gaps, "Nothing new was found on": empty, "Not yet researched in full": waiting}
    for label, titles in lists.items():
        lines += [f"{label}: {'; '.join(titles[:6])}{'; and more' * (len(titles) > 6)}."] if titles else []
    if alone := sum(claim.sites == 1 for claim in result.claims):
        lines.append(f"Statements above that rest on one site alone: {alone} of {len(result.claims)}.")
    return lines or ["No gap was noticed in what was read."]


def _is_topic(gap: str) -> bool:
    """Not a statement, which would need checking."""
    return 0 < len(gap.split()) <= 8 and not any(map(str.isdigit, gap))


async def assess(tools: Tools, notebook: Notebook) -> Result:
    """The model gives a verdict and names gaps. The facts shown are quotes, so it has none to invent."""
    question = notebook.question
    _, passages = await lead_evidence(tools, notebook)
    lack = evidence.is_hopeless(passages)
    result = Result(notebook.topic, not lack, evidence=[passage.quote for passage in passages])
    gaps: list[str] = []
    if tools.model and passages:
        try:
            verdict = json_object(await tools.model.reply(prompts.assess(question, passages), "assess the findings"))
            gaps = [gap for gap in map(tidy, strings(verdict.get("missing"))[:3]) if _is_topic(gap)]
            if "answered" in verdict:
                result.answered &= verdict["answered"] is True
                result.written_by = tools.model.name
        except ModelError as error:
            emit(Notice(f"{error} Assessing by rules instead.", warning=True))
    verdict_text = "appear to answer the question" if result.answered else "don't yet answer the question"
    result.note = f"The findings so far ({count(len(notebook.index), 'page')}) {verdict_text}."
    best: list[Claim] = [quoted(best_sentences(question, [passage], None)[0]) for passage in passages[:4]]
    result.sections = [Section("Best evidence", best)] if best else []
    result.unknown = _unknown(Result(""), notebook, lack, gaps)
    return notebook.cite(result, evidence=True)
