"""The prompts for understanding and answering. What stays the same comes first, so that the server can reuse it."""

from collections.abc import Sequence
from itertools import groupby

from ..models.base import Request
from ..models.replies import object_schema, strings_schema
from ..results import Turn
from ..retrieve.language import Language
from ..retrieve.rank import Passage
from ..util.text import one_line, shorten
from .kinds import FORMS, Kind

NOT_FOUND = "NOT FOUND"
SYSTEM = "You answer from the notes alone."
_RESTATE = """Rewrite the message as a plain question, with misspelt words and names put right. Add search keywords.
Message: im stuck, wat did albert einstien get his nobel for
{"questions": ["What did Albert Einstein get his Nobel Prize for?"], "keywords": "Einstein Nobel Prize reason"}"""
_FOLLOW_UP = """Rewrite the message so that it is clear without the conversation before it. Keep all that it asks, and \
name what it refers to. Add search keywords.
User: Who wrote Emma?
Assistant: Jane Austen wrote it.
Message: nice. wen did she die
{"questions": ["When did Jane Austen die?"], "keywords": "Jane Austen death date"}
User: How deep is Lake Como?
Assistant: It is 425 m deep.
Message: and Garda?
{"questions": ["How deep is Lake Garda?"], "keywords": "Lake Garda depth"}"""
_LOOK_UPS = """Don't answer. List what to look up, one thing at a time.
Is the Fiat 500 or the Mini lighter? {"look_ups": ["Fiat 500 weight", "Mini weight"]}"""
ONE_WORD = 12  # tokens, since a model may lead up to it. The reply is broken off once the word has come.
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
    """The last answer, and what the user last said."""
    recent = [turn for place, turn in enumerate(history, -len(history)) if turn.by_user or place == -1][-4:]
    return "".join(f"{'User' if one.by_user else 'Assistant'}: {shorten(one_line(one.text), 250)}\n" for one in recent)


def classify(message: str, offered: Sequence[Kind]) -> Request:
    kinds = ", ".join(kind + f" ({FORMS[kind].meaning})" * bool(FORMS[kind].meaning) for kind in offered)
    # Held to a JSON schema, a small model sorts far worse, and writes more.
    prompt = f"Message: {message}\n\nWhat does the message ask for? Reply with one word: {kinds}."
    return Request("You sort messages.", prompt, ONE_WORD)


def offhand(question: str) -> Request:
    return Request("Answer in one word.", question, 2)


def restate(message: str, history: Sequence[Turn], language: Language, pages_in: Language) -> Request:
    parts = max(1, min(3, message.count("?")))
    prompt = _conversation(history) + f"Message: {message}\n" + "It has several questions: give each." * (parts > 1)
    if language.code != "en" or pages_in.code != "en":
        prompt += f"\nWrite the questions in {language.name}, and translate the keywords into {pages_in.name}."
    shape = object_schema(questions=strings_schema(1, parts), keywords=_STRING)
    return Request(_FOLLOW_UP if history else _RESTATE, prompt.strip(), scaled(language, 130), shape)


def look_ups(question: str) -> Request:
    return Request(_LOOK_UPS, question, 90, object_schema(look_ups=strings_schema(1, 4)))


def asking(question: str, passages: Sequence[Passage], dates: dict[str, str] | None = None) -> str:
    return f"Notes:\n{notes(passages, dates)}\n\nQuestion: {question}\n"


def answer(start: str, instruction: str, language: Language, tokens: int, *, stoppable: bool) -> Request:
    prompt = (
        f"{start}{instruction}{in_language(language)} If the notes contradict the question, say what is true. "
        f"Don't mention the notes; if they don't tell, reply {NOT_FOUND}."
    )
    return Request(SYSTEM, prompt, scaled(language, tokens), stoppable=stoppable)


def rework(
    subject: str, passages: Sequence[Passage], last: str, wanted: str, language: Language, tokens: int
) -> Request:
    before = f"Your answer was: {shorten(one_line(last), 500)}\n" * bool(last)
    asked = f"Now the user says: {wanted}\nDo that, in Markdown.{in_language(language)}"
    asked += f" If it needs facts that the notes lack, reply {NOT_FOUND}."
    prompt = f"{asking(subject, passages)}{before}\n{asked}"
    return Request(SYSTEM, prompt, scaled(language, tokens))


def operation(question: str, held_to: Sequence[str] = ()) -> Request:
    """`held_to` are the words to choose from, for a model that didn't. Held so, a small one chooses less well."""
    asked = (
        "What does it ask for? Reply with one word: smallest (which is less, shorter or cheaper), largest (which is "
        "heavier, longer or dearer), earliest, latest, difference (by how much), sum, ratio, age, opinion, other."
    )
    shape = object_schema(word={"type": "string", "enum": list(held_to)}) if held_to else None
    return Request("You sort questions.", f"Question: {question}\n\n{asked}", ONE_WORD * (2 if shape else 1), shape)


def operands(question: str, passages: Sequence[Passage], most: int) -> Request:
    one = object_schema(name=_STRING, figure=_STRING)
    shape = object_schema(operands={"type": "array", "items": one, "minItems": min(2, most), "maxItems": most})
    asked = (
        'Don\'t calculate. Reply as JSON, on one line. "operands": the short "name" and the "figure" or date, copied '
        "from the notes, of each thing asked about."
    )
    return Request(SYSTEM, asking(question, passages) + asked, 40 * most + 20, shape)
