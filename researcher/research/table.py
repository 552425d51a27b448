"""A comparison's table. Code finds each cell's evidence and lays it out; the model only words the cells.

A table is stored as a header and then one row for each filled cell, so that every cell has its own citations.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ..answer.notebook import TABLE, Brief, Notebook
from ..answer.tools import Tools
from ..errors import ModelError
from ..events import Notice, emit
from ..models.replies import json_object
from ..render.result import Result
from ..results import Claim, LeftOut, cells_of, row_of
from ..retrieve.passages import Sentence, sentences
from ..retrieve.question import Question
from ..retrieve.rank import Passage, likeness
from ..retrieve.standalone import has_named_columns, leans_back, length_in_words, quality
from ..util.text import one_line
from ..verify import statements
from ..verify.verifier import Verifier
from . import prompts

BLOCKS, CANDIDATES, RERANKED = 12, 60, 10  # for one cell
COLUMN_SUITS = 0.4  # the least likeness between an aspect and the name of a source's column
# The least for a cell's evidence: its relevance, plus ten times its likeness to the aspect. Lower fills more cells,
# some beside the point.
RELEVANT = 5.0
SHORT_ENOUGH, LONGEST_CELL = 14, 32  # words of a quote that is used as it is, and of one used when shortening fails

Place = tuple[str, str]  # a thing, and an aspect of it


def cells(table: Sequence[Claim]) -> dict[Place, Claim | None]:
    """Every place in a stored table, with what fills it."""
    found: dict[Place, Claim | None] = {}
    for claim in table[1:]:
        thing, *values = cells_of(claim.text)
        for aspect, value in zip(cells_of(table[0].text)[1:], values, strict=False):
            found[thing, aspect] = claim if value and claim.quotes else found.get((thing, aspect))
    return found


def gaps(notebook: Notebook) -> list[Place]:
    return [place for place, claim in cells(notebook.table.lead if notebook.table else []).items() if not claim]


def laid_out(filled: dict[Place, Claim | None]) -> list[Claim]:
    """The things with nothing in their row come last."""
    things, aspects = (list(dict.fromkeys(part)) for part in zip(*filled, strict=True))
    bare = [thing for thing in things if not any(filled.get((thing, aspect)) for aspect in aspects)]
    header, *empty = (
        Claim(row_of(row), "framing", shape="row")
        for row in [["", *aspects], *([thing, *[""] * len(aspects)] for thing in bare)]
    )
    return [header, *filter(None, filled.values()), *empty]


async def fill_table(tools: Tools, notebook: Notebook, brief: Brief) -> Result | None:
    """The table with the cells that new evidence fills. None if there is no table to make, or nothing changed."""
    before = cells(notebook.table.lead) if notebook.table else {}
    filled = dict(before) or {(thing, aspect): None for thing in brief.things for aspect in brief.aspects}
    if not filled or not tools.model:
        return None
    result = Result(TABLE, True, written_by=tools.writer_name)
    things, aspects = (list(dict.fromkeys(part)) for part in zip(*filled, strict=True))
    for thing in things:
        empty = [aspect for aspect in aspects if not filled.get((thing, aspect))]
        used = {quote.text for (row, _), claim in filled.items() if claim and row == thing for quote in claim.quotes}
        new: dict[str, Sentence] = {}
        for aspect in empty:
            one = await _evidence(tools, notebook, (thing, aspect), things, used)
            if one and one.text != notebook.tried.get((thing, aspect)):
                new[aspect] = one
                used |= {one.text} if one.text[0] != "|" else set()  # a table's row may hold several aspects
        try:
            worded = await _word(tools, brief, thing, new, result.left_out) if new else {}
        except ModelError as error:
            emit(Notice(f"{error} The table's other cells stay empty for now.", warning=True))
            break
        notebook.tried |= {(thing, aspect): one.text for aspect, one in new.items()}
        for aspect, claim in worded.items():
            row = row_of([thing, *(claim.text * (other == aspect) for other in aspects)])
            filled[thing, aspect] = replace(claim, text=row, shape="row")
    result.lead = laid_out(filled)
    return notebook.cite(result) if filled != before else None


async def _evidence(
    tools: Tools, notebook: Notebook, place: Place, things: Sequence[str], used: set[str]
) -> Sentence | None:
    """The stored sentence about this thing that best speaks to this aspect of it, other than those `used`.

    If it is a table's row, its `about` is the one column that is wanted.
    """
    (thing, aspect), language = place, notebook.question.language
    query = Question(f"{thing} {aspect}", language)
    embedder, reranker = await tools.rankers(query)
    checker = await tools.checker(language)
    others = {term for other in things if other != thing for term in language.terms(other)}
    own = set(language.terms(thing)) - others or set(language.terms(thing))

    def is_about(one: Sentence) -> bool:
        """It names the thing; or else its heading or the start of its title does, and it names no other."""
        if one.text[0] == "|":
            return own <= one.terms and has_named_columns(one.reading)
        above = {*language.terms(one.block.heading), *language.terms(one.block.title)[: len(own) + 1] * one.opens_line}
        stands_alone = quality(one) > 0 and not leans_back(one)
        return stands_alone and (own <= one.terms or (own <= above and others.isdisjoint(one.terms - own)))

    def find() -> Sentence | None:
        blocks = notebook.index.search(query.text, language, BLOCKS)
        pages = list(dict.fromkeys(block.url for block in blocks))[:3]
        openings = [block for url in pages for block in notebook.index.blocks(url, thing, language, 10**6)[:1]]
        said = (one for block in dict.fromkeys([*openings, *blocks]) for one in sentences(block, language))
        about = [one for one in said if one.text not in used and is_about(one)][:CANDIDATES]
        texts = {one: f"{thing}: " * (not own <= one.terms) + Passage((one,)).headed for one in about}
        near = dict(zip(texts, likeness(aspect, list(texts.values()), language, embedder), strict=True))
        scores = {
            one: 10 * near[one] + (reranker.relevance(query.text, texts[one]) if reranker else RELEVANT / 2)
            for one in sorted(near, key=lambda one: -near[one])[:RERANKED]
        }
        fit = (one for one in sorted(scores, key=lambda one: -scores[one]) if scores[one] >= RELEVANT)
        best = next((one for one in fit if not (checker and checker.is_chatter(one))), None)
        if not best or best.text[0] != "|":
            return best
        columns = best.reading.split("; ")  # of a table's row, only the column that suits the aspect
        suits = likeness(aspect, [column.partition(": ")[0] for column in columns], language, embedder)
        return replace(best, about=columns[suits.index(max(suits))]) if max(suits) >= COLUMN_SUITS else None

    return await asyncio.to_thread(find)


async def _word(
    tools: Tools, brief: Brief, thing: str, evidence: dict[str, Sentence], left_out: list[LeftOut]
) -> dict[str, Claim]:
    """Each cell, by aspect: its sentence shortened by the model and checked, or else quoted. Raises ModelError."""
    texts = {aspect: one.about or one.reading for aspect, one in evidence.items()}
    sizes = {aspect: length_in_words(text) for aspect, text in texts.items()}
    worded = {
        aspect: Claim(f"“{texts[aspect]}”", "quoted", (one.quote,))
        for aspect, one in evidence.items()
        if sizes[aspect] <= LONGEST_CELL and "|" not in texts[aspect]
    }
    long = {aspect: Passage((one,)) for aspect, one in evidence.items() if sizes[aspect] > SHORT_ENOUGH}
    if not long or not tools.model or not (checker := await tools.checker(brief.language, list(long.values()))):
        return worded
    reply = json_object(await tools.model.reply(prompts.row(thing, brief, long), f"fill in “{thing}”"))
    for aspect, passage in long.items():
        cell = one_line(str(reply.get(aspect) or "").replace("|", "/")).strip("-. ")
        if any(map(str.isalpha, cell)) and length_in_words(cell) < sizes[aspect]:  # a bare figure says too little
            text = statements.of_cell(cell, thing, aspect, brief.language)
            check = await Verifier(checker, passage.sentences, tools.model).check(text)
            if check.reason:
                left_out.append(LeftOut(text, check.reason))
            else:
                worded[aspect] = Claim(cell, "written", tuple(one.quote for one in check.support))
    return worded
