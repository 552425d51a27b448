"""More of a page than a ranked passage: the list or code that it leads to, its section's headings, or the whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from .index import Index
from .language import Language
from .passages import Sentence, blocks, page_sentences, sentences
from .rank import Passage, pack, tokens
from .standalone import quality

SUMMARY_SENTENCE = 38  # tokens, on average


def widened(passage: Passage, prose: float, most: float) -> Passage:
    """With the text that follows it, up to `prose` tokens, and any list or code that it touches, up to `most`."""
    block = sentences(passage.block, passage.sentences[0].language)
    start, end = passage.sentences[0].position, passage.sentences[-1].position + 1
    size = tokens(passage.text)
    while end < len(block) and (grown := size + tokens(block[end].reading)) <= most:
        if grown > prose and not (block[end].is_item or block[end].is_code):
            break
        end, size = end + 1, grown
    while start and block[start].is_item and (size := size + tokens(block[start - 1].reading)) <= most:
        start -= 1
    return replace(passage, sentences=block[start:end])


def outline(index: Index, passage: Passage, budget: float) -> list[Passage]:
    """The headings right under the passage's own, or else beside it. Often they are the steps or the items."""
    page, own = index.page(passage.block.url), passage.block.heading.split(" > ")
    first = {block.heading: block for block in reversed(list(blocks(page)))} if page else {}
    tops = [top for block in reversed(first.values()) for top in sentences(block, passage.sentences[0].language)[:1]]
    for parent in (own, own[:-1]):
        found = [top for top in tops if top.is_heading and top.block.heading.split(" > ")[:-1] == parent]
        if len(found) > 2:
            return pack((Passage((top,)) for top in found), budget)
    return []


def across(index: Index, language: Language, budget: float) -> list[Passage]:
    """The most telling sentences of every stretch of every page, in order, so that a summary covers the whole."""
    pages = [page_sentences(page, language) for page in map(index.page, list(index.titles)) if page]
    found = [one for page in pages for one in _spread([one for one in page if not one.is_heading], budget / len(pages))]
    return [Passage(tuple(group)) for _, group in groupby(found, key=lambda one: one.block)]


def _spread(found: Sequence[Sentence], budget: float) -> list[Sentence]:
    if sum(tokens(one.reading) for one in found) <= budget:
        return list(found)
    counts = Counter(term for one in found for term in one.terms)

    def telling(one: Sentence) -> float:
        dwelt_on = sum(one.language.weight(term) * (counts[term] - 1) ** 0.3 for term in one.terms)
        return float((quality(one) + 0.05) * dwelt_on / (tokens(one.reading) + 15))

    parts = max(1, min(len(found), int(budget / SUMMARY_SENTENCE)))
    return [max(found[n * len(found) // parts : (n + 1) * len(found) // parts], key=telling) for n in range(parts)]
