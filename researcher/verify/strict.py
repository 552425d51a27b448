"""The stricter check that a model's own sentences must pass.

A small model's commonest fault is to splice two true statements into a false one: "Hertz matches prices" and
"Enterprise scored best" become "Enterprise matches prices". Every word is then in the sources. So here each clause
must be found in one place, together with its subject.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..retrieve.language import Language
from ..retrieve.passages import Sentence
from .check import Check, check
from .faults import has_form_of

IN_ONE_PLACE = 0.8  # the share of a clause's words, by weight, that one sentence and its neighbours must hold
MOST_ADDED = 3.5  # however long the clause: one word, or two everyday ones
RARE = 3.4  # a word this telling must be there
TELLING = 1.6  # and so must one of the question's that is this telling
_RANKS = "first last only most least best worst largest oldest latest"  # everyday words that change a claim
_CONTRAST = re.compile(r"\b(?:but|although|whereas|while|unlike|except)\b", re.IGNORECASE)
_OWN_SUBJECT = re.compile(r"[A-Z\d]|(?:the|an?|many|most|some|other)\b")
_HEDGE = re.compile(
    r"\b(thought|believed|may|might|perhaps|possibly|allegedly|reportedly|suspected|partly|together with|"
    r"(?i:legend|myth|mis[cp]\w+ption|rumou?r(?:ed)?|falsely|wrongly))\b"
)
_ALSO_HEDGES = re.compile(r"\b(can|could|likely|probably|possible|potential\w*|suggests?|[Aa]ccording)\b")
_JOINT = re.compile(r",? (?:while|whereas|but) |, (?:and|with|although) |; ")


def check_strictly(claim: str, shown: Sequence[Sentence], language: Language, asked: str = "") -> Check:
    """`asked` is the question, if the claim answers one.

    A model that can't find the answer repeats the question before whatever name is at hand: "Ada's husband is her
    brother Tom". So the question's telling words must be in the source too.
    """
    echoed = {term for term, weight in language.weights(asked).items() if weight >= TELLING}
    whole = _in_one_place(claim, shown, language, echoed, set())
    clauses = _JOINT.split(claim)
    if not whole.reason or len(clauses) == 1:
        return whole
    support: list[Sentence] = []
    subject: set[str] = set()
    for clause in clauses:
        if not support or _OWN_SUBJECT.match(clause):  # or else it goes on about the last clause's subject
            subject = set(language.terms(clause)[:1])
        part = _in_one_place(clause, shown, language, echoed, subject)
        if part.reason or len(language.terms(clause)) < 3:
            return whole
        support += part.support
    return Check("supported", IN_ONE_PLACE, support=list(dict.fromkeys(support)))


def _in_one_place(
    claim: str, shown: Sequence[Sentence], language: Language, echoed: set[str], subject: set[str]
) -> Check:
    terms = set(language.terms(claim))
    likeliest = sorted(shown, key=lambda one: -sum(map(language.weight, terms & one.terms)))[:3]
    failures = []
    for sentence in likeliest:
        result = check(claim, [sentence], language, least=0)  # it takes in the neighbours by itself
        there = frozenset().union(*(one.terms | one.context for one in result.support))
        missing = {term for term in result.unmatched if not has_form_of(term, there)}
        weights = {term: language.weight(term) for term in terms}
        added = sum(weights[term] for term in missing & terms)
        if result.reason:
            failures.append(result)
        elif (
            added > min(MOST_ADDED, (1 - IN_ONE_PLACE) * sum(weights.values()))
            or any(language.weight(term) >= RARE for term in missing)
            or missing & echoed
            or not missing.isdisjoint(language.terms(_RANKS))
            or not subject <= there
            or _crosses_contrast(claim, result.support[0])
            or _drops_hedge(claim, result.support[0])
        ):
            failures.append(replace(result, verdict="partial", reason="no one place in the sources says all of it"))
        else:
            return result
    return failures[0] if failures else check(claim, [], language)


def _crosses_contrast(claim: str, source: Sentence) -> bool:
    """Whether the claim runs together what the source sets against each other with a "but"."""
    before, *after = (set(source.language.terms(side)) for side in _CONTRAST.split(source.text, maxsplit=1))
    terms = set(source.language.terms(claim))
    if not after or _CONTRAST.search(claim):
        return False
    return len(terms & before - after[0]) > 2 and len(terms & after[0] - before) > 2


def _drops_hedge(claim: str, source: Sentence) -> bool:
    """Whether the claim states outright what the source only thinks, or gives as a part."""
    hedge = _HEDGE.search(source.text)
    if not hedge or _HEDGE.search(claim) or _ALSO_HEDGES.search(claim):
        return False
    hedged = set(source.language.terms(source.text[hedge.end() :])[:4])
    return len(hedged.intersection(source.language.terms(claim))) > 1
