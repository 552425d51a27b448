"""The prompts for planning, writing sections and assessing. Each starts with what stays the same."""

from collections.abc import Sequence
from datetime import date

from ..answer.prompts import SYSTEM, asking, in_language, scaled
from ..models.base import Request
from ..models.replies import object_schema, strings_schema
from ..retrieve.language import words
from ..retrieve.question import Question
from ..retrieve.rank import Passage, tokens

_PLAN = """Split a question into five section headings, each on a different aspect, most important first. Reply as JSON.
Question: Are heat pumps worth it, and how do they work?
{"headings": ["How heat pumps move heat", "Installation costs", "Savings on energy bills", "Output in cold weather", \
"Grants and subsidies"]}"""


_SECTION = """Shorten each fact to one plain sentence. Use only the fact's own words, and add nothing.
Facts:
In fact, heat pumps, which are now common in Norway, can cut heating bills by up to 40%, according to one survey.
It is worth noting that a typical installation takes about three days from start to finish.
Paragraph: Heat pumps can cut heating bills by up to 40%. A typical installation takes about three days."""


def plan(question: Question, covered: Sequence[str], phrases: Sequence[str], missing: Sequence[str]) -> Request:
    lines = [f"Today is {date.today():%d %B %Y}.", f"Question: {question.text}"]
    if covered or missing:
        # Shown the old headings whole, a small model gives them back. So it gets only their distinctive words.
        said = (
            word for word in words(" ".join(covered)) if question.language.term(word) not in ("", *question.weights)
        )
        found = [f"Already covered: {' '.join(list(dict.fromkeys(said))[-25:])}."]
        found += [f"Little was found on: {'; '.join(missing)}."] * bool(missing)
        found += [f"The sources mention: {'; '.join(phrases)}."] * bool(phrases)
        lines += [*found, "Give five new, narrower headings on specific people, events, methods or figures."]
    prompt = "\n".join(lines) + in_language(question.language)
    return Request(
        _PLAN, prompt, scaled(question.language, 120), object_schema(headings=strings_schema(5, 5)), varied=True
    )


def section(question: Question, passages: Sequence[Passage]) -> Request:
    facts = "\n".join(passage.text for passage in passages)
    prompt = f"Facts:\n{facts}\n{in_language(question.language).strip()}".strip() + "\nParagraph:"
    return Request(
        _SECTION, prompt, min(scaled(question.language, 250), 5 + int(sum(tokens(one.text) for one in passages) * 0.85))
    )


def assess(question: Question, passages: Sequence[Passage]) -> Request:
    prompt = (
        f"{asking(question.text, passages)}"
        "Do the notes answer the question? Name up to three subtopics that are still missing, in a few words each."
        f'{in_language(question.language)} Reply as JSON: {{"answered": true or false, "missing": [...]}}'
    )
    return Request(
        SYSTEM,
        prompt,
        scaled(question.language, 90),
        object_schema(answered={"type": "boolean"}, missing=strings_schema(0, 3)),
    )
