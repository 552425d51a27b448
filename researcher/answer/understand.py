"""What a message asks for. The model reads it in the light of the conversation; code only vets the reply."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..errors import ModelError
from ..events import Notice, emit
from ..models.base import Request
from ..models.replies import json_object, strings
from ..results import Turn
from ..retrieve.language import Language, language, words
from ..retrieve.names import names
from ..retrieve.passages import addresses_model
from ..retrieve.question import Question
from ..util.text import ADDRESS, one_line
from . import fallback, prompts
from .kinds import ANSWERS, SMALL_TALK, Kind
from .tools import Tools

SLIGHT = 7.5  # the weight of a message's words below which it may be small talk. Above it, it is searched at once.
# A small language model takes these for new questions, so the embedding model looks for their like first.
_REWORKINGS = (
    "make it shorter", "say it more simply", "explain that to a child", "put that in a table", "summarise that",
    "make a table of those", "turn that into bullet points", "rewrite that", "translate that",
    "which one would you pick?",
)  # fmt: skip
LIKE_A_REWORKING = 0.4  # lower catches more of them, and more new questions, which then cost a wasted call
_PURPOSE = "read the question"
_YEAR = re.compile(r"(?: in)? ?\b(?:19|20)[0-9]{2}\b")


@dataclass(frozen=True)
class Wish:
    message: str  # as typed, without its addresses
    language: Language  # to answer in
    questions: tuple[str, ...]  # each stands alone
    kind: Kind = "fact"
    keywords: str = ""  # other words to look for
    keywords_in: Language | None = None  # their language, if it may be another
    look_ups: tuple[str, ...] = ()  # for a choice or a calculation: one query for each thing in it
    restated: bool = False
    broad: bool = False  # it is a subject of research, which no one passage need answer
    follows_up: bool = False  # it is part of a conversation
    thorough: bool = False  # one passage and one sentence have been tried, and won't do

    @classmethod
    def as_typed(cls, message: str, history: Sequence[Turn]) -> "Wish":
        """A short follow-up such as "und wann?" takes its language from the user's last message."""
        question = Question(message)
        last = [turn.text for turn in history if turn.by_user][-1:]
        unclear = question.language.code == "en" and len(message.split()) < 4
        spoken = Question(" ".join([*last, message])).language if unclear else question.language
        return cls(message, spoken, (message,), follows_up=bool(history))

    @property
    def question(self) -> str:
        return " ".join(self.questions)

    @property
    def is_question(self) -> bool:
        """Whether it calls for evidence beyond the last answer's."""
        return self.kind not in (*SMALL_TALK, "rework", "steer")

    @property
    def is_slight(self) -> bool:
        return sum(self.language.weights(self.message).values()) < SLIGHT

    @property
    def asks_several(self) -> bool:
        return self.message.count("?") > 1


async def classify(tools: Tools, wish: Wish, history: Sequence[Turn], also: Sequence[Kind] = ()) -> Wish:
    """With the kind of reply that is wanted. `also` are kinds that only this situation allows."""
    embedder = await tools.meaning() if wish.is_slight or history else None
    may_be_chat = wish.is_slight and fallback.is_like_small_talk(wish.message, wish.language, embedder)
    offered = [*ANSWERS, *also, *(SMALL_TALK if may_be_chat else ())]
    if any(turn.writeup for turn in history):
        offered.append("rework")
        if embedder and max(embedder.similarity(wish.message, _REWORKINGS)) >= LIKE_A_REWORKING:
            return replace(wish, kind="rework")
    named = {word: kind for kind in offered for word in kind.split("/")}
    if not (kind := named.get(await _ask(tools, prompts.classify(wish.message, offered), named))):
        kind = fallback.small_talk(wish.message, embedder) if wish.is_slight else "fact"
    return replace(wish, kind=kind)


async def by_offhand_answer(tools: Tools, wish: Wish) -> Wish:
    """A small model can't say that a question wants a yes or no, or one of its own names, but gives that away."""
    if tools.model and tools.model.always_thinks:  # with no notes to go by, it would ponder for minutes
        return wish
    first = "".join(words(await _ask(tools, prompts.offhand(wish.question)))[:1])
    named = names(wish.question, wish.language)
    if len(named) > 1 and any(term in name for term in wish.language.terms(first) for name in named):
        return replace(wish, kind="comparison")
    return replace(wish, kind="yes/no") if first in ("yes", "no") else wish


async def restate(tools: Tools, wish: Wish, history: Sequence[Turn]) -> Wish:
    """As questions that stand alone and are spelt rightly, with keywords in the language that pages are likely in."""
    documents = tools.documents
    pages_in = Question(documents.opening(next(iter(documents.titles)), 1000)).language if documents else language("en")
    reply = json_object(await _ask(tools, prompts.restate(wish.message, history, wish.language, pages_in)))
    said = " ".join([wish.message, *(turn.text for turn in history)])
    questions = [text for text in (vetted(one, said) for one in strings(reply.get("questions"))[:3]) if text]
    if history and _has_lost_the_message(" ".join(questions), wish, history):
        last = next((turn.writeup.question for turn in reversed(history) if turn.writeup), "")
        questions, reply = [f"{last} {wish.message}"] * bool(last and questions), {}
    elif history and questions == [wish.message]:
        questions = []
    questions = list(dict.fromkeys(questions)) or [fallback.with_subject(wish.message, history)]
    keywords = vetted(" ".join(strings([reply.get("keywords")])), said)
    return replace(wish, questions=tuple(questions), keywords=keywords, keywords_in=pages_in, restated=True)


def _has_lost_the_message(restated: str, wish: Wish, history: Sequence[Turn]) -> bool:
    """Whether it has none of the words that the message brings, as when a model gives back an earlier question."""

    def starts(text: str) -> set[str]:
        return {term[:3] for term in wish.language.terms(text)}

    own, earlier = starts(wish.message), starts(" ".join(turn.text for turn in history if turn.by_user))
    return bool(own) and (own - earlier or own).isdisjoint(starts(restated))


async def divide(tools: Tools, wish: Wish) -> Wish:
    """With a query for each thing that is compared or added up, since no one passage may have them all."""
    given = strings(json_object(await _ask(tools, prompts.look_ups(wish.question))).get("look_ups"))[:4]
    look_ups = tuple(dict.fromkeys(filter(None, (vetted(one, wish.question) for one in given))))
    if len(look_ups) > 1:
        return replace(wish, look_ups=look_ups, restated=True)
    return replace(wish, kind="fact") if look_ups and wish.kind == "comparison" else wish


def vetted(text: str, said: str) -> str:
    """Without a year that nobody gave, which would hide newer pages; "" if it can't be a query."""
    text = one_line(_YEAR.sub(lambda year: year[0] * (year[0][-4:] in said), text))
    usable = any(map(str.isalnum, text)) and len(text) <= 300 and not ADDRESS.search(text) and not addresses_model(text)
    return text if usable else ""


async def _ask(tools: Tools, request: Request, options: Collection[str] = ()) -> str:
    """The reply, or with `options` the one that it names; "" if there is no model or it fails."""
    if not (model := tools.model):
        return ""
    try:
        return await (model.choice(request, options, _PURPOSE) if options else model.reply(request, _PURPOSE))
    except ModelError as error:
        emit(Notice(f"{error} The question is taken as it was typed.", warning=True))
        return ""
