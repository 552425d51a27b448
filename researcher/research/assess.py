"""How far the research has come: whether it answers the question, what each area found, and what is missing."""

import asyncio

from ..answer import evidence
from ..answer.notebook import Notebook
from ..answer.tools import Tools
from ..errors import ModelError
from ..events import Notice, emit
from ..models.replies import json_object, strings
from ..render.result import Result
from ..results import Section
from ..util.text import count
from . import prompts, report
from .lead import lead_notes
from .planner import tidy

COVERED = 0.8  # the share of a gap's words that, found in the sections, shows that it is no gap


async def assess(tools: Tools, notebook: Notebook) -> Result:
    """The model gives a verdict and names gaps. The facts shown are checked ones, so it has none to invent."""
    areas = [focus for focus in notebook.areas.values() if focus.priority]
    sections = [Section(focus.title, focus.section.lead) for focus in areas if focus.section]
    notes = await lead_notes(tools, notebook, sections)
    passages = [one for sources in notes.values() for one in sources]
    result = Result(notebook.topic, not evidence.is_hopeless(passages[:1]), evidence=[one.quote for one in passages])
    gaps: list[str] = []
    if tools.model and passages:
        try:
            request = prompts.assess(notebook.question, [claim.wording for claim in notes])
            verdict = json_object(await tools.model.reply(request, "assess the findings"))
            gaps = [gap for gap in map(tidy, strings(verdict.get("missing"))[:3]) if _is_gap(gap, notebook, sections)]
            if "answered" in verdict:
                result.answered &= verdict["answered"] is True
                result.written_by = tools.model.name
        except ModelError as error:
            emit(Notice(f"{error} Assessing by rules instead.", warning=True))
    told = "appear to answer the question" if result.answered else "don't yet answer the question"
    found = sum(focus.sources > 0 for focus in areas)
    result.note = (
        f"The findings so far ({count(len(notebook.index), 'page')}) {told}. "
        f"Of {count(len(areas), 'focus area')}, {found} {'has' if found == 1 else 'have'} findings."
    )
    best = await asyncio.to_thread(report.key_findings, notebook)
    result.sections = best.sections if best.claims else []
    result.unknown = report.unknown(notebook, gaps)
    return notebook.cite(result, evidence=True)


def _is_gap(gap: str, notebook: Notebook, sections: list[Section]) -> bool:
    """Whether it is a subject, and not a statement that would need checking, and the sections don't cover it."""
    language = notebook.question.language
    weights = language.weights(gap)
    said = (set(language.terms(" ".join([one.title, *(claim.text for claim in one.claims)]))) for one in sections[-30:])
    covered = any(sum(weights.get(term, 0) for term in terms) >= COVERED * sum(weights.values()) for terms in said)
    return 0 < len(gap.split()) <= 8 and not any(map(str.isdigit, gap)) and not covered
