"""A quick answer, and every answer in a session: understand, gather, rank, write and verify."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..render.result import Result
from ..results import Turn
from . import evidence
from .compose import Composer
from .inquiry import Inquiry
from .kinds import LOOK_UP, SMALL_TALK
from .notebook import Notebook
from .tools import Tools


async def quick_answer(
    tools: Tools,
    notebook: Notebook,
    message: str,
    history: Sequence[Turn],
    *,
    search: bool = True,
    steer: Callable[[str], str] | None = None,
) -> Result:
    """Pages go into the notebook. Without `search`, only its pages and those that the message names are used.

    `steer` takes an order for running research, and returns what to tell the user.
    """
    async with Inquiry(tools, notebook, message, history, search=search) as inquiry:
        wish = await inquiry.understand(may_steer=steer is not None)
        if wish.kind in SMALL_TALK:
            return Result(message, True, note=SMALL_TALK[wish.kind])
        if wish.kind == "steer" and steer:
            return Result(message, True, note=steer(wish.keywords * (not inquiry.is_private) or wish.message))
        if wish.kind == "rework" and (reworked := await rework(inquiry)):
            return reworked
        passages = await inquiry.find()
        if tools.model and not inquiry.wish.restated and not evidence.is_plain(passages):
            await inquiry.restate()
            passages = await inquiry.find()
        wish = inquiry.wish
        shown = evidence.chosen(tools, inquiry.index, wish, passages)
        result = await Composer(tools, notebook, wish).answer(shown)
        if not result.answered and tools.model:  # it may have looked easier than it is
            thorough = replace(wish, thorough=True)
            more = evidence.chosen(tools, inquiry.index, thorough, passages)
            if more != shown or evidence.form_for(wish, passages) is LOOK_UP:
                result = await Composer(tools, notebook, thorough).answer(more)
        return result


async def rework(inquiry: Inquiry) -> Result | None:
    """The last answer done another way, from what it cited. None if that isn't enough, and more must be found."""
    tools, notebook, wish = inquiry.tools, inquiry.notebook, inquiry.wish
    passages = await asyncio.to_thread(evidence.known, tools, notebook.index, inquiry.history, wish.language)
    last = next((turn for turn in reversed(inquiry.history) if turn.writeup and turn.writeup.lead), None)
    if not passages or not last or not last.writeup:
        return None
    notebook.remember(source for turn in inquiry.history if turn.writeup for source in turn.writeup.sources)
    subject = replace(wish, questions=(last.writeup.question,))
    result = await Composer(tools, notebook, subject, last=last.text).answer(passages)
    return result if result.answered else None
