"""Decide whether the evidence answers the question at all. A model won't say so by itself."""

from collections.abc import Sequence

from ..retrieve.index import Index
from ..retrieve.language import HAN_RUN, TOKEN, has_term
from ..retrieve.passages import sentences
from ..retrieve.question import Question
from ..retrieve.rank import RERANKED, Passage

# A passage may hold the answer if its relevance, plus this much for having every word of the question, is enough.
WORDS_WORTH = 8
ENOUGH = 8.0
ENOUGH_WORDS = 0.6  # the same test without the cross-encoder, as a share of the question's words
SURE, SURE_WORDS = 5.0, 0.85  # the relevance, and the share of words, of a passage that leaves no doubt
NEAR_WORDS = 0.3  # for a broad question, which no one passage answers


def why_unanswered(question: Question, passages: Sequence[Passage], index: Index, *, broad: bool = False) -> str:
    """What the best passages lack, or "" if one of them could hold the answer."""
    if not passages:
        return "none of them is about this"
    pages: dict[str, frozenset[str]] = {}
    lacks = []
    for passage in passages[:RERANKED]:
        url = passage.block.url
        if url not in pages:
            blocks = index.blocks(url, question.text, question.language, 20)
            found = (sentence for block in blocks for sentence in sentences(block, question.language))
            pages[url] = frozenset().union(*(sentence.terms | sentence.context for sentence in found))
        lacks.append(_lack(question, passage, pages[url], broad))
        if not lacks[-1]:
            return ""
    return lacks[0]


def plainly_answers(question: Question, passage: Passage) -> bool:
    """Whether it has all that is asked. A page on the thing named has its name anyway, so names don't count."""
    plain = question.subject.keys() - question.named
    has_words = not plain or question.share(plain, passage.terms_in_context) >= SURE_WORDS
    return has_words and (passage.relevance is None or passage.relevance >= SURE)


def _lack(question: Question, passage: Passage, page: frozenset[str], broad: bool) -> str:
    asked = question.subject
    here = passage.terms_in_context
    absent = {term for term in asked if not has_term(term, page)}
    held = sum(weight * (1 if term in here else 0 if term in absent else 0.8) for term, weight in asked.items())
    share = held / (sum(asked.values()) or 1)
    missing = _spelled(question, absent)
    lack = f"the nearest page doesn't mention {missing}" if missing else "none of them answers this"
    if broad:
        return "" if share >= NEAR_WORDS and (passage.similarity or 1) > 0.3 else lack
    if question.kind and not question.fits(passage.text):
        return lack if missing else f"none of them gives the {question.kind} asked for"
    if point := _point_missed(question, passage):
        return f"the nearest passage doesn't mention {_spelled(question, point)}"
    if any(absent.intersection(name) and not absent.issuperset(name) for name in question.names):
        return lack  # the page is about something with a similar name
    share *= 0.75 ** sum(absent.issuperset(name) for name in question.names)
    share += 0.03 * max(0, len(asked) - 7)  # a long question says more in its own words
    if passage.relevance is None:
        return "" if share >= ENOUGH_WORDS * (1 if question.language.code == "en" else 0.5) else lack
    return "" if passage.relevance + WORDS_WORTH * share >= ENOUGH else lack


def _point_missed(question: Question, passage: Passage) -> set[str]:
    """What is asked, if the passage has none of it: it only has the question's name, or answers the one before."""
    point = question.own & question.subject.keys() - question.named
    in_other_words = question.asked == question.text and (len(question.names) > 1 or (passage.relevance or 0) >= SURE)
    if question.language.code != "en" or in_other_words or question.share(point, passage.terms_in_context):
        return set()
    return point


def _spelled(question: Question, terms: set[str]) -> str:
    found = [word for word in TOKEN.findall(question.text) if terms.intersection(question.language.terms(word))]
    return " or ".join(f"“{word}”" for word in list(dict.fromkeys(found))[:3] if not HAN_RUN.match(word))
