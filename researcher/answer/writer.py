"""Have the model write from evidence, and let through only the sentences that the evidence supports."""

import re
import time
from collections.abc import Callable, Sequence

from ..errors import ContextOverflow, ModelError
from ..events import Checked, Notice, emit
from ..models.base import Request
from ..models.metered import MeteredModel
from ..results import Claim, LeftOut
from ..retrieve.language import Language
from ..retrieve.passages import Sentence, split_sentences
from ..retrieve.question import Question
from ..retrieve.rank import Passage
from ..retrieve.standalone import with_title
from ..util.text import ADDRESS, one_line
from ..verify.faults import MISSING, find_fault, has_term
from ..verify.strict import check_strictly

_THE_NOTES = r"the (?:provided |given |above )?(?:notes?|passages?|text|facts|context|excerpts?|information provided)"
_FRAMING = re.compile(
    rf"^(?:(?:according to|based on|from|in) {_THE_NOTES}(?: provided)?, |{_THE_NOTES} \w+ that |answer: |summary: |"
    rf"paragraph: |the answer is:? |(?:additionally|furthermore|moreover|however), )|"
    rf",? (?:according to|as \w+ in) {_THE_NOTES}",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"^\s*(?:[-*•#>]+|\d{1,2}[.)])\s+|\*\*|__|`| ?\[[^\]]{0,60}\](?:\([^)]*\))?")
# Models like to end a sound sentence with a thought of their own: ", making it the best choice".
_FLOURISH = re.compile(
    r", (?:(?:\w+ly )?(?:leading|making|resulting|ensuring|allowing|highlighting|providing|offering|"
    r"marking|paving|contributing|showing|indicating)|which|thereby|thus) [^;]*$"
)
_DECLINES = re.compile(
    r"not found|(?:not|n't|no) (?:\w+ ){0,2}(?:mention|provide|specif|state|say|information)\w*\b", re.IGNORECASE
)
_POINTS_BACK = re.compile(r"(This|These|That|Those|Such|It|Its|They|Their|He|His|She|Her)\b|[^,;:]*?\bthis\b")
_CONCLUDES = re.compile(
    r"(overall|in short|in summary|in conclusion|taken together|therefore|thus|so|this (means|suggests))\b", re.I
)


def quoted(sentence: Sentence) -> Claim:
    return Claim(sentence.reading, "quoted", (sentence.quote,), about=sentence.about)


def repeats(claim: Claim, told: Sequence[Claim], language: Language, share: float = 0.75) -> bool:
    """Whether most of the claim is in one earlier claim, or it rests only on sentences already used."""
    used = {quote.text for other in told for quote in other.quotes}
    if (
        claim.quotes
        and all(quote.text in used for quote in claim.quotes)
        and (claim.kind == "quoted" or len(claim.quotes) > 1)
    ):
        return True
    weights = language.weights(claim.text)
    known = (set(language.terms(other.text)) for other in told)
    return any(sum(weights.get(term, 0) for term in terms) >= share * sum(weights.values()) for terms in known)


class Draft:
    """Takes the model's sentences one by one, and keeps the claims that they become."""

    def __init__(
        self,
        passages: Sequence[Passage],
        question: Question,
        on_claim: Callable[[Claim], Claim | None] = lambda claim: claim,
        *,
        substitute: bool = False,
    ) -> None:
        """`on_claim` may amend or refuse each claim. With `substitute`, it is a direct answer, and a failed
        sentence gives way to its source's.
        """
        self.passages = passages
        self.claims: list[Claim] = []
        self.left_out: list[LeftOut] = []
        self.declined = False  # the model itself said that the evidence doesn't tell
        self.invented = False  # it gave a figure or a name that the evidence doesn't have
        self._candidates = [sentence for passage in passages for sentence in passage.sentences]
        self._language = question.language
        self._asked = question.text if substitute else ""
        self._question = question
        self._on_claim = on_claim
        self._substitute = substitute

    def take(self, sentence: str) -> None:
        start = time.monotonic()
        text = _FRAMING.sub("", one_line(_DECORATION.sub("", sentence))).strip()
        if (
            self._language.terms(text)
            and not text.endswith((":", "?"))
            and not text.startswith(("Subject:", "Question:"))
        ):
            text = (text[0].upper() if text.split()[0].islower() else text[0]) + text[1:]
            self._judge(text if re.search(r"[.!。！]\W?$", text) else f"{text}.")
        emit(Checked(time.monotonic() - start))

    def _judge(self, text: str) -> None:
        result = check_strictly(text, self._candidates, self._language, self._asked)
        if result.reason and (flourish := _FLOURISH.search(text)) and flourish.start() > 40:
            shorter = f"{text[: flourish.start()]}."
            if not (again := check_strictly(shorter, self._candidates, self._language, self._asked)).reason:
                self.left_out.append(LeftOut(text[flourish.start() + 2 :], result.reason))
                text, result = shorter, again
        reason = "it holds an address" if ADDRESS.search(text) else result.reason
        if not reason and self._points_wrongly(text, result.support[0]):
            reason = "it points back to something that its source doesn't"
        if not reason:
            self.keep(Claim(text, "written", tuple(sentence.quote for sentence in result.support)))
        elif self._is_inference(text):
            self.keep(Claim(text, "inference", sites=0))
        else:
            self.left_out.append(LeftOut(text, reason))
            if _DECLINES.search(text):
                self.declined = True
            elif self._substitute:
                meant, made_up = self._source_of(text), self._made_up(reason)
                # A made-up name may only be an ornament on a sound answer. A made-up figure is the answer.
                if made_up and (not meant or (self._question.kind and any(term[0].isdigit() for term in made_up))):
                    self.invented = True
                elif meant:
                    self.keep(quoted(with_title(meant)))

    def _made_up(self, reason: str) -> list[str]:
        """The terms of the figure or name that failed which are nowhere in the evidence or the question."""
        wrong = self._language.terms(reason.removesuffix(MISSING)) if reason.endswith(MISSING) else []
        known = frozenset(self._language.terms(self._asked)).union(*(one.terms_in_context for one in self.passages))
        return [term for term in wrong if not has_term(term, known)]

    def _points_wrongly(self, text: str, source: Sentence) -> bool:
        """A sentence with an early "this" is read as being about the last one, so the page must join them too."""
        if not _POINTS_BACK.match(text):
            return False
        if not self.claims:  # only a direct answer has the question to point back to
            return not self._substitute
        last = {quote.text for quote in self.claims[-1].quotes}
        return last.isdisjoint(one.text for one in (source, *source.neighbours))

    def _source_of(self, text: str) -> Sentence | None:
        """The sentence that the model took its answer from: the one with most of what it added to the question."""
        asked = set(self._language.terms(self._asked))
        weights = {
            term: weight * (0.3 if term in asked else 1) for term, weight in self._language.weights(text).items()
        }
        shares = {
            sentence: sum(weights[term] for term in sentence.terms.intersection(weights)) * 0.85**place
            for place, passage in enumerate(self.passages)
            for sentence in passage.sentences
            if not sentence.is_heading and not sentence.terms.isdisjoint(weights.keys() - asked)
        }
        fitting = (one for one in shares if not self._question.kind or self._question.fits(one.reading))
        best = max(fitting, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= 0.2 * sum(weights.values()) else None

    def cites(self, sentence: Sentence) -> bool:
        return any(quote.text == sentence.text for claim in self.claims for quote in claim.quotes)

    def keep(self, claim: Claim) -> None:
        fresh = claim.kind == "inference" or not repeats(claim, self.claims, self._language)
        if fresh and (kept := self._on_claim(claim)):
            self.claims.append(kept)

    def _is_inference(self, text: str) -> bool:
        """A conclusion may follow checked sentences, if it stays near them and brings no figure or name of its own."""
        if not _CONCLUDES.match(text) or ADDRESS.search(text):
            return False
        basis = [sentence for sentence in self._candidates if self.cites(sentence)]
        terms = self._language.terms(_CONCLUDES.sub("", text, count=1))
        known = frozenset().union(*(sentence.terms for sentence in basis))
        near = sum(term in known for term in terms) >= 0.4 * len(terms)
        return bool(basis) and near and not find_fault(text, basis, self._language)


async def write(
    model: MeteredModel, prompt: Callable[[Sequence[Passage]], Request], purpose: str, draft: Draft
) -> bool:
    """Stream the model's reply into the draft. False if the model failed, which is reported here."""
    passages = draft.passages
    sentences: list[str] = []
    taken = 0

    def on_text(reply: str) -> None:
        nonlocal sentences, taken
        lines = (re.sub(r"^\s*\d{1,2}[.)] ", "", line) for line in reply.split("\n"))
        sentences = [sentence for line in lines for sentence in split_sentences(line)]
        while taken < len(sentences) - 1:  # the last may still be growing
            draft.take(sentences[taken])
            taken += 1

    while True:
        try:
            usage = await model.write(prompt(passages), purpose, on_text)
        except ModelError as error:
            if isinstance(error, ContextOverflow) and len(passages) > 1:
                passages = passages[: len(passages) // 2]
                continue
            emit(Notice(f"{error} Quoting the sources instead.", warning=True))
            return False
        for sentence in sentences[taken:]:
            if not usage.cut_short or re.search(r"\D[.。]$", sentence):
                draft.take(sentence)
        return True
