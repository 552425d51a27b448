"""Every prompt. Each is short, and starts with what stays the same so that the server can reuse its cache."""

from collections.abc import Sequence
from datetime import date

from ..models.base import Request
from ..models.replies import object_schema, strings_schema
from ..render.result import Result
from ..retrieve.language import words
from ..retrieve.question import Question
from ..retrieve.rank import Passage, tokens
from ..util.text import shorten
from .actions import Choice, kinds

NOT_FOUND = "NOT FOUND"
_SYSTEM = "You are a careful research assistant."


def _in_language(question: Question) -> str:
    return "" if question.language.code == "en" else f" Write in {question.language.name}."


def _scale(question: Question, tokens: int) -> int:
    """Other languages take more tokens to say the same."""
    return tokens if question.language.code == "en" else 2 * tokens


def _notes(passages: Sequence[Passage], *, titles: bool) -> str:
    """Passages grouped under their page's title. The model sees no addresses and no source numbers."""
    pages: dict[str, list[str]] = {}
    for passage in passages:
        title = shorten(passage.block.title, 50) if titles else ""
        pages.setdefault(title, []).append(passage.text)
    return "\n".join((f"[{title}] " if title else "") + "\n".join(texts) for title, texts in pages.items())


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
    prompt = "\n".join(lines) + _in_language(question)
    return Request(_PLAN, prompt, _scale(question, 120), object_schema(headings=strings_schema(5, 5)))


def section(question: Question, passages: Sequence[Passage]) -> Request:
    prompt = f"Facts:\n{_notes(passages, titles=False)}\n{_in_language(question).strip()}".strip() + "\nParagraph:"
    return Request(
        _SECTION, prompt, min(_scale(question, 250), 5 + int(sum(tokens(one.text) for one in passages) * 0.85))
    )


def _asking(question: Question, passages: Sequence[Passage], earlier: Result | None, *, titles: bool = True) -> str:
    """Choosing a step and answering both start like this, so the server reads the notes only once."""
    before = f"Earlier: {shorten(earlier.question, 200)} {shorten(earlier.answer, 250)}\n" if earlier else ""
    return f"Notes:\n{_notes(passages, titles=titles)}\n\n{before}Question: {question.asked}\n"


_ACTIONS = {
    "answer": "if the notes answer it",
    "search": "with a new query",
    "open": "with the numbers of unread pages",
    "read on": "with the number of a page that is read",
}


def action(
    question: Question,
    passages: Sequence[Passage],
    earlier: Result | None,
    searched: Sequence[str],
    choices: Sequence[Choice],
    may_answer: bool,
) -> Request:
    """Given the choice, a small model always answers. So it has none while the evidence plainly lacks the answer."""
    offered = [kind for kind in kinds(choices) if may_answer or kind != "answer"]
    pages = "; ".join(f"{n}. {shorten(one.title, 40)}{' (read)' * one.read}" for n, one in enumerate(choices, 1))
    lines = [f"Also searched: {'; '.join(shorten(query, 70) for query in searched)}"] * bool(searched)
    lines += [f"Pages: {pages}"] * bool(pages)
    how = "; ".join(f'"{kind}" {_ACTIONS[kind]}' for kind in offered)
    lines.append(f'Choose an action: {how}. Reply as JSON with "action" and "input".')
    shape = object_schema(action={"type": "string", "enum": offered}, input={"type": "string"})
    return Request(_SYSTEM, _asking(question, passages, earlier) + "\n".join(lines), _scale(question, 60), shape)


def answer(
    question: Question,
    passages: Sequence[Passage],
    sentences: int,
    earlier: Result | None = None,
    *,
    lead: bool = False,
) -> Request:
    length = "one complete sentence" if sentences == 1 else f"at most {sentences} short sentences"
    one_each = " Give one fact in each sentence." * (sentences > 1)
    prompt = (
        f"{_asking(question, passages, earlier, titles=not lead)}"
        f"Answer in {length}, using the notes' own words.{one_each}{_in_language(question)}"
    )
    return Request(_SYSTEM, prompt, _scale(question, 22 * sentences + 38), stoppable=not lead)


def assess(question: Question, passages: Sequence[Passage]) -> Request:
    prompt = (
        f"Notes:\n{_notes(passages, titles=False)}\n\nQuestion: {question.text}\n"
        "Do the notes answer the question? Name up to three subtopics that are still missing, in a few words each."
        f'{_in_language(question)} Reply as JSON: {{"answered": true or false, "missing": [...]}}'
    )
    return Request(
        _SYSTEM, prompt, _scale(question, 90), object_schema(answered={"type": "boolean"}, missing=strings_schema(0, 3))
    )
