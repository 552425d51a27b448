"""Find the passages that best answer a question, and pack them to a budget."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

from ..results import Quote
from ..util.text import shorten
from .embed import Embedder
from .index import Index
from .language import Language
from .passages import Block, Sentence, sentences
from .question import Question
from .rerank import Reranker

log = logging.getLogger(__name__)

BLOCKS = 50
PASSAGE = 260  # characters
SHORTLIST = 24  # passages that the ranking model reads. Each costs about 10 ms, and finds a few more answers.
BYTES_PER_TOKEN = 4.3
WORDS = 1.5  # what having all the question's words adds to relevance. More helps with rare names, less with rewordings.


@dataclass(frozen=True)
class Passage:
    """Neighbouring sentences of one block."""

    sentences: tuple[Sentence, ...]
    score: float = 0.0
    relevance: float | None = None

    @property
    def block(self) -> Block:
        return self.sentences[0].block

    @property
    def text(self) -> str:
        about = self.sentences[0].about
        said = [one for one in self.sentences if not (one.is_heading and one.text in one.block.title)] or self.sentences
        return f"{about}: " * bool(about) + "".join(map(_in_place, said)).strip().removesuffix(":")

    @property
    def headed(self) -> str:
        """Under its nearest heading, unless that only repeats the title."""
        heading = self.block.heading.rpartition(" > ")[2]
        told = self.sentences[0].is_heading or heading in self.block.title
        return self.text if told else f"{shorten(heading, 80).rstrip(':')}: {self.text}"

    @property
    def titled(self) -> str:
        return f"{self.block.title[:80]}: {self.headed}"

    @property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self.sentences))

    @property
    def merit(self) -> float:
        """On the ranking model's scale."""
        return (self.relevance or 0) + WORDS * self.score * (1 if self.relevance is not None else 8)

    @property
    def quote(self) -> Quote:
        return Quote(self.block.url, self.text, self.block.page)


def _in_place(sentence: Sentence) -> str:
    """With what parts it from the sentence before."""
    if sentence.is_code:
        return f"\n```\n{sentence.text}\n```\n"
    if sentence.is_heading:
        return f" {sentence.reading}{':' * sentence.text[-1].isalnum()}"
    starts_line = sentence.opens_line and (sentence.is_item or sentence.text[0] == "|")
    return ("\n- " if starts_line else " ") + sentence.reading


def tokens(text: str) -> float:
    """An estimate. Counting bytes charges more for the scripts that models spend more tokens on."""
    return len(text.encode()) / BYTES_PER_TOKEN


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    """The share of the smaller set that the other holds too."""
    return len(one & other) / max(1, min(len(one), len(other)))


def rank(
    question: Question,
    index: Index,
    embedder: Embedder | None,
    reranker: Reranker | None,
    size: int = SHORTLIST,
    wordings: Sequence[Question] = (),
) -> list[Passage]:
    """The passages that best answer the question, found by its words and by those of its other wordings."""
    found: list[Passage] = []
    for wording in (question, *wordings):
        wanted = size if wording is question else size // 2
        more = 2 if by_meaning(embedder, wording.language) else 1
        passages = shortlist(wording, index.search(wording.text, wording.language, max(BLOCKS, size)), more * wanted)
        passages = [one for one in passages if all(one.sentences != other.sentences for other in found)]
        near = likeness(wording.text, [one.titled for one in passages], wording.language, embedder)
        found += [one for _, one in sorted(zip(near, passages, strict=True), key=lambda p: -p[0] - p[1].score)][:wanted]
    if reranker:
        found = [replace(one, relevance=reranker.relevance(question.text, one.titled)) for one in found]
    found.sort(key=lambda passage: -passage.merit)
    for passage in found[:8]:
        log.debug("relevance %.1f, words %.2f: %s", passage.relevance or 0, passage.score, passage.titled)
    return found


def shortlist(question: Question, found: Iterable[Block], size: int) -> list[Passage]:
    """The best windows of sentences that don't overlap or repeat one another. Scores run from 0 to about 1."""
    cut = [block for block in (sentences(block, question.language) for block in found) if block]
    weights = _weights(question, cut)
    windows = sorted((window for block in cut for window in _windows(block, weights)), key=lambda pair: -pair[1].score)
    chosen: list[Passage] = []
    taken: set[Sentence] = set()
    seen: list[frozenset[str]] = []
    for centre, window in windows:
        if len(chosen) == size:
            break
        fresh = tuple(sentence for sentence in window.sentences if sentence not in taken)
        if centre in fresh:
            taken.update(fresh)
            window = Passage(fresh, window.score)
            terms = window.terms
            if all(len(terms & other) < 0.85 * len(terms) or (terms - other) & weights.keys() for other in seen):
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


def _windows(block: Sequence[Sentence], weights: dict[str, float]) -> Iterable[tuple[Sentence, Passage]]:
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
        yield block[centre], Passage(tuple(block[start:end]), score)


def pack(passages: Iterable[Passage], budget: float) -> list[Passage]:
    """The best passages that fit in `budget` tokens, with no sentence twice. The first always fits."""
    packed: list[Passage] = []
    said: set[str] = set()
    for passage in passages:
        fresh = replace(passage, sentences=tuple(one for one in passage.sentences if one.reading not in said))
        if fresh.sentences and ((cost := tokens(fresh.headed)) <= budget or not packed):
            packed.append(fresh)
            said.update(one.reading for one in fresh.sentences)
            budget -= cost
    return packed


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
