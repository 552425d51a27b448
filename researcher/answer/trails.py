"""Rank the ways from a question to its answer: straight there, or through the names that the pages bring up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.question import Question
from ..retrieve.rank import Passage, contenders, pack, rank, reorder, shortlist
from ..retrieve.rerank import Reranker
from .answerable import plainly_answers, why_unanswered
from .hops import Hop

LIKELY = 3.0  # the relevance of a passage that reads as an answer


@dataclass(frozen=True, eq=False)
class Trail:
    hop: Hop  # the user's own question has one with no name
    passages: Sequence[Passage]  # for what is left to ask, best first
    lack: str  # "" if they could hold the answer

    @property
    def settled(self) -> bool:
        """Whether there is no call to look further."""
        question = self.hop.question
        return not self.lack and (not question.is_indirect or plainly_answers(question, self.passages[0]))

    @property
    def score(self) -> float:
        if not self.passages:
            return -9.0
        best, hop = self.passages[0], self.hop
        covered = hop.question.share(hop.question.subject, best.terms_in_context)
        found = 0.5 * covered + 0.05 * (best.relevance or 0) - 0.3 * bool(self.lack)
        if not hop.name:
            return found + (2 if self.settled else 0.3)
        titled = set(hop.question.language.terms(hop.name)) <= best.sentences[0].context
        return found + hop.score + 0.2 * titled


def follow(hop: Hop, index: Index, embedder: Embedder | None, reranker: Reranker | None) -> Trail:
    question = hop.question
    if not hop.name:
        passages = rank(question, index, embedder, reranker)
        return Trail(hop, passages, why_unanswered(question, passages, index))
    name = set(question.language.terms(hop.name))
    behind = {bridge.block for bridge in hop.bridges}

    def is_about(passage: Passage) -> bool:
        there = name & passage.terms_in_context
        return passage.block not in behind and len(there) > len(name) / 2

    found = shortlist(question, index.search(question.text, question.language, 16), 16)
    # Every passage on the name's own page is about it, so what counts is the rest of the question.
    plain = question.subject.keys() - name
    scored = [replace(one, score=one.score + 0.3 * question.share(plain, one.terms)) for one in found if is_about(one)]
    passages = reorder(question, sorted(scored, key=lambda one: -one.score)[:6], embedder, reranker, 3)
    # A rewritten question keeps stray words, so a passage isn't held to having them if it reads as an answer.
    likely = any((one.relevance or 0) >= LIKELY and (not question.kind or question.fits(one.text)) for one in passages)
    return Trail(hop, passages, "" if likely else why_unanswered(question, passages[:3], index))


def narrowed(question: Question, trails: Sequence[Trail], budget: float) -> tuple[Question, list[Passage]]:
    """What to put to a model. If one trail is far ahead, its last step is a much easier question than the whole."""
    near = [trail for trail in trails if trail.score >= trails[0].score - budget / 1000]
    if len(near) == 1:
        return near[0].hop.question, contenders(pack(near[0].passages, budget), budget)
    return question, pack(merged([replace(one, passages=contenders(one.passages, budget)) for one in near]), budget)


def merged(trails: Sequence[Trail]) -> list[Passage]:
    """Every trail's evidence in one order, with no sentence twice. `trails` are best first."""
    placed = [
        (place + 1.5 * depth, passage)
        for place, trail in enumerate(trails)
        for depth, one in enumerate(trail.passages)
        for passage in [*(Passage((bridge,)) for bridge in trail.hop.bridges if not depth), one]
    ]
    said: set[str] = set()
    passages = []
    for _, passage in sorted(placed, key=lambda pair: pair[0]):
        if fresh := tuple(sentence for sentence in passage.sentences if sentence.text not in said):
            passages.append(replace(passage, sentences=fresh))
            said.update(sentence.text for sentence in fresh)
    return passages
