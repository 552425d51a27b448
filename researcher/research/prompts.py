"""The prompts for planning, writing and assessing a report. Each starts with what stays the same."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from ..answer.notebook import Brief
from ..answer.prompts import SYSTEM, in_language, scaled
from ..models.base import Request
from ..models.replies import object_schema, strings_schema
from ..retrieve.question import Question
from ..retrieve.rank import Passage

_BRIEF = """Say what a request asks for. Reply as JSON. Most requests compare nothing, and have no wish about the form.
Request: How did jazz begin, and why did it spread?
{"wishes": [], "task": "explain", "things": [], "aspects": []}
Request: Which big airline should I fly? I care about legroom and fares. Keep it simple, and in French.
{"wishes": ["Keep it simple", "in French"], "task": "compare", "things": ["Delta", "United", "Southwest"], \
"aspects": ["Legroom", "Fares"]}"""
_PLAN = """Plan a report that answers every part of the question. Give five sections that don't overlap, in reading \
order, each with a short web search. Reply as JSON.
Question: How do heat pumps work, and are they worth it?
{"areas": [{"title": "How they move heat", "query": "how a heat pump works"}, {"title": "Installation costs", \
"query": "heat pump installation cost"}, {"title": "Savings on bills", "query": "heat pump savings"}, ..."""
_SECTION = "You write one section of a report, from the notes alone."
_STRING = {"type": "string"}


def brief(question: Question) -> Request:
    task = {"type": "string", "enum": ["explain", "compare"]}
    shape = object_schema(
        wishes=strings_schema(0, 3), task=task, things=strings_schema(0, 6), aspects=strings_schema(0, 4)
    )
    return Request(_BRIEF, f"Request: {question.text}", scaled(question.language, 110), shape)


def plan(question: Question) -> Request:
    areas = {"type": "array", "items": object_schema(title=_STRING, query=_STRING), "minItems": 5, "maxItems": 5}
    prompt = f"Today is {date.today():%d %B %Y}.\nQuestion: {question.text}{in_language(question.language)}"
    return Request(_PLAN, prompt, scaled(question.language, 220), object_schema(areas=areas), think=True)


def next_plan(question: Question, covered: Sequence[str]) -> Request:
    """As a plain list. Asked for JSON, a small model gives back the areas that it was shown."""
    prompt = (
        f"Question: {question.text}\nThe report already covers: {'; '.join(covered)}.\n\nWhich other well-known cases, "
        "events, people or methods are still missing? Give a numbered list of 12 short titles, as you would search "
        f"for them, each of five words or fewer. No explanations.{in_language(question.language)}"
    )
    return Request("You plan research.", prompt, scaled(question.language, 130), varied=True, think=True)


def _listed(notes: Iterable[str]) -> str:
    return "Notes:\n" + "\n".join(f"- {note.removeprefix('- ')}" for note in notes)


def section(question: Question, wanted: Brief, heading: str, passages: Sequence[Passage], tokens: int) -> Request:
    prompt = (
        f"The report answers: {question.text}\n\n{_listed(one.text for one in passages)}\n\n"
        f'Summarize the notes for the section "{heading}" in {len(passages)} factual sentences of under 20 words, '
        f"as an encyclopedia would. Keep names, dates and figures.{wanted.instruction}"
    )
    return Request(_SECTION, prompt + in_language(wanted.language), scaled(wanted.language, tokens))


def row(thing: str, wanted: Brief, evidence: Mapping[str, Passage]) -> Request:
    shown = "\n".join(f"{aspect}: {one.text}" for aspect, one in evidence.items())
    asked = (
        f"{shown}\n\nShorten each to ten words or fewer, for a table's row on {thing}. Keep the figures and what they "
        f"measure. Reply as JSON, on one line.{in_language(wanted.language)}"
    )
    shape = object_schema(**dict.fromkeys(evidence, _STRING))
    return Request(SYSTEM, asked, scaled(wanted.language, 35 * len(evidence) + 10), shape)


def wants_advice(question: str) -> Request:
    asked = (
        "Does the person want to understand a subject, or to decide between options? Reply with one word: "
        "understand, decide."
    )
    return Request("You sort questions.", f"Question: {question}\n\n{asked}", 3)


def lead(question: Question, wanted: Brief, notes: Sequence[str], tokens: int, *, advises: bool) -> Request:
    how = (
        'Write four short sentences. Begin with "Choose" and the best choice. Then give two reasons from the notes. '
        'End with "Choose … instead if …".'
        if advises
        else "Summarize the notes that answer it, in five short factual sentences that cover every part of it."
    )
    prompt = f"{_listed(notes)}\n\nQuestion: {question.text}\n{how}{wanted.instruction}{in_language(wanted.language)}"
    return Request(SYSTEM, f"{prompt} Don't mention the notes.", scaled(wanted.language, tokens), think=True)


def assess(question: Question, notes: Sequence[str]) -> Request:
    prompt = (
        f"{_listed(notes)}\n\nQuestion: {question.text}\n"
        "Do the notes answer the question? Name up to three subtopics that are still missing, in a few words each."
        f'{in_language(question.language)} Reply as JSON: {{"answered": true or false, "missing": [...]}}'
    )
    shape = object_schema(answered={"type": "boolean"}, missing=strings_schema(0, 3))
    return Request(SYSTEM, prompt, scaled(question.language, 90), shape, think=True)
