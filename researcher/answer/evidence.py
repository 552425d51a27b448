"""Choose what the model reads: as much as this kind of question needs, with each passage's list or code kept whole."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ..results import Quote, Turn, Writeup
from ..retrieve.context import across, outline, widened
from ..retrieve.index import Index
from ..retrieve.language import Language
from ..retrieve.passages import Block, Sentence
from ..retrieve.question import Question
from ..retrieve.rank import SHORTLIST, Passage, pack, rank
from .kinds import FORMS, IN_CONVERSATION, LOOK_UP, Form
from .tools import Tools
from .understand import Wish

# On the ranking model's scale, which runs from about -10 to 10:
PLAIN = 4.0  # a passage this relevant answers as the question stands, so it isn't restated. Higher costs more calls.
CERTAIN = 5.5  # a fact with a passage this relevant gets half the evidence, and one sentence
STRAY = -2.0  # a passage below this is never quoted in place of a failed answer
HOPELESS = -5.0  # below this the model isn't asked. Higher saves its time, and declines more that it could answer.
REACH = 6.0  # for each 300 tokens of room, how far below the best a passage is still worth reading
STILL_RELEVANT = 0.0  # asked for the latest, a newer passage goes first if it is above this, or near the best


def is_plain(passages: Sequence[Passage]) -> bool:
    return bool(passages) and (passages[0].relevance or 0) >= PLAIN


def is_certain(passages: Sequence[Passage]) -> bool:
    return bool(passages) and (passages[0].relevance or 0) >= CERTAIN


def form_for(wish: Wish, passages: Sequence[Passage]) -> Form:
    if wish.kind == "fact" and wish.follows_up:
        return IN_CONVERSATION
    return LOOK_UP if wish.kind == "fact" and not wish.thorough and is_certain(passages) else FORMS[wish.kind]


def is_stray(passage: Passage) -> bool:
    """Whether it is too far from the question to be quoted as its answer."""
    return passage.relevance is not None and passage.relevance < STRAY


def is_hopeless(passages: Sequence[Passage]) -> bool:
    return all(passage.relevance is not None and passage.relevance < HOPELESS for passage in passages)


async def ranked(tools: Tools, index: Index, wish: Wish) -> list[Passage]:
    """Best first. With several questions or look-ups, each one's best come in turn."""
    if wish.kind == "summary":
        return await asyncio.to_thread(across, index, wish.language, tools.room(FORMS["summary"].evidence))
    size, lists = max(SHORTLIST, tools.budget // 30), []
    typed = wish.message * (len(wish.questions) == 1 and wish.message != wish.question and not wish.is_slight)
    given = ((wish.keywords, wish.keywords_in), (typed, None))
    wordings = [Question(text, spoken or wish.language) for text, spoken in given if text]
    for text in (*wish.look_ups, *wish.questions):
        question = Question(text, wish.language if wish.language.code == "en" else None)  # a model may translate it
        embedder, reranker = await tools.rankers(question, *wordings)
        lists.append(await asyncio.to_thread(rank, question, index, embedder, reranker, size, wordings))
    return [passage for passage in chain(*zip_longest(*lists)) if passage]


def chosen(tools: Tools, index: Index, wish: Wish, passages: Sequence[Passage]) -> list[Passage]:
    """Those of the ranked passages that the model reads."""
    form = form_for(wish, passages)
    room = tools.room(form.evidence * (1 + len(wish.questions)) / 2)
    if not passages or wish.kind == "summary":
        return list(passages)
    best, parts = max(passage.merit for passage in passages), len(wish.questions) + len(wish.look_ups)
    near = [
        one
        for place, one in enumerate(passages)
        if one.merit >= best - REACH * max(1, room / 300) or place < 2 * parts - 1
    ]
    if wish.kind == "latest":
        current = [one for one in near if one.merit >= min(STILL_RELEVANT, best - REACH) or len(index) < 4]
        dates = {one: index.titles[one.block.url][1] for one in current or near}
        near = sorted(dates, key=dates.__getitem__, reverse=True)
        if not wish.thorough and (year := dates[near[0]][:4]).isdecimal():
            # An old page that calls its own version the latest misleads a model, so it is read only if the new fail.
            near = [one for one in near if not "" < dates[one] < f"{int(year) - 1}{dates[near[0]][4:]}"]
    if not form.wide:
        return pack([widened(near[0], room * 0.3, room * 0.5), *near[1:]], room)
    first = widened(near[0], room * 0.45, room * 0.8)
    headings = outline(index, first, room * 0.3) if wish.kind in ("list", "steps") else []
    return pack([first, *headings, *(widened(one, 0, room * 0.4) for one in near[1:])], room)


def known(tools: Tools, index: Index, history: Sequence[Turn], language: Language) -> list[Passage]:
    """What the last answers rest on, the latest first."""
    writeups = [turn.writeup for turn in reversed(history) if turn.writeup and turn.writeup.claims][:2]
    quotes = {quote: one for one in writeups[::-1] for claim in one.claims for quote in claim.quotes}
    order = dict.fromkeys(quote for one in writeups for claim in one.claims for quote in claim.quotes)
    found = (_sentence(quote, quotes[quote], index, language) for quote in order)
    return pack((Passage((sentence,)) for sentence in found if sentence), tools.room(FORMS["rework"].evidence))


def _sentence(quote: Quote, writeup: Writeup, index: Index, language: Language) -> Sentence | None:
    """From its page if that is stored, and otherwise from what the quote itself kept."""
    if quote.url in index.titles or not quote.reading:
        return index.sentence(quote, language)
    block = Block(quote.url, writeup.source(quote.url).title, quote.heading, "", quote.page, quote.text)
    return replace(Sentence(block, 0, False, True, quote.text, quote.reading, language), is_code="\n" in quote.text)
