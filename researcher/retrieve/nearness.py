"""Which stored pages are about the question, and not merely share some of its words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..util.urls import is_web
from .embed import Embedder
from .index import Index
from .language import words
from .passages import Block, Sentence, sentences
from .question import Question
from .rank import by_meaning, likeness

PAGES = 8
BLOCKS_PER_PAGE = 60
PARTLY = 0.7  # the nearness of a page that is only partly about the question
CENTRAL, LEAST = 0.8, 0.6
# Even the nearest page may be far. One on the subject has a title or opening this like the question, or else a block.
ON_SUBJECT, BLOCK_ON_SUBJECT = 0.35, 0.55
OPENING = 2000  # characters in which a page says what it is about


@dataclass(frozen=True)
class NearPage:
    url: str
    nearness: float  # 1 for the nearest
    sentences: list[Sentence]
    opening: str
    central: bool  # it is on the question's own subject, or on an area's


def near_pages(
    question: Question, areas: Sequence[str], index: Index, embedder: Embedder | None, *, web_only: bool = False
) -> list[NearPage]:
    """The pages nearest the question, and each area's own best page.

    A page that is mainly about something else gives only its sentences that name the question's subject.
    """
    language = question.language
    found = _nearest(question, index, embedder, PAGES, web_only)
    if not found:
        return []
    subject = subject_of(question, found[0].sentences)
    about = {page.url: set(question.weights) for page in found}
    for area in areas:
        for page in _nearest(Question(f"{area} {subject}", language), index, embedder, 2, web_only)[:1]:
            found += [] if page.url in about else [replace(page, nearness=LEAST)]
            about[page.url] = {*about.get(page.url, question.weights), *language.terms(area)}
    main = language.terms(subject)[:1]
    pages, on_areas = [], set()
    for rank, page in enumerate(found):
        naming = [sentence for sentence in page.sentences if not sentence.terms.isdisjoint(main)]
        titled = about[page.url].intersection(language.terms(page.sentences[0].block.title))
        dwells = (rank < PAGES and page.nearness > PARTLY) or len(naming) >= 0.1 * len(page.sentences)
        whole = page.central and (page.nearness >= 0.85 or (titled and dwells))
        if titled - question.weights.keys():
            on_areas.add(page.url)
        page = replace(page, nearness=max(page.nearness, LEAST))
        pages.append(page if whole else replace(page, sentences=naming))
    pages = _by_focus([page for page in pages if page.sentences], main)
    enough = CENTRAL * max((page.nearness for page in pages if page.central), default=0)
    return [replace(one, central=one.central and (one.url in on_areas or one.nearness >= enough)) for one in pages]


def _by_focus(pages: list[NearPage], main: list[str]) -> list[NearPage]:
    """A long page on a neighbouring subject has all the question's words, but names the main one far less often."""
    shares = [
        sum(not one.terms.isdisjoint(main) for one in page.sentences) / (len(page.sentences) + 10) for page in pages
    ]
    enough = 0.6 * max(shares, default=0) or 1
    return [
        replace(page, nearness=page.nearness * min(1, share / enough + 0.05) ** 0.25)
        for page, share in zip(pages, shares, strict=True)
    ]


def subject_of(question: Question, found: Sequence[Sentence]) -> str:
    """The two words of the question that these sentences dwell on most, the main one first."""
    counts = Counter(term for sentence in found for term in sentence.terms.intersection(question.weights))
    best = sorted(counts, key=lambda term: (-counts[term] * question.weights[term] ** 2, term))[:2]
    spelled = {question.language.term(word): word for word in words(question.text)}
    return " ".join(spelled[term] for term in best)


def _nearest(question: Question, index: Index, embedder: Embedder | None, most: int, web_only: bool) -> list[NearPage]:
    """By the meaning of title, opening and best blocks, and by how much a page dwells on the question's words."""
    language = question.language
    best: dict[str, list[Block]] = {}
    for block in index.search(question.text, language, 14 * most):
        if not web_only or is_web(block.url):
            best.setdefault(block.url, []).append(block)
    by_words = not by_meaning(embedder, language)  # too rough to rule a page out
    meaning, openings, on_subject = {}, {}, {}
    for url, blocks in list(best.items())[: 2 * most]:
        openings[url] = index.opening(url, OPENING)
        parts = ["", openings[url][:400], *(block.text[:300] for block in blocks[:2])]
        texts = [f"{blocks[0].title}. {part}" if part else blocks[0].title for part in parts]
        title, opening, *scores = likeness(question.text, texts, language, embedder)
        meaning[url] = 0.1 * max(0, title) + 0.4 * max(0, opening) + 0.5 * max(scores)
        on_subject[url] = by_words or max(title, opening) >= ON_SUBJECT or max(scores) >= BLOCK_ON_SUBJECT
    floor = max(0.2, 0.55 * max(meaning.values(), default=0))
    pages = []
    for url in sorted(meaning, key=lambda url: -meaning[url])[: most + 2]:
        if meaning[url] >= floor:
            blocks = index.blocks(url, question.text, language, BLOCKS_PER_PAGE)
            found = [sentence for block in blocks for sentence in sentences(block, language)]
            nearness = meaning[url] * _dwelling(question, found) ** 0.25
            pages.append(NearPage(url, nearness, found, openings[url], on_subject[url]))
    pages.sort(key=lambda page: -page.nearness)
    return [replace(page, nearness=page.nearness / pages[0].nearness) for page in pages[:most] if page.nearness]


def _dwelling(question: Question, found: Sequence[Sentence]) -> float:
    """Each word of the question counts in full once one sentence in ten has it."""
    counts = Counter(term for sentence in found for term in sentence.terms.intersection(question.weights))
    return sum(question.weights[term] * math.sqrt(min(1, 10 * n / (len(found) + 10))) for term, n in counts.items())
