"""Pick the sentences that tell the most about a subject, saying nothing twice.

Each term is worth more the more the pages on the subject dwell on it, and the rarer it is in everyday text. Sentences
are picked one by one for the worth of their terms not yet said, per word.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from .embed import Embedder, Vectors
from .index import Index
from .language import words
from .names import names
from .nearness import PARTLY, near_pages, subject_of
from .passages import Sentence
from .question import Question
from .rank import by_meaning, likeness, overlap
from .rerank import Reranker
from .standalone import length_in_words, names_in, quality, with_subject

SHORTLIST = 4  # words of the report for each fact that is embedded
MOST_IN_AN_AREA = 9
FITS = 0.2  # the least fit between a fact and the heading that it stands under
FITS_WELL = 0.28  # the same for a fact that wasn't picked for that heading
NEAR = 0.42  # the likeness to the question that a fact needs when no page is on its subject
# A fact is chosen for an area by its fit to the heading, from 0 to 1, plus these times its other merits.
ON_QUESTION = 0.4  # its likeness to the whole question. More keeps to the subject, but makes the areas alike.
TELLING = 0.12  # the log of what it adds for each word. More favours figures and names over explanations.
RELEVANT = 0.04  # the ranking model's score. More favours direct answers over background.
OTHER = "Other key facts"  # the heading for those that suit no area

_YEAR = re.compile(r"\b(1[0-9]|20)\d\d\b")


@dataclass(frozen=True, eq=False)
class Fact:
    sentence: Sentence
    appeal: float  # how well it reads alone, and how near its page is to the question
    length: int  # words
    place: int  # its order among all the pages' sentences
    central: bool

    @property
    def terms(self) -> frozenset[str]:
        return self.sentence.terms


class Digest:
    def __init__(
        self,
        question: Question,
        areas: Sequence[str],
        index: Index,
        embedder: Embedder | None,
        *,
        web_only: bool = False,
    ) -> None:
        self.question = question
        self.facts: list[Fact] = []
        self._embedder = embedder
        self._language = question.language
        dwelt: dict[str, float] = {}
        seen: set[frozenset[str]] = set()
        pages = near_pages(question, areas, index, embedder, web_only=web_only)
        self._subject = subject_of(question, pages[0].sentences) if pages else ""
        self.has_central_page = any(page.central and page.nearness > PARTLY for page in pages)
        for page in pages:
            counts: Counter[str] = Counter()
            named = names_in(page.sentences)
            for sentence in page.sentences:
                if sentence.terms not in seen:  # a copy adds no weight
                    seen.add(sentence.terms)
                    counts.update(sentence.terms)
                    if appeal := quality(sentence) * page.nearness**1.5 * (1.4 if sentence.text in page.opening else 1):
                        self.facts.append(
                            Fact(
                                with_subject(sentence, named) if sentence.block.heading else sentence,
                                appeal,
                                length_in_words(sentence.reading),
                                len(self.facts),
                                page.central,
                            )
                        )
            for term, count in counts.items():
                dwelt[term] = dwelt.get(term, 0) + page.nearness**2 * (count**0.6 if count > 1 else 0.3)
        self._drop_strangers()
        self.worth: dict[str, float] = {
            term: total * self._language.weight(term) ** 1.3 for term, total in dwelt.items()
        }

    def _drop_strangers(self) -> None:
        """A film named after the subject has the question's words, but few others of the pages on the subject."""
        if known := frozenset().union(*(fact.terms for fact in self.facts if fact.central)):
            least = min(0.5, len(known) / 1000)  # a few short pages have too few words to judge by
            self.facts = [fact for fact in self.facts if len(fact.terms & known) >= least * len(fact.terms)]

    def _gain(self, fact: Fact, said: Counter[str]) -> float:
        new: float = sum(self.worth[term] * 0.3 ** said.get(term, 0) for term in fact.terms)
        return fact.appeal * new / (fact.length + 4)

    def _greedy(self, facts: Iterable[Fact], said: Counter[str], boost: Callable[[Fact], float]) -> Iterator[Fact]:
        """Best first, given what has been said. The caller adds to `said`; a score may only fall as it does."""
        heap = [(-self._gain(fact, said) * boost(fact), fact.place, fact) for fact in facts]
        heapq.heapify(heap)
        while heap:
            fact = heapq.heappop(heap)[2]
            entry = (-self._gain(fact, said) * boost(fact), fact.place, fact)
            if heap and entry > heap[0]:
                heapq.heappush(heap, entry)
            else:
                yield fact

    def has_sources(self, heading: str) -> bool:
        """Whether the stored pages have every rare name and every figure in this heading."""
        named = [term for name in names(heading, self._language) for term in name if self._language.weight(term) > 3.6]
        figures = [term for term in self._language.terms(heading) if term[0].isdigit()]
        return all(term in self.worth or term in self.question.weights for term in named + figures)

    def highlights(self, most: int) -> list[Sentence]:
        """The sentences that say the most about the question, mostly by words alone."""
        said: Counter[str] = Counter()
        asked = self.question.weights
        picked: list[Fact] = []
        facts = self.facts
        if not self.has_central_page:
            facts = list(self._to_question(self._matching(self.question.text, facts, 8 * most)))
        for fact in self._greedy(facts, said, lambda fact: 1 + sum(asked.get(term, 0) for term in fact.terms)):
            if all(overlap(fact.terms, other.terms) < 0.6 for other in picked):
                picked.append(fact)
                said.update(fact.terms)
            if len(picked) == most:
                break
        return [fact.sentence for fact in picked]

    def answers(self, asked: str, said: Iterable[str], reranker: Reranker | None, most: int) -> list[Sentence]:
        """The sentences that speak most directly to one area, or to one part of the question."""
        told = [frozenset(self._language.terms(text)) for text in said]
        fresh = [fact for fact in self.facts if not _repeats(fact, told)]
        telling = islice(self._greedy(fresh, Counter(), lambda _: 1), 24)
        short = list(dict.fromkeys([*self._matching(asked, fresh, 16 + most), *telling]))
        to_whole = self._to_question(short)
        if not (short := list(to_whole)):
            return []
        fits = self._fits([asked], short, in_context=False)[0]
        echo = Counter(dict.fromkeys([*self.question.weights, *self._language.terms(asked)], 3))  # says nothing new
        scores = {
            fact: fit + ON_QUESTION * to_whole[fact] + TELLING * math.log(fact.appeal * self._gain(fact, echo) + 1e-3)
            for fact, fit in zip(short, fits, strict=True)
            if fit >= FITS
        }
        best = sorted(scores, key=lambda fact: -scores[fact])[: most + 4]
        if reranker and self._language.code == "en":
            query = f"{self._subject}: {asked}"  # "Is it safe?" needs to be told what "it" is
            for fact in best[:10]:
                scores[fact] += RELEVANT * (reranker.relevance(query, fact.sentence.reading) + 11)
        picked = []
        for fact in sorted(best, key=lambda fact: -scores[fact]):
            if not _repeats(fact, told):
                picked.append(fact.sentence)
                told.append(fact.terms)
        return picked[:most]

    def _to_question(self, facts: Sequence[Fact]) -> dict[Fact, float]:
        """How near each is to the question. One from a page on another subject is dropped unless it is fairly near."""
        texts = [fact.sentence.reading for fact in facts]
        near = dict(zip(facts, likeness(self.question.text, texts, self._language, self._embedder), strict=True))
        least = NEAR if by_meaning(self._embedder, self._language) else 0
        usual = np.median([near[fact] for fact in facts if fact.central] or [least])
        return {fact: near[fact] for fact in facts if fact.central or near[fact] >= usual}

    def _distinct(self, texts: Sequence[str]) -> Vectors:
        """Meanings, leaving aside the subject that they all share."""
        assert self._embedder
        common, vectors = self._embedder.vectors([self._subject])[0], self._embedder.vectors(texts)
        rest: Vectors = vectors - 0.85 * np.outer(vectors @ common, common)
        rest /= np.linalg.norm(rest, axis=1, keepdims=True)
        return rest

    def _matching(self, area: str, facts: Iterable[Fact], most: int) -> list[Fact]:
        """By the area's words, above all those that aren't everywhere in these pages."""
        weights = {
            term: weight / math.sqrt(1 + self.worth.get(term, 0))
            for term, weight in self._language.weights(area).items()
        }

        def match(fact: Fact) -> float:
            context = fact.sentence.context
            hits = sum(
                weight * (1 if term in fact.terms else 0.5 * (term in context)) for term, weight in weights.items()
            )
            return hits and hits * math.sqrt(self._gain(fact, Counter()))

        return heapq.nlargest(most, facts, key=match)

    def pick(self, areas: Sequence[str], said: Iterable[str], length: int) -> dict[str, list[Sentence]]:
        """Share about `length` words of facts among the areas. `said` is what the reader has been told already."""
        told = [frozenset(self._language.terms(text)) for text in said]
        counts = Counter(term for terms in [*told, self.question.weights] for term in terms)
        short = self._shortlist(areas, counts.copy(), length)
        picked: dict[str, list[Fact]] = {area: [] for area in [*areas, OTHER]}
        to_whole = self._to_question(short)
        if not to_whole:
            return {area: [] for area in picked}
        short, near = list(to_whole), np.array(list(to_whole.values())).clip(0.15)
        fits = self._fits(areas, short, in_context=True)
        homes = {
            fact: areas[fit.argmax()] if fit.max() >= FITS_WELL else OTHER
            for fact, fit in zip(short, fits.T, strict=True)
        }
        boost = dict(zip(short, near * (0.2 + fits.max(axis=0).clip(0)) ** 0.15, strict=True))
        for fact in self._greedy(short, counts, boost.__getitem__):
            home = picked[homes[fact]]
            if length > 0 and len(home) < max(MOST_IN_AN_AREA, 24 // len(areas)) and not _repeats(fact, told):
                home.append(fact)
                told.append(fact.terms)
                counts.update(fact.terms)
                length -= fact.length + 2
        return {area: _in_order(facts) for area, facts in picked.items()}

    def _fits(self, areas: Sequence[str], facts: Sequence[Fact], *, in_context: bool) -> Vectors:
        """How well each fact (column) suits each area (row)."""
        if not by_meaning(self._embedder, self._language):
            texts = [f"{fact.sentence.block.heading} {fact.sentence.reading}" for fact in facts]
            own = [
                " ".join(word for word in words(area) if word not in self._subject.split()) or area for area in areas
            ]
            return np.array([likeness(area, texts, self._language, None) for area in own], dtype=np.float32)
        wanted = self._distinct([area.rpartition(": ")[2] for area in areas])
        fits: Vectors = wanted @ self._distinct([fact.sentence.reading for fact in facts]).T
        if in_context:  # sentences of one block, or under one heading, mostly belong together
            blocks = [fact.sentence.block for fact in facts]
            together = np.array([[one == other for other in blocks] for one in blocks], dtype=np.float32)
            fits = 0.6 * fits + 0.4 * fits @ together / together.sum(axis=0)
            fits += (
                0.3
                * (wanted @ self._distinct([block.heading or self._subject for block in blocks]).T - 0.15).clip(0)
                * [bool(block.heading) for block in blocks]
            )
        return fits

    def _shortlist(self, areas: Sequence[str], said: Counter[str], length: int) -> list[Fact]:
        """Few enough to embed: a varied choice of the most telling facts, and each area's best by its words."""
        short = [fact for area in areas for fact in self._matching(area, self.facts, 8)]
        for fact in islice(self._greedy(self.facts, said, lambda _: 1), length // SHORTLIST):
            short.append(fact)
            said.update(fact.terms if len(short) % 2 else ())
        return list(dict.fromkeys(short))


def _repeats(fact: Fact, told: Iterable[frozenset[str]]) -> bool:
    return any(len(fact.terms & other) >= 0.65 * min(len(fact.terms), len(other) + 2) for other in told)


def _in_order(facts: list[Fact]) -> list[Sentence]:
    """By date if most have one, and otherwise as the pages have them."""
    facts = sorted(facts, key=lambda fact: fact.place)
    years = [_YEAR.search(fact.sentence.text) for fact in facts]
    if sum(map(bool, years)) > len(facts) / 2:
        when = {fact: year[0] if year else "9999" for fact, year in zip(facts, years, strict=True)}
        facts.sort(key=when.__getitem__)
    return [fact.sentence for fact in facts]
