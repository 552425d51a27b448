"""What other stored pages say of a claim: which independent sites back it, and which give another figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ..results import SNIPPET, Claim
from ..retrieve.figures import figures
from ..retrieve.index import Index
from ..retrieve.language import Language, words
from ..retrieve.passages import Sentence, sentences
from ..retrieve.rank import overlap
from ..util.text import shorten
from ..util.urls import site_of
from .check import Checker
from .support import premise_of

MAX_SITES = 4
MOST_JUDGED = 3  # sentences for one claim; each costs a tenth of a second or more
ALIKE = 0.6  # the share of a claim's words, by weight, that a sentence needs to be judged at all
LEAST_WEIGHT = 6.0  # of a claim's words. One that says less, such as thanks or a slogan, is no fact to confirm.
AGREES = 0.9  # the chance of entailment that counts as backing. A missed site costs less than a false one.


@dataclass(frozen=True)
class Weighed:
    claim: Claim  # with the agreeing sites' quotes added
    against: Sentence | None = None  # another page's different figure for the same thing


def is_copy(one: str, other: str) -> bool:
    """Whether two texts are the same wording, give or take small edits."""
    return overlap(frozenset(pairwise(words(one))), frozenset(pairwise(words(other)))) >= 0.8


def alike(claim: Claim, index: Index, language: Language) -> list[Sentence]:
    """The sentence of each other page that has most of the claim's words, if it has enough to be worth judging."""
    weights = {term: weight for term, weight in language.weights(claim.text).items() if not term[0].isdigit()}
    whole, cited = sum(weights.values()), {quote.url for quote in claim.quotes}
    if not cited or claim.shape != "sentence" or whole + 3 * len(figures(claim.text, language)) < LEAST_WEIGHT:
        return []
    near = index.search(claim.text, language, 6)
    blocks = (block for block in near if block.url not in cited and not block.title.startswith(SNIPPET))
    found = (one for block in blocks for one in sentences(block, language) if not one.is_heading)
    shares = {one: sum(weights.get(term, 0) for term in one.terms) / (whole or 1) for one in found}
    best = {one.block.url: one for one in sorted(shares, key=shares.__getitem__) if shares[one] >= ALIKE}
    return sorted(best.values(), key=lambda one: -shares[one])[:MOST_JUDGED]


def weigh(claim: Claim, ours: Sentence, others: Sequence[Sentence], checker: Checker) -> Weighed:
    """`ours` is the sentence that the claim mainly rests on. Each side is read under its own heading."""
    sites, against = {site_of(quote.url) for quote in claim.quotes}, None
    for other in others:
        if against is None and _disagree(ours, other, checker):
            against = other
        elif site_of(other.block.url) not in sites and claim.sites < MAX_SITES:
            original = not any(is_copy(other.text, quote.text) for quote in claim.quotes)
            if original and _backs(other, _in_context(claim.text, ours), checker):
                sites.add(site_of(other.block.url))
                claim = replace(claim, quotes=(*claim.quotes, other.quote), sites=claim.sites + 1)
    return Weighed(claim, against)


def _in_context(text: str, source: Sentence) -> str:
    """Under its nearest heading, which may be all that says what it is about."""
    heading = source.block.heading.rpartition(" > ")[2] or source.block.title * source.block.url.startswith("http")
    return f"{shorten(heading, 80).rstrip('.:')}: {text}" if heading else text


def _backs(source: Sentence, text: str, checker: Checker) -> bool:
    return checker.chances(premise_of([source]), text)[0] >= AGREES and not checker.judge(text, [source]).reason


def _disagree(ours: Sentence, other: Sentence, checker: Checker) -> bool:
    """Whether each would entail the other, but for one figure."""
    for swapped, swapped_back in _swaps(ours, other):
        pairs = ((other, _in_context(swapped, ours)), (ours, _in_context(swapped_back, other)))
        return all(checker.chances(premise_of([source]), text)[0] >= AGREES for source, text in pairs)
    return False


def _swaps(ours: Sentence, other: Sentence) -> Iterator[tuple[str, str]]:
    """Each sentence with the other's figure, if they differ in exactly one, of one unit, and by more than rounding."""
    sides = [figures(one.reading, one.language) for one in (ours, other)]
    lone = [
        [one for one in side if not any(one.equals(two) or one.rounds(two) or two.rounds(one) for two in across)]
        for side, across in (sides, sides[::-1])
    ]
    if len(lone[0]) == len(lone[1]) == 1:
        (one,), (two,) = lone
        if (one.unit, one.per, one.may_be_year) == (two.unit, two.per, two.may_be_year) and not (
            one.bound or two.bound
        ):
            yield (
                ours.reading[: one.start] + two.text + ours.reading[one.end :],
                other.reading[: two.start] + one.text + other.reading[two.end :],
            )
