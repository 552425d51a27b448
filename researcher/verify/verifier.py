"""The check as the writer uses it: against the evidence shown, with the user's own model asked when in doubt."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from ..errors import ModelError
from ..events import Checked, emit
from ..models.metered import MeteredModel
from ..retrieve.language import has_term, words
from ..retrieve.names import names
from ..retrieve.passages import Sentence
from ..util.text import ADDRESS
from . import opinion
from .calculate import Operand, operand
from .check import Check, Checker
from .exact import Comparison
from .support import find_support, premise_of, with_neighbours

log = logging.getLogger(__name__)

READS_ON = 0.85  # how well a sentence must be entailed together with the one before it
ABSTAINS = 0.7  # the chance at which a sentence is taken to say only that the evidence doesn't tell
NO_ANSWER = "it says only that the sources don't tell"
UNCONFIRMED = "it is in doubt, and the model didn't confirm it"
SHORTEST_PART = 8  # words
SOURCED = 0.4  # the share of a last clause's words that its source must have, or it is cut


class Verifier:
    def __init__(
        self, checker: Checker, evidence: Sequence[Sentence], model: MeteredModel, *, singly: bool = False
    ) -> None:
        """With `singly`, a sentence must rest on one sentence of the evidence and its neighbours, and splice none."""
        self._singly = singly
        self.writing: asyncio.Task[Any] | None = None  # the model's reply, which a second opinion has to wait for
        self._checker = checker
        self._evidence = evidence
        self.model = model
        self._last: tuple[str, Sequence[Sentence]] | None = None  # the last sentence that passed, and its support
        self._last_failed = False

    async def check(self, text: str) -> Check:
        if ADDRESS.search(text):
            return Check("unsupported", 0.0, "it holds an address")
        check = await _timed(self._checker.check, text, self._candidates(text))
        if not check.sure and (await _timed(self._checker.chances, text, "The notes do not say."))[0] > ABSTAINS:
            return Check("unsupported", 0.0, NO_ANSWER)
        if check.reason or check.sure:
            return check
        if self.writing and self.model.parallel == 1:
            await asyncio.wait([self.writing])
        agreed = await _or_no(opinion.supports(self.model, premise_of(with_neighbours(check.support)), text))
        return check if agreed else _refused(check, UNCONFIRMED)

    def _candidates(self, text: str) -> Sequence[Sentence]:
        if not self._singly or self._checker.multilingual:  # across languages, words can't tell which one it is
            return self._evidence
        weights = self._checker.language(text).weights(text)
        return sorted(self._evidence, key=lambda one: -sum(weights.get(term, 0) for term in one.terms))[:1]

    async def sentence(self, text: str, *, follows: bool, question: str = "") -> tuple[str, Check]:
        """The sentence and its check. If only its later clauses fail, it is returned without them.

        It is never cut to words that only repeat the question.
        """
        terms = self._checker.language(text).terms
        starts = dict.fromkeys([text.rpartition(", ")[0], text.partition(", ")[0]])
        starts = {one: None for one in starts if set(terms(one)) - set(terms(question))}
        cuts = [one for one in starts if one != text and len(one.split()) >= SHORTEST_PART and self._is_whole(one)]
        # A model likes to end on a flourish of its own, which entailment is apt to let through.
        if cuts and self._is_unsourced(text.removeprefix(cuts[0]), text):
            text = f"{cuts.pop(0)}."
        check = await self.check(text)
        for start in cuts:
            if check.reason not in ("", NO_ANSWER):
                shorter = await self.check(f"{start}.")
                if not shorter.reason and _ends_as_its_source_does(start, shorter.support):
                    text, check = f"{start}.", shorter
        if not check.reason and not await self._reads_on(text, check.support, follows=follows):
            check = _refused(check, "after the sentence before it, it would be read as being about something else")
        self._last_failed = bool(check.reason)
        if not check.reason:
            self._last = (text, check.support)
        return text, check

    def _is_unsourced(self, clause: str, text: str) -> bool:
        """Whether most of a clause's words are missing from what the whole sentence could rest on."""
        language = self._checker.language(text)
        premise = premise_of(with_neighbours(find_support(text, self._candidates(text), language)))
        weights, known = language.weights(clause), frozenset(language.terms(premise))
        found = sum(weight for term, weight in weights.items() if has_term(term, known))
        return not self._checker.multilingual and len(weights) > 2 and found < SOURCED * sum(weights.values())

    def _is_whole(self, start: str) -> bool:
        """One that neither opens with its subject nor names it may only lead up to the point, as "If you want" does."""
        language = self._checker.language(start)
        return bool(language.terms(" ".join(start.split()[:2])) or names(start, language))

    async def _reads_on(self, text: str, support: Sequence[Sentence], *, follows: bool) -> bool:
        """A sentence that doesn't open with its subject is judged together with the last one shown.

        If all before it failed, and it names nothing, the reader can't tell what it is about.
        """
        language = self._checker.language(text)
        if language.terms(text.split()[0]):
            return True
        if not self._last or not follows:
            return not self._last_failed or bool(names(text, language))
        before, its_support = self._last
        premise = premise_of(with_neighbours(list(dict.fromkeys([*support, *its_support[:2]]))))
        return (await _timed(self._checker.chances, premise, f"{before} {text}"))[0] >= READS_ON

    def adds_nothing(self, text: str, basis: str = "") -> bool:
        """Whether it brings no address, figure or name that `basis`, by default the evidence, lacks."""
        basis = basis or premise_of(self._evidence)
        language = self._checker.language(text)
        comparison = Comparison(text, language, basis, self._checker.language(basis))
        return not ADDRESS.search(text) and not comparison.fault(frozenset(language.terms(basis)))

    async def follows(self, conclusion: str, question: str, facts: str) -> bool:
        """Whether a conclusion adds nothing to the facts, isn't contradicted by them, and is agreed to follow."""
        if not self.adds_nothing(conclusion, f"{question} {facts}"):
            return False
        if (await _timed(self._checker.chances, facts, conclusion))[1] > 0.5:
            return False
        return await _or_no(opinion.follows(self.model, facts, question, conclusion))

    async def answers(self, text: str, question: str) -> bool:
        return await _or_no(opinion.answers(self.model, text, question))

    async def yes_or_no(self, facts: str, question: str) -> str:
        """What the model answers from the facts alone: yes, no, or something else if they leave it open."""
        try:
            return await opinion.yes_or_no(self.model, facts, question)
        except ModelError:
            return ""

    async def operands(self, named: Sequence[tuple[str, str]], question: str) -> dict[Operand, Sentence]:
        """Each name and figure, with the sentence that gives it. Empty unless all are there and rightly paired."""
        found: dict[Operand, Sentence] = {}
        for name, text in named:
            language = self._checker.language(text + name)
            having = {one: operand(name, text, one.reading, language) for one in self._evidence}
            asked = language.weights(question) | dict.fromkeys(language.terms(name), 9.0)
            best = max(
                filter(having.get, having),
                key=lambda one: sum(asked.get(term, 0) for term in one.terms | one.context),
                default=None,
            )
            if not best or not (one := having[best]) or not self.adds_nothing(name, f"{question} {premise_of([best])}"):
                return {}
            if any((other.first, source) == (one.first, best) for other, source in found.items()):
                return {}  # one figure can't be two things
            found[one] = best
        return found if await self._pairs_rightly(list(found), premise_of(list(dict.fromkeys(found.values())))) else {}

    async def _pairs_rightly(self, operands: Sequence[Operand], premise: str) -> bool:
        """Whether the premise bears the figures out better as they are given than changed round, and denies none."""
        chances = []
        for figured in (operands, [*operands[1:], *operands[:1]]):
            text = " ".join(f"{one.name}: {other.text}." for one, other in zip(operands, figured, strict=True))
            chances.append(await _timed(self._checker.chances, premise, text))
        log.debug("operands: %s, changed round %s\n  %s\n  source: %s", *chances, operands, premise)
        return chances[0][0] >= chances[1][0] and chances[0][1] < 0.5

    def code_like(self, code: str) -> Sentence | None:
        """The code in the evidence that has most of this code's words, if any has half."""
        wanted = set(words(code))
        shares = {one: len(wanted.intersection(words(one.text))) for one in self._evidence}
        best = max(shares, key=lambda one: (shares[one], one.is_code), default=None)
        return best if best and 2 * shares[best] >= len(wanted) > 0 else None


async def _or_no(opinion: Awaitable[bool]) -> bool:
    """A model that fails has agreed to nothing."""
    try:
        return await opinion
    except ModelError:
        return False


def _refused(check: Check, reason: str) -> Check:
    return replace(check, verdict="partial", reason=reason, sure=False)


def _ends_as_its_source_does(start: str, support: Sequence[Sentence]) -> bool:
    """Whether cutting there leaves no list or phrase of the source half said."""
    last = re.escape(start.split()[-1])
    return not any(re.search(rf"{last},", one.reading) for one in support)


async def _timed[T](work: Callable[..., T], *arguments: Any) -> T:
    start = time.monotonic()
    done = await asyncio.to_thread(work, *arguments)
    emit(Checked(time.monotonic() - start))
    return done
