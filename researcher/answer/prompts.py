"""The prompts for understanding and answering. What stays the same comes first, so that the server can reuse it."""

from collections.abc import Sequence
from itertools import groupby

from ..models.base import Request
from ..models.replies import object_schema, strings_schema
from ..results import Turn
from ..retrieve.language import Language
from ..retrieve.rank import Passage
from ..util.text import one_line, shorten
from ..verify.calculate import OPERATIONS
from .kinds import FORMS, Kind

NOT_FOUND = "NOT FOUND"
SYSTEM = "You answer from the notes alone."
_READER = "You sort messages."
_LOOK_UPS = """Don't answer. List what to look up, one thing at a time.
Is the Fiat 500 or the Mini lighter? {"look_ups": ["Fiat 500 weight", "Mini weight"]}"""
_STRING = {"type": "string"}


def in_language(language: Language) -> str:
    return "" if language.code == "en" else f" Write in {language.name}."


def scaled(language: Language, tokens: int) -> int:
    """Other languages take more tokens to say the same."""
    return tokens if language.code == "en" else 2 * tokens


def notes(passages: Sequence[Passage], dates: dict[str, str] | None = None) -> str:
    """Passages under their page's title and their heading. The model sees no addresses and no source numbers."""
    pages = list(dict.fromkeys(passage.block.url for passage in passages))
    lines = []
    for url, group in groupby(sorted(passages, key=lambda one: pages.index(one.block.url)), lambda one: one.block.url):
        found = list(group)
        date = (dates or {}).get(url)
        lines.append(f"[{shorten(found[0].block.title, 60)}{f', {date}' if date else ''}]")
        lines += [passage.headed for passage in found]
    return "\n".join(lines)


def _conversation(history: Sequence[Turn]) -> str:
    """The last exchanges, and before them only what the user said."""
    recent = [turn for place, turn in enumerate(history, -len(history)) if turn.by_user or place >= -3][-5:]
    said = (f"{'User' if turn.by_user else 'Assistant'}: {shorten(one_line(turn.text), 220)}\n" for turn in recent)
    return f"Conversation:\n{''.join(said)}\n" if history else ""


def classify(message: str, history: Sequence[Turn], offered: Sequence[Kind]) -> Request:
    kinds = ", ".join(kind + f" ({FORMS[kind].meaning})" * bool(FORMS[kind].meaning) for kind in offered)
    asked = f'What does the message ask for? Reply as JSON with one "kind": {kinds}.'
    prompt = f"{_conversation(history)}Message: {message}\n\n{asked}"
    return Request(_READER, prompt, 20, object_schema(kind={"type": "string", "enum": list(offered)}))


def restate(message: str, history: Sequence[Turn], language: Language, pages_in: Language) -> Request:
    named = " Name what it refers to in the conversation, unless it changes the subject." * bool(history)
    shape = {"questions": strings_schema(1, max(1, min(3, message.count("?"))))}
    asked = '"questions": the message as a short, complete question, with misspelt words and names put right.'
    if message.count("?") > 1:
        asked = '"questions": each question in the message, complete in itself and spelt correctly.'
    prompt = (
        f"{_conversation(history)}Message: {message}\n\nDon't answer it. Reply as JSON. {asked}{named}"
        f'{in_language(language)} "keywords": a web search for it, in plain {pages_in.name} words.'
    )
    return Request(_READER, prompt, scaled(language, 130), object_schema(**shape, keywords=_STRING))


def look_ups(question: str) -> Request:
    return Request(_LOOK_UPS, question, 90, object_schema(look_ups=strings_schema(1, 4)))


def asking(question: str, passages: Sequence[Passage], dates: dict[str, str] | None = None) -> str:
    return f"Notes:\n{notes(passages, dates)}\n\nQuestion: {question}\n"


def answer(start: str, instruction: str, language: Language, tokens: int, *, stoppable: bool) -> Request:
    prompt = (
        f"{start}{instruction}{in_language(language)} If the question is mistaken, state what is true. "
        f"Don't mention the notes; if they don't tell, reply {NOT_FOUND}."
    )
    return Request(SYSTEM, prompt, scaled(language, tokens), stoppable=stoppable)


def rework(
    subject: str, passages: Sequence[Passage], last: str, wanted: str, language: Language, tokens: int
) -> Request:
    before = f"Your answer was: {shorten(one_line(last), 500)}\n" * bool(last)
    asked = f"Now the user says: {wanted}\nDo that, in Markdown.{in_language(language)}"
    prompt = f"{asking(subject, passages)}{before}\n{asked}"
    return Request(SYSTEM, prompt, scaled(language, tokens))


def calculation(question: str, passages: Sequence[Passage]) -> Request:
    operand = object_schema(name=_STRING, figure=_STRING)
    shape = object_schema(
        operands={"type": "array", "items": operand, "minItems": 2, "maxItems": 6},
        operation={"type": "string", "enum": list(OPERATIONS)},
    )
    asked = (
        'Don\'t calculate. Reply as JSON, on one line. "operands": the short "name" and the "figure" or date, copied '
        'from the notes, of each thing asked about. "operation": if it asks which one, smallest, largest, earliest or '
        "latest; if it asks how much, difference, sum, ratio or age; or else none."
    )
    return Request(SYSTEM, asking(question, passages) + asked, 160, shape)
