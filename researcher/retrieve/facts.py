"""Choose the sentences that a report is written from: those that tell the most, with nothing twice.

A term is worth more the more the pages on the subject dwell on it, and the rarer it is in everyday text. That finds a
shortlist, and the small models then judge how well each sentence suits the question and the area.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .embed import Embedder, Vectors
from .index import Index
from .names import name_spans, names
from .nearness import near_pages
from .passages import Sentence
from .question import Question
from .rank import Passage, by_meaning, likeness
from .rerank import Reranker
from .standalone import length_in_words, names_in, quality, with_subject

SHORTLIST = 36  # sentences of each of two kinds that are embedded, at about 4 ms each
RERANKED = 24
# A fact is chosen for an area by how well it suits that, from 0 to 1, plus these times its other merits.
ON_QUESTION = 0.35  # its likeness to the whole question. More keeps to the subject, but makes the areas alike.
TELLING = 0.2  # the log of what it adds for each word. More favours figures and names over explanations.
RELEVANT = 0.025  # the ranking model's score. More favours direct answers over background.
ELSEWHERE = 0.6  # how much better it suits an area that is still to be written, and can wait for that
REACH = 11.0  # how far below the best a fact's relevance may be
NARROW = -1.0  # the least relevance for a narrow area. Lower writes more sections from pages that only touch on them.
SUITS = 0.15  # the least that a fact must suit its area
STRAYS = 0.55  # the least likeness to the question and the query, as a share of the nearest fact's
IN_PASSING = 0.45  # the likeness to the question or area that a fact needs if its page is on another subject
IN_OPENING = 1.6  # favours the start of a page, where it sums itself up
COMMON = 1.3  # the weight of a word that tells next to nothing
RARE_NAME = 3.6


@dataclass(frozen=True, eq=False)
class Fact:
    sentence: Sentence
    appeal: float  # how well it reads alone, and how near its page is to the subject
    length: int  # words
    place: int  # its order among all the pages' sentences
    on_subject: bool  # its page is

    @property
    def terms(self) -> frozenset[str]:
        return self.sentence.terms


class Facts:
    """Those of the stored pages that are nearest to a question, and to one area's query if that is given."""

    def __init__(
        self, question: Question, query: str, index: Index, embedder: Embedder | None, *, web_only: bool = False
    ) -> None:
        self._question, self._language, self._embedder = question, question.language, embedder
        self._query = query or question.text
        asked = [question, *[Question(query, self._language)] * bool(query)]
        self.pages = near_pages(asked, index, embedder, web_only=web_only)
        self._facts: list[Fact] = []
        self._named: set[str] = set()  # the terms of the pages' names
        dwelt: dict[str, float] = {}
        seen: set[frozenset[str]] = set()
        subject = frozenset(term for one in asked for term in one.weights)
        for page in self.pages:
            counts: Counter[str] = Counter()
            named = names_in(page.sentences)
            self._named.update(self._language.terms(" ".join(named)) if self._language.code != "de" else ())
            for one in page.sentences:
                if one.terms not in seen:  # a copy adds no weight
                    seen.add(one.terms)
                    counts.update(one.terms)
                    if appeal := quality(one) * page.nearness**2 * (IN_OPENING if one.text in page.opening else 1):
                        size, place = length_in_words(one.reading), len(self._facts)
                        self._facts.append(
                            Fact(with_subject(one, named, subject), appeal, size, place, page.on_subject)
                        )
            for term, count in counts.items():
                dwelt[term] = dwelt.get(term, 0) + page.nearness**3 * (count**0.6 if count > 1 else 0.3)
        self._worth = {term: total * max(0.1, self._language.weight(term) - COMMON) for term, total in dwelt.items()}

    def has_sources(self, heading: str) -> bool:
        """Whether the pages have every rare name and every figure in this heading."""
        language = self._language
        named = [term for name in names(heading, language) for term in name if language.weight(term) > RARE_NAME]
        figures = [term for term in language.terms(heading) if term[0].isdigit()]
        return all(term in self._worth or term in self._question.weights for term in named + figures)

    def choose(
        self,
        area: str,
        most: int,
        said: Iterable[str] = (),
        rivals: Sequence[str] = (),
        reranker: Reranker | None = None,
        *,
        narrow: bool = False,
        things: Sequence[str] = (),
        unfit: Callable[[Sentence], bool] | None = None,
    ) -> list[Sentence]:
        """The best facts for an area, best first. `said` has been told already; `rivals` are the areas yet to come.

        A `narrow` area is one case or detail, so only what speaks directly to its query will do. `unfit` is a
        slow test, which is made only of those about to be chosen. `things` are those that the report compares.
        """
        told = [frozenset(self._language.terms(text)) for text in said]
        counts = Counter(term for terms in [*told, *[self._question.weights] * 3] for term in terms)
        named = self._names_in(area, things)  # a fact with none of these is about something else
        fresh = [fact for fact in self._facts if not named or named & (fact.terms | fact.sentence.context)]
        fresh = [fact for fact in fresh if not _repeats(fact, told)]
        size = SHORTLIST + 2 * most
        telling = heapq.nlargest(size, fresh, key=lambda fact: self._gain(fact, counts))
        merits = self._merits(area, rivals, list(dict.fromkeys([*telling, *self._matching(area, fresh, size)])))

        def score(fact: Fact) -> float:
            return merits[fact] + TELLING * math.log(self._gain(fact, counts) + 1e-3)

        best = sorted(merits, key=score, reverse=True)[: RERANKED + most]
        if reranker and self._language.code == "en":
            relevance = {one: reranker.relevance(self._query, Passage((one.sentence,)).titled) for one in best}
            least = max(max(relevance.values(), default=0) - REACH, NARROW if narrow else -math.inf)
            best = [fact for fact in best if relevance[fact] >= least]
            merits |= {fact: merits[fact] + RELEVANT * (1 + narrow) * relevance[fact] for fact in best}
        chosen: list[Sentence] = []
        while best and len(chosen) < most:
            best.remove(fact := max(best, key=score))
            if not _repeats(fact, told) and not (unfit and unfit(fact.sentence)):
                chosen.append(fact.sentence)
                told.append(fact.terms)
                counts.update(fact.terms)
        return chosen

    def in_order(self, chosen: Iterable[Sentence]) -> list[Sentence]:
        """As the pages have them, the nearest page first."""
        places = {fact.sentence: fact.place for fact in self._facts}
        return sorted(chosen, key=places.__getitem__)

    def names(self, said: Iterable[str]) -> list[str]:
        """The names that the pages dwell on and that `said` lacks, the most telling first."""
        language = self._language
        known = {term for text in [*said, self._question.text] for term in language.terms(text)}
        best = heapq.nlargest(400, self._facts, key=lambda fact: fact.appeal)
        counts = Counter(span for fact in best for span in name_spans(fact.sentence.text, language))
        new = {span: [term for term in language.terms(span) if term not in known] for span in counts}
        scores = {span: counts[span] * max(map(language.weight, terms)) ** 2 for span, terms in new.items() if terms}
        return sorted((span for span in scores if counts[span] > 1), key=lambda span: -scores[span])

    def _names_in(self, area: str, things: Sequence[str]) -> set[str]:
        """The pages' names and the things compared; and its words with capitals, unless they all have one."""
        language = self._language
        in_sentence_case = any(word.islower() and language.terms(word) for word in area.split())
        own = [
            term for name in names(f"The {area[:1].lower()}{area[1:]}", language) for term in name
        ] * in_sentence_case
        compared = Counter(term for thing in things for term in set(language.terms(thing)))
        known = self._named | {term for term, number in compared.items() if number == 1}
        return {*own, *known.intersection(language.terms(area))}

    def _gain(self, fact: Fact, said: Counter[str]) -> float:
        new: float = sum(self._worth[term] * 0.3 ** min(3, said.get(term, 0)) for term in fact.terms)
        return fact.appeal * new / (fact.length + 6)

    def _matching(self, area: str, facts: Iterable[Fact], most: int) -> list[Fact]:
        """By the words of the area and its query, above all those that aren't everywhere in these pages."""
        asked = self._language.weights(f"{area} {self._query}")
        weights = {term: weight / math.sqrt(1 + self._worth.get(term, 0)) for term, weight in asked.items()}

        def match(fact: Fact) -> float:
            context = fact.sentence.context
            hits = sum(
                worth * (1 if term in fact.terms else 0.5 * (term in context)) for term, worth in weights.items()
            )
            return hits and hits * math.sqrt(self._gain(fact, Counter()))

        return heapq.nlargest(most, facts, key=match)

    def _merits(self, area: str, rivals: Sequence[str], facts: Sequence[Fact]) -> dict[Fact, float]:
        """How well each suits the area and the question. Those that suit too little are left out."""
        if not facts:
            return {}
        texts = [_in_context(fact) for fact in facts]
        whole, own = (
            likeness(one, texts, self._language, self._embedder) for one in (self._question.text, self._query)
        )
        suits = self._suits([area, *rivals], texts)
        least = IN_PASSING if by_meaning(self._embedder, self._language) else 0
        nearest = max(map(sum, zip(whole, own, strict=True)))
        return {
            fact: (fit[0] + to_query) / 2 + ON_QUESTION * to_whole - ELSEWHERE * (fit.max() - fit[0])
            for fact, fit, to_whole, to_query in zip(facts, suits.T, whole, own, strict=True)
            if (fit[0] + to_query) / 2 >= SUITS
            and (fact.on_subject or max(to_whole, to_query) >= least)
            and (not least or to_whole + to_query >= STRAYS * nearest)
        }

    def _suits(self, areas: Sequence[str], texts: Sequence[str]) -> Vectors:
        """How well each text (column) suits each area (row), leaving aside the subject that they all share."""
        if not by_meaning(self._embedder, self._language):
            return np.array([likeness(area, texts, self._language, None) for area in areas], dtype=np.float32)
        common, vectors = self._embedder.vectors([self._question.text])[0], self._embedder.vectors([*areas, *texts])
        rest = vectors - 0.7 * np.outer(vectors @ common, common)
        rest /= np.linalg.norm(rest, axis=1, keepdims=True)
        suits: Vectors = rest[: len(areas)] @ rest[len(areas) :].T
        return suits


def _in_context(fact: Fact) -> str:
    heading = fact.sentence.block.heading.rpartition(" > ")[2][:60]
    return f"{heading}: " * bool(heading) + fact.sentence.reading


def _repeats(fact: Fact, told: Iterable[frozenset[str]]) -> bool:
    return any(len(fact.terms & other) >= 0.65 * min(len(fact.terms), len(other) + 2) for other in told)
