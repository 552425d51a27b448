"""The one check of a sentence against stored text. docs/checking.md says what it does and doesn't prove."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..errors import UsageError
from ..models import catalogue, runner
from ..results import Page
from ..retrieve.language import Language, has_term, language_of
from ..retrieve.passages import Sentence, page_sentences
from ..util.text import clean, one_line
from .exact import Comparison
from .support import find_support, premise_of, with_neighbours

log = logging.getLogger(__name__)

ENTAILED = 0.6  # the chance of entailment that passes. Higher refuses more true sentences than false ones.
SURE = 0.98  # below this, the writer asks the user's model as well. Higher costs more of its time.
SURER, OWN_WORDS = 0.995, 0.85  # the same for a claim that has less than this share of its words from the source
PARTIAL = 0.55  # the share of a failed claim's words that its source must have for it to be "partial"
CLOSE_REWRITE = 0.45  # a claim with this share of one sentence's words is tested for a dropped qualifier
EMPHATIC, EMPHATIC_LOSS = 0.75, 0.15  # see `_overstates`
CHATTER = 0.5
DENIED, NOT_ALL = "the source says otherwise", "the source doesn't say all of it"
MAX_CLAIM = 1000  # characters; the model reads about twice that, the source included
# The model is least reliable on a denial that the source doesn't spell out, so there it has to be sure.
_NOT = re.compile(r"\b(not|never|no)\b|n['’]t\b", re.IGNORECASE)
_RAISED = re.compile(r"(?<=\d)⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


@dataclass(frozen=True)
class Check:
    verdict: Literal["supported", "partial", "unsupported"]
    score: float
    reason: str = ""  # why it isn't supported
    support: Sequence[Sentence] = field(default=(), repr=False)
    sure: bool = False  # it is supported, and needs no second opinion

    @property
    def quotes(self) -> list[str]:
        return [sentence.text for sentence in self.support]


def check_claim(claim: str, source_text: str) -> Check:
    """Whether `source_text` supports `claim`, with the sentences that do.

    No language model is used. The checking model is downloaded at first use; ModelError says so if it can't be.
    """
    if not isinstance(claim, str) or not isinstance(source_text, str):
        raise UsageError("check_claim takes the claim and its source as text.")
    claim, source_text = one_line(claim), clean(source_text)
    sentences = page_sentences(Page("", "", source_text), language_of(source_text[:1000]))
    return checker_for(claim, source_text).check(claim, sentences)


def model_for(*texts: str) -> catalogue.SmallModel:
    english = all(language_of(text[:1000]).code == "en" for text in texts)
    return catalogue.CHECKER if english else catalogue.MULTILINGUAL_CHECKER


def checker_for(*texts: str) -> "Checker":
    """One for these texts' languages. It blocks while the model is fetched, and raises ModelError."""
    return Checker(runner.load(model_for(*texts)))


class Checker:
    def __init__(self, network: runner.Network) -> None:
        self._network = network
        self.multilingual = network.model is catalogue.MULTILINGUAL_CHECKER

    def language(self, text: str) -> Language:
        return language_of(text if self.multilingual else "")

    def check(self, claim: str, candidates: Sequence[Sentence]) -> Check:
        """Find the claim's support among the candidates, and judge it."""
        language = self.language(claim)
        same = [sentence for sentence in candidates if sentence.reading == claim]
        support = same[:1] or find_support(claim, candidates, language)
        if not support and (self.multilingual or len(candidates) <= 3):  # it may share no word with its source
            support = list(candidates[:3])
        known = frozenset[str]().union(*(sentence.terms | sentence.context for sentence in candidates))
        return self.judge(claim, support, known)

    def judge(self, claim: str, support: Sequence[Sentence], known: frozenset[str] = frozenset()) -> Check:
        """Whether these sentences, where they stand, support the claim. `known` are other terms of their pages."""
        if not support:
            return Check("unsupported", 0.0, "no source says it")
        premise, language = premise_of(with_neighbours(support)), self.language(claim)
        if len(claim) > MAX_CLAIM or not self._network.fits((premise, claim)):
            return Check("unsupported", 0.0, "it is too long to check at once; give one sentence", support)
        comparison = Comparison(claim, language, premise, self.language(premise))
        terms, weights = frozenset(language.terms(premise)), language.weights(claim)
        shared = sum(weight for term, weight in weights.items() if has_term(term, terms)) / (sum(weights.values()) or 1)
        entailed = contradicted = 0.0
        if not (reason := comparison.fault(known | terms)):
            entailed, contradicted = self.chances(premise, claim := comparison.unrounded())
            if entailed < (SURE if _NOT.search(claim) and not _NOT.search(premise) else ENTAILED):
                reason = DENIED if contradicted > 0.5 else NOT_ALL
            elif self._overstates(claim, support, language):
                reason = "it says more than the source does"
        log.debug("check: entailed %.3f, %s\n  claim: %s\n  source: %s", entailed, reason or "passed", claim, premise)
        if not reason:
            spliced = len({one.block.url for one in support}) > 1
            doubted = self.multilingual or spliced or comparison.drops_bound or _stops_short(claim, support)
            sure = claim.rstrip(".") == support[0].reading.rstrip(".") or (
                entailed >= (SURE if shared >= OWN_WORDS else SURER) and not doubted
            )
            return Check("supported", (entailed + shared) / 2, "", support, sure)
        verdict: Literal["partial", "unsupported"] = (
            "partial" if shared >= PARTIAL and contradicted <= 0.5 else "unsupported"
        )
        return Check(verdict, shared / 2, reason, support)

    def chances(self, premise: str, claim: str) -> tuple[float, float]:
        """That the premise entails the claim, and that it contradicts it."""
        premise, claim = (_RAISED.sub(r"^\g<0>", text) for text in (premise, claim))  # or 10⁶ would be read as 106
        odds = np.exp(self._network.run((premise, claim)))
        entailed, _, contradicted = (odds / odds.sum()).tolist()
        return entailed, contradicted

    def is_chatter(self, sentence: Sentence) -> bool:
        """Whether a page is only pointing its reader onwards, as in an introduction or an advertisement."""
        return self.chances(sentence.reading, "The reader is invited to read or learn more.")[0] > CHATTER

    def _overstates(self, claim: str, support: Sequence[Sentence], language: Language) -> bool:
        """Whether a close rewrite of one sentence drops a limit such as "in mice" or "may", or makes a link a cause.

        Strict entailment allows some of that. It shows when the claim is put emphatically, and the source bears that
        clearly less well than it bears its own sentence put so.
        """
        said, clauses = set(language.terms(claim)), support[0].reading.split(", ")
        drawn_on = [place for place, clause in enumerate(clauses) if said.intersection(language.terms(clause))] or [0]
        source = ", ".join(clauses[drawn_on[0] : drawn_on[-1] + 1])
        weights = language.weights(source)
        kept = sum(weight for term, weight in weights.items() if term in said)
        if (
            self.multilingual
            or len(support) > 1
            or claim.rstrip(".") == source.rstrip(".")
            or kept < CLOSE_REWRITE * sum(weights.values())
        ):
            return False
        premise = premise_of([replace(support[0], reading=source)])
        ours = self.chances(premise, f"Definitely, {claim}")[0]
        return ours < EMPHATIC and ours < self.chances(premise, f"Definitely, {source}")[0] - EMPHATIC_LOSS


def _stops_short(claim: str, support: Sequence[Sentence]) -> bool:
    """Whether its source goes on for only a few more words, which is where a limit such as "for members" stands."""
    ending = re.escape(" ".join(claim.rstrip(".").split()[-2:]))
    return any(re.search(rf"{ending}( [^\W\d]+){{2,4}}([.,;]|$)", sentence.reading) for sentence in support)
