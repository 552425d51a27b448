"""Set each claim of a result beside the other stored pages."""

import asyncio
import time

from ..events import Checked, emit
from ..results import DISAGREE, Claim, Section, Writeup
from ..retrieve.language import Language
from ..verify.corroborate import alike, weigh
from .draft import quoted
from .notebook import Notebook
from .tools import Tools

MOST_DISPUTED = 6


async def weigh_into(result: Writeup, claim: Claim, tools: Tools, notebook: Notebook, language: Language) -> Claim:
    """The claim with its independent support. If a page gives another figure, both go into the result's disputes."""
    others = await asyncio.to_thread(alike, claim, notebook.index, language)
    ours = notebook.index.sentence(claim.quotes[0], language) if others else None
    if not ours or not (checker := await tools.checker(language)):
        return claim
    start = time.monotonic()
    weighed = await asyncio.to_thread(weigh, claim, ours, others, checker)
    emit(Checked(time.monotonic() - start))
    if weighed.against:
        if not any(section.title == DISAGREE for section in result.sections):
            result.sections.append(Section(DISAGREE))
        disputes = next(section for section in result.sections if section.title == DISAGREE).claims
        sides = [quoted(side) for side in (ours, weighed.against)]
        disputes += [side for side in sides if side not in disputes] * (len(disputes) < MOST_DISPUTED)
    return weighed.claim
