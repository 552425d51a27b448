"""What the user wants of a report besides its subject. The model reads the question; code only vets the reply."""

from contextlib import suppress

from ..answer.notebook import Brief, Notebook
from ..answer.tools import Tools
from ..errors import ModelError
from ..models.replies import json_object, strings
from ..retrieve.language import NAMES, language, words
from . import prompts
from .planner import tidy


async def brief_for(tools: Tools, notebook: Notebook) -> Brief:
    """It is asked for once. With no model, or if that fails, it is a plain report in the question's language."""
    question = notebook.question
    if tools.model and not notebook.brief:
        with suppress(ModelError):  # planning and writing report it
            reply = json_object(await tools.model.reply(prompts.brief(question), "read the question"))
            typed = f" {' '.join(words(question.text))} "
            # A wish counts only in the user's own words, and as a phrase: a small model copies stray words too.
            given = [one for one in strings(reply.get("wishes")) if f" {' '.join(words(one))} " in typed]
            wishes = [one for one in given if 1 < len(words(one)) <= 8]
            named = (code for code, name in NAMES.items() if any(name.lower() in words(one) for one in wishes))
            things, aspects = (_labels(reply.get(name)) for name in ("things", "aspects"))
            compares = reply.get("task") == "compare" and len(things) > 1 and aspects
            spoken = language(next(named, question.language.code))
            notebook.brief = Brief(spoken, tuple(wishes), *((things[:6], aspects[:4]) if compares else ()))
    return notebook.brief or Brief(question.language)


def _labels(given: object) -> tuple[str, ...]:
    labels = (tidy(one.replace("|", " ").replace('"', "")) for one in strings(given))
    return tuple(dict.fromkeys(label for label in labels if 0 < len(label.split()) <= 6))
