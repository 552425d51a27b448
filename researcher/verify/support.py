"""Find the few sentences that could support a claim, and set them out for a judge. Words only find them."""

from collections.abc import Sequence
from itertools import groupby

from ..retrieve.figures import figures
from ..retrieve.language import Language
from ..retrieve.passages import Sentence
from ..util.text import shorten

MAX_QUOTES = 5
SHORTLIST = 40  # sentences that are read for their figures
FIGURE = 5.0  # what a figure counts for; a word counts from 0.5 to 4.5, by its rarity
ALREADY_SAID = 0.3  # what a word counts for that an earlier quote or the heading has too
NEAR = 1.3  # favours a sentence beside an earlier quote, which is likelier to be about the same thing
PREMISE = 420  # characters up to which neighbours are added. More of them resolve more pronouns, and cost time.


def find_support(claim: str, candidates: Sequence[Sentence], language: Language) -> list[Sentence]:
    """Pick, one by one, the sentence that adds most of what the claim says."""
    wanted: dict[object, float] = {
        term: weight for term, weight in language.weights(claim).items() if not term[0].isdigit()
    }
    terms = frozenset(language.terms(claim))
    holds = {sentence: set[object](sentence.terms & terms) for sentence in candidates}
    best = sorted(filter(holds.get, holds), key=lambda one: -sum(wanted.get(item, FIGURE) for item in holds[one]))
    holds = {near: set(wanted.keys() & near.terms) for one in best[:SHORTLIST] for near in (one, *one.neighbours)}
    for figure in figures(claim, language):
        wanted[figure] = 1.0 if figure.spelt else FIGURE
        for sentence, items in holds.items():
            if any(
                figure.equals(other) or figure.rounds(other) for other in figures(sentence.reading, sentence.language)
            ):
                items.add(figure)
    support: list[Sentence] = []
    missing = set(wanted)

    def gain(sentence: Sentence) -> float:
        new = sum(wanted[item] for item in holds[sentence] & missing)
        again = sum(
            wanted[item] for item in (holds[sentence] | wanted.keys() & sentence.context) - (holds[sentence] & missing)
        )
        near = any(other.block == sentence.block and abs(other.position - sentence.position) < 3 for other in support)
        # A stray word, far from the rest and with nothing else of the claim around it, is no support.
        if not new or (support and not near and len(holds[sentence]) < 2 and new < FIGURE):
            return 0
        return new * (NEAR if near else 1) + ALREADY_SAID * again

    while holds and len(support) < MAX_QUOTES and gain(pick := max(holds, key=gain)):
        support.append(pick)
        missing -= holds.pop(pick) | pick.context
    # Another page's bare heading would only lend its name to a "he" or "it" here.
    pages = {one.block.url for one in support if not one.is_heading}
    return [one for one in support if one.block.url in pages] or support


def with_neighbours(support: Sequence[Sentence]) -> list[Sentence]:
    """In reading order, with what comes before each and then after it, as far as there is room."""
    chosen = {(one.block, one.position): one for one in support}
    room = PREMISE - sum(len(one.reading) for one in support)
    for side in (-1, 1):
        for one, other in ((quoted, near) for quoted in support for near in quoted.neighbours):
            first = one is support[0] and side < 0  # it may hold the subject, or a denial
            place = (other.block, other.position)
            # Another item of a list, or row of a table, is about something else, and misleads the model.
            sibling = _is_listed(one) and _is_listed(other) and max(one, other, key=lambda it: it.position).opens_line
            beside = other.position == one.position + side and place not in chosen and not sibling
            if beside and (first or len(other.reading) <= room):
                chosen[place] = other
                room -= len(other.reading)
    blocks = list(dict.fromkeys(one.block for one in support))
    return sorted(chosen.values(), key=lambda one: (blocks.index(one.block), one.position))


def _is_listed(sentence: Sentence) -> bool:
    return sentence.is_item or sentence.text.startswith("|")


def premise_of(sentences: Sequence[Sentence]) -> str:
    """The sentences as one text, under their titles and headings."""
    parts: list[str] = []
    said: set[str] = set()
    for block, group in groupby(sentences, key=lambda one: one.block):
        above = [
            name for name in dict.fromkeys([block.title, *block.heading.split(" > ")]) if name and name not in said
        ]
        said = {block.title, *block.heading.split(" > ")}
        parts += [f"{shorten(name, 100).rstrip('.:')}:" for name in above]
        parts += [one.reading + "." * one.reading[-1].isalnum() for one in group if one.text not in said]
    return " ".join(parts)
