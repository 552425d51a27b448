"""Find a sentence's support in stored text. docs/checking.md says what this does and doesn't prove."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..results import Page
from ..retrieve.figures import figures
from ..retrieve.language import Language, language_of
from ..retrieve.names import names
from ..retrieve.passages import Sentence, page_sentences
from ..util.text import clean, one_line
from .faults import find_fault, is_dateline

SUPPORTED = 0.55  # the least share of a claim's words, by weight, that its support must hold
PARTIAL = 0.35
MAX_QUOTES = 5


@dataclass(frozen=True)
class Check:
    verdict: Literal["supported", "partial", "unsupported"]
    score: float
    reason: str = ""  # why it isn't supported
    support: Sequence[Sentence] = field(default=(), repr=False)
    unmatched: frozenset[str] = field(default=frozenset(), repr=False)  # the claim's terms that its support lacks

    @property
    def quotes(self) -> list[str]:
        return [sentence.text for sentence in self.support]


def check_claim(claim: str, source_text: str) -> Check:
    """Whether `source_text` supports `claim`, with the sentences that do. No model and no network are used."""
    claim = one_line(claim)
    language = language_of(claim)
    return check(claim, page_sentences(Page("", "", clean(source_text)), language), language)


def check(claim: str, candidates: Sequence[Sentence], language: Language, least: float = SUPPORTED) -> Check:
    weights = _weights(claim, language)
    support = _find_support(claim, weights, candidates, language)
    if not support:
        return Check("unsupported", 0.0, "no source says it")
    if claim == support[0].text:
        return Check("supported", 1.0, support=support)
    unmatched = frozenset(weights).difference(*(sentence.terms | sentence.context for sentence in support))
    score = max(0.0, 1 - sum(weights[term] for term in unmatched) / (sum(weights.values()) or 1))
    if fault := find_fault(claim, support, language):
        return Check("unsupported" if score < SUPPORTED else "partial", score * 0.7, fault, support)
    if score < least:
        return Check(
            "partial" if score >= PARTIAL else "unsupported", score, "too little of it is in a source", support
        )
    return Check("supported", score, "", support, unmatched)


def _weights(claim: str, language: Language) -> dict[str, float]:
    """The claim's words without its figures, which are matched by value and not by spelling."""
    text = claim
    for figure in reversed(figures(claim, language)):
        text = f"{text[: figure.start]} {text[figure.end :]}"
    return language.weights(text) or language.weights(claim)


def _find_support(
    claim: str, weights: dict[str, float], candidates: Sequence[Sentence], language: Language
) -> list[Sentence]:
    """Pick, one by one, the sentence that adds most of what the claim says. Neighbours are preferred."""
    values = {figure.value for figure in figures(claim, language)}
    named = {term for name in names(claim, language) for term in name}
    wanted: dict[object, float] = {term: weight + 2 * (term in named) for term, weight in weights.items()}
    wanted |= dict.fromkeys(values, 5.0)
    holds: dict[Sentence, set[object]] = {}
    for sentence in candidates:
        if sentence.text == claim:
            return [sentence]
        if shared := set[object](sentence.terms.intersection(weights)):
            holds[sentence] = shared
    best = sorted(holds, key=lambda sentence: -sum(wanted[item] for item in holds[sentence]))[:60]
    holds = {near: holds.get(near, set()) for sentence in best for near in (sentence, *sentence.neighbours)}
    if values:
        holds |= {line: set() for line in candidates if line not in holds and is_dateline(line)}
        for sentence, items in holds.items():
            items |= values.intersection(figure.value for figure in figures(sentence.reading, language))
    support: list[Sentence] = []
    missing = set(wanted)

    def gain(sentence: Sentence) -> float:
        new = sum(wanted[item] for item in holds[sentence] & missing)
        known = sum(
            wanted[item] for item in (holds[sentence] - missing) | (missing & sentence.context - holds[sentence])
        )
        near = any(other.block == sentence.block and abs(other.position - sentence.position) < 3 for other in support)
        # A stray word, far from the rest and with nothing else of the claim around it, is no support.
        if not new or (support and not near and len(holds[sentence]) < 2 and not is_dateline(sentence)):
            return 0
        return new * (1.3 if near else 1) + 0.3 * known

    while holds and len(support) < MAX_QUOTES and gain(pick := max(holds, key=gain)):
        support.append(pick)
        missing -= holds.pop(pick) | pick.context
    return support
