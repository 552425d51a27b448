"""Weigh a claim against the other stored pages: which independent sites agree, and which give another figure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ..results import Claim
from ..retrieve.figures import figures
from ..retrieve.index import Index
from ..retrieve.language import Language, words
from ..retrieve.names import names
from ..retrieve.passages import Sentence, sentences
from ..retrieve.rank import overlap
from ..util.urls import site_of
from .check import check

MAX_SITES = 4
_DATES = re.compile(r"\b([Ii]n|[Bb]y|[Aa]round|since|until|\d,|[A-Z][a-z]+) \d{4}\b(?! [A-Z])")


@dataclass(frozen=True)
class Weighed:
    claim: Claim  # with the agreeing sites' quotes added
    against: Sentence | None  # another site's different figure for the same thing


def is_copy(one: str, other: str) -> bool:
    """Whether two texts are the same wording, give or take small edits."""
    return overlap(frozenset(pairwise(words(one))), frozenset(pairwise(words(other)))) >= 0.8


def weigh(claim: Claim, index: Index, language: Language) -> Weighed:
    if not claim.quotes:
        return Weighed(claim, None)
    terms = frozenset(language.terms(claim.text))
    sites = {site_of(quote.url) for quote in claim.quotes}
    similar: dict[str, list[Sentence]] = {}
    for block in index.search(claim.text, language, 6):
        if site_of(block.url) not in sites:
            near = [one for one in sentences(block, language) if len(one.terms & terms) >= 0.5 * len(terms)]
            similar.setdefault(block.url, []).extend(near)
    quotes, agreeing, against = list(claim.quotes), claim.sites, None
    for url, candidates in similar.items():
        if not candidates or site_of(url) in sites:
            continue
        result = check(claim.text, candidates, language)
        if result.verdict == "supported" and result.score >= 0.85:
            sites.add(site_of(url))
            copied = any(is_copy(text, quote.text) for text in result.quotes for quote in quotes)
            if not copied and agreeing < MAX_SITES:
                quotes += [sentence.quote for sentence in result.support]
                agreeing += 1
        elif not against:
            against = next((other for other in candidates if disagree(claim.quotes[0].text, other)), None)
    return Weighed(replace(claim, quotes=tuple(quotes), sites=agreeing), against)


def disagree(text: str, other: Sentence) -> bool:
    """Whether both say nearly the same of the same names, with one kind of figure different."""
    language = other.language
    ours, theirs = figures(text, language), figures(other.reading, language)
    shared = {figure.kind for figure in ours} & {figure.kind for figure in theirs}
    differing = [
        kind
        for kind in shared
        if {f.value for f in ours if f.kind == kind}.isdisjoint(f.value for f in theirs if f.kind == kind)
    ]
    if len(differing) != 1:  # if the year differs as well as the amount, they are two facts
        return False
    if differing == ["year-number"] and not all(_DATES.search(said) for said in (text, other.reading)):
        return False  # "the 2024 study" and "the 2025 study" are two things, not two dates for one
    one, two = (_without_numbers(language.weights(said)) for said in (text, other.reading))
    common = sum(weight for term, weight in one.items() if term in two)
    smaller, larger = sorted((sum(one.values()), sum(two.values())))
    if len(one.keys() & two.keys()) < 3 or common < 0.7 * smaller or common < 0.45 * larger:
        return False
    # Each naming something that the other doesn't means that they speak of different things.
    return not (_own_names(text, two, language) and _own_names(other.reading, one, language))


def _without_numbers(weights: dict[str, float]) -> dict[str, float]:
    return {term: weight for term, weight in weights.items() if not term[0].isdigit()}


def _own_names(text: str, others: dict[str, float], language: Language) -> Sequence[str]:
    return [term for name in names(f"x {text}", language) for term in name if term not in others]
