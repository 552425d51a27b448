"""Have the model write from evidence, and keep only what the evidence supports."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence

from ..errors import ContextOverflow, ModelError
from ..events import Notice, emit
from ..models.base import Request
from ..models.metered import MeteredModel
from ..results import Claim, LeftOut, Shape, cells_of, row_of
from ..retrieve.language import Language
from ..retrieve.passages import Sentence
from ..retrieve.rank import Passage
from ..verify import statements
from ..verify.check import Check
from ..verify.verifier import NO_ANSWER, Verifier
from .prompts import NOT_FOUND
from .reply import Piece, pieces
from .tools import Tools

DRAWN_FROM = 0.4  # the share of a sentence's words
OnClaim = Callable[[Claim], Awaitable[Claim | None]]


def quoted(sentence: Sentence) -> Claim:
    shape: Shape = "code" if sentence.is_code else "sentence"
    return Claim(sentence.reading, "quoted", (sentence.quote,), about=sentence.about, shape=shape)


def repeats(claim: Claim, told: Sequence[Claim], language: Language, share: float = 0.85) -> bool:
    """Whether most of its words are in one earlier claim, or it quotes what one already rests on."""
    if claim.kind == "quoted" and any(set(claim.quotes) <= set(other.quotes) for other in told):
        return True
    weights = language.weights(claim.text)
    known = (set(language.terms(other.text)) for other in told if other.kind != "framing")
    return any(sum(weights.get(term, 0) for term in terms) >= share * sum(weights.values()) > 0 for terms in known)


def _capitalised(text: str) -> str:
    """A name such as iPhone stays as it is."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


class Draft:
    """Takes a reply piece by piece, and keeps the claims that they become. `on_claim` may amend or refuse each."""

    def __init__(
        self,
        tools: Tools,
        passages: Sequence[Passage],
        language: Language,
        on_claim: OnClaim | None = None,
        *,
        question: str = "",
        yes_or_no: bool = False,
        most: int = 0,
        mend: Callable[[str], Awaitable[Claim | None]] | None = None,
        as_prose: bool = False,
        singly: bool = False,
    ) -> None:
        """With `yes_or_no`, an opening of one word is a conclusion that stands if the fact after it does.

        With `most`, a short answer is wanted, and the model is stopped after so many statements. `mend` gives
        what stands in the place of a sentence that failed. With `as_prose`, a list is taken as sentences.
        `singly` is the Verifier's.
        """
        self._mend, self._as_prose, self._singly, self._question = mend, as_prose, singly, question
        self._expects_yes_or_no, self._most, self._judged = yes_or_no, most, 0
        self.yes_or_no = ""  # the word that the reply opened with, if it did
        self.failed_opening = ""  # the first sentence, if it failed. It may be a conclusion from the rest.
        self.opening_check: Check | None = None  # of that sentence
        self.passages = passages
        self.claims: list[Claim] = []
        self.left_out: list[LeftOut] = []
        self.failed: list[tuple[str, Sequence[Sentence]]] = []  # sentences, each with the nearest that a source says
        self.abstained = False  # the model said that the evidence doesn't answer the question
        self._verifier: Verifier | None = None
        self._tools = tools
        self._language = language
        self._on_claim = on_claim
        self._lead_in = ""
        self._header: list[str] = []
        self._holes: list[Claim] = []  # quotes in place of failed items, not yet shown
        self._waiting: list[Claim] = []  # shown only once something that they introduce has passed

    async def verifier(self) -> Verifier | None:
        """None if there is no model, or no way to check it."""
        model = self._tools.model
        if model and not self._verifier and (checker := await self._tools.checker(self._language, self.passages)):
            shown = [one for passage in self.passages for one in passage.sentences]
            self._verifier = Verifier(checker, shown, model, singly=self._singly)
        return self._verifier

    async def write(self, request_for: Callable[[Sequence[Passage]], Request], purpose: str) -> bool:
        """False if there is no model, no way to check it, or it failed. The user has then been told why."""
        model, passages = self._tools.model, self.passages
        if not model or not (verifier := await self.verifier()):
            return False
        while True:
            try:
                await self._stream(model, request_for(passages), purpose, verifier)
                return True
            except ModelError as error:
                if not isinstance(error, ContextOverflow) or len(passages) < 2:
                    emit(Notice(f"{error} Quoting the sources instead.", warning=True))
                    return False
                passages = passages[: len(passages) // 2]

    async def _stream(self, model: MeteredModel, request: Request, purpose: str, verifier: Verifier) -> None:
        """Each piece is checked as soon as the next has begun, while the model writes on."""
        reply, grown, taken = "", asyncio.Event(), 0

        def on_text(text: str) -> None:
            nonlocal reply
            reply = text
            grown.set()

        writing = verifier.writing = asyncio.create_task(model.write(request, purpose, on_text))
        writing.add_done_callback(lambda _: grown.set())
        try:
            while not self._has_enough:
                await grown.wait()
                grown.clear()
                ended, found = writing.done(), pieces(reply, as_prose=self._as_prose)
                whole = ended and (not writing.result().cut_short or reply.rstrip().endswith((".", "。")))
                for piece in found[taken : None if whole else -1]:
                    await self._take(piece, verifier)
                    taken += 1
                if ended:
                    return
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)

    @property
    def _has_enough(self) -> bool:
        return self.abstained or 0 < self._most <= self._judged

    async def _take(self, piece: Piece, verifier: Verifier) -> None:
        self._header = self._header if piece.shape == "row" else []
        if self._has_enough:
            return
        self._judged += piece.shape == "sentence" and not piece.leads_in
        if NOT_FOUND in piece.text or piece.text.strip(".").upper() == NOT_FOUND:
            self.abstained = not self.claims
        elif piece.leads_in and self._most and self.claims:
            self._judged = self._most  # the short answer is given, and this would start on something else
        elif piece.leads_in:
            self._lead_in = piece.text
            framing = [Claim(piece.text, "framing")] * verifier.adds_nothing(piece.text)
            self._waiting = [claim for claim in self._waiting if claim.kind == "inference"] + framing
        elif piece.shape == "code":
            await self._take_code(piece.text, verifier)
        elif piece.shape == "row":
            await self._take_row(cells_of(piece.text), verifier)
        elif piece.shape == "sentence":
            self._lead_in = ""
            await self._take_sentence(piece.text, verifier)
        else:
            await self._take_item(piece, verifier)

    async def _take_sentence(self, text: str, verifier: Verifier) -> None:
        is_first = not (self.claims or self.failed)
        opening = re.fullmatch(r"(\w{1,5})[,.!:，。] ?(.*)", text)
        if is_first and opening and not self._waiting and (self._expects_yes_or_no or opening[1] in ("Yes", "No")):
            self._waiting.append(Claim(f"{opening[1]}.", "inference", sites=0))
            self.yes_or_no = opening[1]
            if not (text := _capitalised(opening[2])):
                return
        text, check = await verifier.sentence(text, follows=bool(self.claims), question=self._question)
        if check.reason == NO_ANSWER:  # a long answer may still go on to say what is true instead
            self.abstained = bool(self._most) and not self.claims
            self.drop_framing()
        elif check.reason:
            if is_first:
                self.failed_opening, self.opening_check = text, check
            self.left_out.append(LeftOut(text, check.reason))
            self.failed.append((text, check.support))
            self.drop_framing()
            if self._mend and (stand_in := await self._mend(text)):
                self.left_out = [one for one in self.left_out if one.text != stand_in.text]
                await self.keep(stand_in)
        else:
            await self.keep(Claim(text, "written", tuple(one.quote for one in check.support)))

    def drawn_from(self, text: str) -> Sentence | None:
        """The sentence of the evidence that has most of this one's words, if it has enough to stand in for it."""
        weights = self._language.weights(text)
        shown = (one for passage in self.passages for one in passage.sentences if not one.is_heading)
        shares = {one: sum(weights.get(term, 0) for term in one.terms) for one in shown}
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= DRAWN_FROM * sum(weights.values()) > 0 else None

    async def _take_item(self, piece: Piece, verifier: Verifier) -> None:
        """An item that fails gives way to its source's words, so that the list has no hole."""
        passed, nearest = {}, None
        for text, statement in statements.of_item(piece.text, self._lead_in, self._language).items():
            check = await verifier.check(statement)
            if check.reason:
                self.left_out.append(LeftOut(text, check.reason))
                nearest = nearest or (check.support[0] if check.verdict == "partial" else None)
            else:
                passed[text] = check.support
        quotes = tuple(dict.fromkeys(one.quote for support in passed.values() for one in support))
        if passed:
            await self._fill_holes()
            await self.keep(Claim(" ".join(passed), "written", quotes, shape=piece.shape))
        elif nearest and not self._most:
            self._holes.append(Claim(nearest.reading, "quoted", (nearest.quote,), shape=piece.shape))
            self.failed.append((piece.text, [nearest]))
        if self.claims:  # a list of nothing but stand-ins would be no answer
            await self._fill_holes()

    async def _fill_holes(self) -> None:
        holes, self._holes = self._holes, []
        for hole in holes:
            if all(hole.text != claim.text for claim in self.claims):
                await self._show(hole)

    async def _take_row(self, cells: list[str], verifier: Verifier) -> None:
        """Each cell is checked with its row's name and its column's. One that fails is left empty."""
        if not self._header:
            self._header = [cell * verifier.adds_nothing(cell) for cell in cells]
            self._waiting.append(Claim(row_of(self._header), "framing", shape="row"))
            return
        kept, support = cells[:1], list[Sentence]()
        for column, cell in zip(self._header[1:], cells[1:], strict=False):
            text = statements.of_cell(cell, cells[0], column, self._language)
            check = await verifier.check(text) if any(map(str.isalnum, cell)) else None
            kept.append(cell if check and not check.reason else "")
            support += check.support if check and not check.reason else ()
            self.left_out += [LeftOut(text, check.reason)] if check and check.reason else []
        if support:
            await self.keep(
                Claim(row_of(kept), "written", tuple(dict.fromkeys(one.quote for one in support)), shape="row")
            )

    async def _take_code(self, code: str, verifier: Verifier) -> None:
        """Code is never the model's: it is the source's own block that the model's is most like."""
        if source := verifier.code_like(code):
            await self.keep(quoted(source))
        else:
            self.left_out.append(LeftOut(code, "no source has this code"))

    def drop_framing(self) -> None:
        """Forget a yes or no, or a lead-in, that is still waiting for what it introduces."""
        self._waiting = []

    async def keep(self, claim: Claim) -> None:
        if not repeats(claim, self.claims, self._language, 1 if claim.shape != "sentence" else 0.85):
            await self._show(claim)

    async def _show(self, claim: Claim) -> None:
        held, self._waiting = self._waiting, []
        for one in [*held, claim]:
            if kept := (await self._on_claim(one) if self._on_claim else one):
                self.claims.append(kept)
