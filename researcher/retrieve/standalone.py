"""How well a sentence reads as a fact on its own, away from its page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..util.text import ADDRESS
from .figures import months
from .language import HAN_RUN, words
from .passages import Sentence

_DANGLING = re.compile(
    r"(This|That|These|Those|It|Its|They|Their|He|His|She|Her|Such|But|And|Or|So|Yet|However|Instead|Also|Then|Thus|"
    r"Therefore|Here|Both|Another|Others?|Otherwise|Still|Plus|Finally|Similarly|Likewise|Meanwhile|Nevertheless|Note|"
    r"Even|For (example|instance)|In (addition|contrast|fact|this|that|other|example)|As a result|On the other hand)\b|"
    r"[\w ]{0,25}\b(this|these|later|the latter|the former)\b|.*\bthis(?:[,.;]| by\b| with\b)"
)
_LEANS_BACK = re.compile(r"^The [a-z]+ |\b(this|these|its|their|he|she|they|it|him|his|her|them)\b")
# A site speaking of itself, or naming a belief in order to refute it.
_NO_STATEMENT = re.compile(
    r"(Let['’]s|(Learn|Explore|Discover|See|Find out) (how|what|why)|We (spoke|asked|talked)|Myth|Misconception)\b|"
    r".*\b(here (are|is) (our|my)|[Tt]his (article|post|guide|page))\b"
)
_CHATTER = re.compile(
    r"\b(I|[Mm]y|[Ww]e|[Oo]ur|[Ll]et['’]s|[Cc]lick|[Ss]ign up|[Ss]ubscribe|below|above|[Mm]yth|MD|"
    r"affiliate|[Cc]ookies?|[Rr]ead (more|on)|[Ll]earn more|[Cc]heck out)\b|!$"
)


def length_in_words(text: str) -> int:
    return len(words(text)) * 2 // 3 if HAN_RUN.search(text) else len(text.split())


def names_in(sentences: Sequence[Sentence]) -> set[str]:
    """The words that a page's prose always capitalises."""
    prose = " ".join(one.text for one in sentences if one.text.endswith("."))
    capitalised = Counter(re.findall(r"(?<=[a-z,] )[A-Z]\w+", prose))
    lower = Counter(re.findall(r"\b[a-z]\w+", prose))
    return {word for word, count in capitalised.items() if count > 2 * lower[word.lower()]}


def with_subject(sentence: Sentence, names: set[str]) -> Sentence:
    """Under the heading "Avis", "Members earn a point a dollar" means little without it."""
    for heading in reversed(sentence.block.heading.split(" > ")):
        heading = re.sub(r"^\W*\d{1,2}[.):]? +|[“”]|[^\w)]+$", "", heading)
        named = names.intersection(re.findall(r"\w+", heading)) - set(re.findall(r"\w+", sentence.block.title))
        if named and len(heading.split()) <= 5 and not ADDRESS.search(heading):
            return sentence if any(name in sentence.text for name in named) else replace(sentence, about=heading)
    return sentence


def _is_dateline(text: str) -> bool:
    return len(text) < 70 and not text.endswith(".") and bool(re.search(r"\d{4}", text) and months(text))


def _has_named_columns(row: str) -> bool:
    """Columns with no names, or with the same one, can't be told apart."""
    columns = re.findall(r"(?:^|; )([^;:]+): ", row)
    return 0 < len(columns) == len(set(columns))


def quality(sentence: Sentence) -> float:
    """About 1 for a plain statement, more with a figure in it, and 0 for what shouldn't be quoted."""
    text = sentence.reading
    length, ending = length_in_words(text), text.rstrip("\"'”’)]")[-1:]
    if (
        sentence.is_heading
        or sentence.is_code
        or not 6 <= length <= 55
        or len(sentence.terms) < 3
        or ADDRESS.search(text)
    ):
        return 0.0
    if text[0].islower() or text[0] in "*[(" or ending in "?？:…" or text.endswith("...") or _is_dateline(text):
        return 0.0
    if sentence.text[0] == "|" and not _has_named_columns(text):
        return 0.0
    if text.count("(") != text.count(")") or _NO_STATEMENT.match(text):
        return 0.0
    score = (1.0 if ending in ".。" else 0.4) * (1.3 if sentence.opens_line else 1)
    score *= 1.3 if re.search(r"\d", text) else 1
    if sentence.language.code == "en":
        score *= 0.25 if _DANGLING.match(text) else 0.7 if not sentence.opens_line and _LEANS_BACK.search(text) else 1
        score *= 0.3 if _CHATTER.search(text) else 0.8 if re.search(r"\b[Yy]our?\b", text) else 1
        score *= 0.3 if sum(word[0].isupper() for word in text.split()) > 0.6 * length else 1  # a title or a menu
    return score
