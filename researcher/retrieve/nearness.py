"""Which stored pages are about a subject, and not merely share some of its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from ..util.urls import is_web
from .embed import Embedder
from .index import Index
from .language import language_of
from .passages import Block, Sentence, sentences
from .question import Question
from .rank import by_meaning, likeness

PAGES = 6
CANDIDATES = 12  # pages for each wording, found by words, that are then compared by meaning
BLOCKS_PER_PAGE = 60
LEAST = 0.68  # nearness, beside the nearest page's 1. Lower lets in more pages on neighbouring subjects.
# Even the nearest page may be far. One on the subject has an opening this like it, or else a block.
ON_SUBJECT, BLOCK_ON_SUBJECT = 0.35, 0.55
OPENING = 2500  # characters in which a page says what it is about


@dataclass(frozen=True)
class NearPage:
    nearness: float  # 1 for the nearest
    sentences: list[Sentence]
    opening: str
    on_subject: bool  # or else it only mentions it


def near_pages(
    asked: Sequence[Question], index: Index, embedder: Embedder | None, *, web_only: bool = False
) -> list[NearPage]:
    """The pages that are nearest to all of these wordings together, nearest first."""
    language = asked[0].language
    best: dict[str, list[Block]] = {}
    for one in asked:
        found: dict[str, Block] = {}
        for block in index.search(one.text, language, 8 * CANDIDATES):
            if len(found) < CANDIDATES and (is_web(block.url) or not web_only):
                found.setdefault(block.url, block)
        for url, block in found.items():
            best.setdefault(url, []).append(block)
    openings = {url: index.opening(url, OPENING) for url in best}
    scores, on_subject = {}, {}
    for url, blocks in best.items():
        texts = [f"{blocks[0].title}. {text[:350]}" for text in (openings[url], *(block.text for block in blocks))]
        alike = [likeness(one.text, texts, language, embedder) for one in asked]
        scores[url] = mean(0.6 * opening + 0.4 * max(rest) for opening, *rest in alike)
        near = any(opening >= ON_SUBJECT or max(rest) >= BLOCK_ON_SUBJECT for opening, *rest in alike)
        on_subject[url] = near or not by_meaning(embedder, language)  # words are too rough to rule a page out
    spoken = {url: score for url, score in scores.items() if language_of(openings[url][:1000]) is language}
    scores = spoken if any(on_subject[url] for url in spoken) else scores  # other languages only for want of these
    top, pages = max([0.25, *scores.values()]), []
    for url in sorted(scores, key=lambda url: -scores[url])[:PAGES]:
        if scores[url] >= LEAST * top:
            blocks = index.blocks(url, " ".join(one.text for one in asked), language, BLOCKS_PER_PAGE)
            said = [sentence for block in blocks for sentence in sentences(block, language)]
            pages.append(NearPage(scores[url] / top, said, openings[url], on_subject[url]))
    return pages
