"""Find the passages that best answer a question, and pack them to a budget."""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

from ..results import Quote
from ..util.text import ADDRESS
from .embed import Embedder
from .index import Index
from .language import Language
from .passages import Block, Sentence, sentences
from .question import Question
from .rerank import Reranker

log = logging.getLogger(__name__)

BLOCKS = 50
PASSAGE = 260  # characters
SHORTLIST = 16
RERANKED = 6
BYTES_PER_TOKEN = 4.3
_POINTS_AWAY = re.compile(r"\?$|^(Read|See|Click|Learn|Find out|Discover|Check out|Visit|Let.s|Join us)\b")
_REASON = re.compile(r"\b(because|due to|owing to|reason|caus|result|driv|leads? to|led to|thanks to|so that|in order)")


@dataclass(frozen=True)
class Passage:
    """Neighbouring sentences of one block."""

    sentences: tuple[Sentence, ...]
    score: float = 0.0
    similarity: float | None = None
    relevance: float | None = None

    @property
    def block(self) -> Block:
        return self.sentences[0].block

    @property
    def text(self) -> str:
        parts = (
            sentence.reading + ":" * (sentence.is_heading and sentence.text[-1].isalnum())
            for sentence in self.sentences
            if not (sentence.is_heading and sentence.text in sentence.block.title and len(self.sentences) > 1)
        )
        about = self.sentences[0].about
        return f"{about}: " * bool(about) + " ".join(parts).removesuffix(":")

    @property
    def titled(self) -> str:
        return f"{self.block.title[:60]}: {self.text}"

    @property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self.sentences))

    @property
    def terms_in_context(self) -> frozenset[str]:
        return self.terms | self.sentences[0].context

    @property
    def merit(self) -> float:
        """One that the cross-encoder didn't get to counts as a poor answer."""
        return self.score + 0.08 * (-6 if self.relevance is None else self.relevance)

    @property
    def quote(self) -> Quote:
        return Quote(self.block.url, self.text, self.block.page)


def tokens(text: str) -> float:
    """An estimate. Counting bytes charges more for the scripts that models spend more tokens on."""
    return len(text.encode()) / BYTES_PER_TOKEN


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    """The share of the smaller set that the other holds too."""
    return len(one & other) / max(1, min(len(one), len(other)))


def rank(
    question: Question, index: Index, embedder: Embedder | None, reranker: Reranker | None = None, size: int = SHORTLIST
) -> list[Passage]:
    passages = shortlist(question, index.search(question.text, question.language, max(BLOCKS, size)), size)
    return reorder(question, passages, embedder, reranker)


def reorder(
    question: Question,
    passages: list[Passage],
    embedder: Embedder | None,
    reranker: Reranker | None,
    most: int = RERANKED,
) -> list[Passage]:
    """Order by words and meaning together, then read the best few against the question.

    Both models know only English, so other languages keep the order of the words.
    """
    if question.language.code != "en":
        return passages
    if embedder:
        similarities = embedder.similarity(question.text, [passage.titled for passage in passages])
        passages = [
            replace(passage, score=passage.score + similarity, similarity=similarity)
            for passage, similarity in zip(passages, similarities, strict=True)
        ]
        passages.sort(key=lambda passage: -passage.score)
    if reranker:
        read = [replace(one, relevance=reranker.relevance(question.text, one.titled)) for one in passages[:most]]
        passages[:most] = sorted(read, key=lambda passage: -passage.merit)
    for passage in passages[:most]:
        log.debug("relevance %s, score %.2f: %s", passage.relevance, passage.score, passage.titled)
    return passages


def shortlist(question: Question, found: Iterable[Block], size: int) -> list[Passage]:
    """The best windows of sentences that don't overlap or repeat one another. Scores run from 0 to about 1."""
    cut = [block for block in (sentences(block, question.language) for block in found) if block]
    weights = _weights(question, cut)
    windows = sorted(
        (window for block in cut for window in _windows(block, question, weights)), key=lambda pair: -pair[1].score
    )
    chosen: list[Passage] = []
    taken: set[Sentence] = set()
    seen: list[frozenset[str]] = []
    for centre, window in windows:
        if len(chosen) == size:
            break
        fresh = tuple(sentence for sentence in window.sentences if sentence not in taken)
        if centre in fresh:
            taken.update(fresh)
            top = sentences(centre.block, question.language)[0]
            titled = top.is_heading and top not in fresh and len(top.text) < 50 and top.text not in top.block.title
            window = Passage((top, *fresh) if titled else fresh, window.score)
            terms = window.terms
            if all(len(terms & other) < 0.85 * len(terms) for other in seen):
                chosen.append(window)
                seen.append(terms)
    return chosen


def _weights(question: Question, cut: Sequence[Sequence[Sentence]]) -> dict[str, float]:
    """A question's word counts for more if it is rare, both in the language and in these pages. They sum to 1."""
    asked = question.weights
    total = sum(map(len, cut))
    counts = Counter(term for block in cut for sentence in block for term in sentence.terms.intersection(asked))
    weights = {term: math.sqrt(asked[term]) * math.log(1 + (total + 1) / (counts[term] + 2)) for term in asked}
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def _windows(
    block: Sequence[Sentence], question: Question, weights: dict[str, float]
) -> Iterable[tuple[Sentence, Passage]]:
    """Around each sentence that has a word of the question, grow a window towards the other words."""
    hits = [sentence.terms.intersection(weights) for sentence in block]
    context = block[0].context.intersection(weights)
    anywhere = frozenset().union(*hits)
    for centre, own in enumerate(hits):
        if not own and not (centre == 0 and context):
            continue
        start, end, size, covered = centre, centre + 1, len(block[centre].reading), set(own)
        while True:
            options = [i for i in (end, start - 1) if 0 <= i < len(block) and size + len(block[i].reading) < PASSAGE]
            if not options:
                break
            best = max(options, key=lambda i: sum(weights[term] for term in hits[i] - covered))
            start, end, size = min(start, best), max(end, best + 1), size + len(block[best].reading) + 1
            covered |= hits[best]
        score = sum(
            weight * (1.0 if term in own else 0.8 if term in covered | context else 0.3 if term in anywhere else 0)
            for term, weight in weights.items()
        )
        window = tuple(block[start:end])
        if question.kind and not question.fits(text := " ".join(sentence.reading for sentence in window)):
            score *= 0.3 if question.misleads(text) else 0.8
        if question.wants_reason and not any(_REASON.search(sentence.text) for sentence in window):
            score *= 0.8
        yield block[centre], Passage(window, score)


def pack(passages: Iterable[Passage], budget: float) -> list[Passage]:
    """The best passages that fit in `budget` tokens. The first always does."""
    packed: list[Passage] = []
    for passage in passages:
        cost = tokens(passage.text)
        if cost <= budget or not packed:
            packed.append(passage)
            budget -= cost
    return packed


def contenders(ranked: Sequence[Passage], budget: float) -> list[Passage]:
    """The passages near enough to the best to be worth a model's reading. A larger budget reaches further."""
    if not ranked or ranked[0].relevance is None:  # words alone are too rough a guide
        return list(ranked)
    return [passage for passage in ranked if passage.merit >= ranked[0].merit - budget / 600]


def best_sentence(question: Question, candidates: Iterable[Sentence]) -> Sentence:
    def score(sentence: Sentence) -> float:
        own = sum(weight for term, weight in question.weights.items() if term in sentence.terms - sentence.context)
        titled = sum(weight for term, weight in question.weights.items() if term in sentence.terms & sentence.context)
        fits = not question.kind or question.fits(sentence.reading)
        fits &= not question.wants_reason or _REASON.search(sentence.text) is not None
        return (own + 0.5 * titled + 0.1) * (1 if fits else 0.4) * (0.3 if _says_little(sentence) else 1)

    return max(candidates, key=score)


def best_sentences(question: Question, passages: Sequence[Passage], reranker: Reranker | None) -> list[Sentence]:
    """The sentences likeliest to hold the answer, best first."""
    by_words = [best_sentence(question, passage.sentences) for passage in passages[:3]]
    found = [one for passage in passages[:2] for one in passage.sentences if not _says_little(one)][:7]
    if not reranker or question.language.code != "en" or not found:
        return by_words
    plain = question.subject.keys() - question.named

    def score(sentence: Sentence) -> float:
        relevance = reranker.relevance(question.text, Passage((sentence,)).titled)
        fits = not question.kind or question.fits(sentence.reading)
        signs = question.share(plain, sentence.terms) + fits + (sentence in passages[0].sentences)
        return relevance + 3 * signs + 2 * (sentence in by_words)

    return sorted(found, key=score, reverse=True)


def _says_little(sentence: Sentence) -> bool:
    return sentence.is_heading or bool(_POINTS_AWAY.search(sentence.text) or ADDRESS.search(sentence.text))


def by_meaning(embedder: Embedder | None, language: Language) -> TypeGuard[Embedder]:
    """Whether texts can be compared by meaning. The embedding model knows only English."""
    return embedder is not None and language.code == "en"


def likeness(query: str, texts: Sequence[str], language: Language, embedder: Embedder | None) -> list[float]:
    """How near each text is to the query, from 0 to 1: by meaning if that can be had, or else by shared words."""
    if by_meaning(embedder, language):
        return embedder.similarity(query, texts)
    weights = language.weights(query)
    whole = sum(weights.values()) or 1
    return [math.sqrt(sum(weights.get(term, 0) for term in set(language.terms(text))) / whole) * 0.8 for text in texts]
