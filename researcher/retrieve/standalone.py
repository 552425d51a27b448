"""How well a sentence serves as a fact away from its page. Only its form and its place are read, not its meaning."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..util.text import ADDRESS
from .language import HAN_RUN, words
from .passages import Sentence

DWELLS = 0.08  # the share of a page's sentences in which it names the thing that it is about


def length_in_words(text: str) -> int:
    return len(words(text)) * 2 // 3 if HAN_RUN.search(text) else len(text.split())


def names_in(sentences: Sequence[Sentence]) -> dict[str, float]:
    """The words that a page's prose always capitalises, each with how often a sentence has it."""
    prose = " ".join(one.text for one in sentences if one.text.endswith("."))
    capitalised = Counter(re.findall(r"(?<=[a-z,] )[A-Z]\w+", prose))
    lower = Counter(re.findall(r"\b[a-z]\w+", prose))
    return {word: n / len(sentences) for word, n in capitalised.items() if n > 2 * lower[word.lower()]}


def with_subject(sentence: Sentence, names: dict[str, float], asked: frozenset[str]) -> Sentence:
    """With the name in its heading or title as `about`, if it lacks that, and it isn't the thing `asked` about.

    Under the heading "Avis", "Members earn a point a dollar" means little without it.
    """
    titled = [word for word in re.findall(r"\w+", sentence.block.title) if word in names]
    for heading in reversed(sentence.block.heading.split(" > ")):
        heading = re.sub(r"^\W*\d{1,2}[.):]? +|[“”]|[^\w)]+$", "", heading)
        named = (names.keys() & re.findall(r"\w+", heading)) - set(titled)
        if 0 < len(heading.split()) <= min(5, 2 * len(named)) and not ADDRESS.search(heading):
            return sentence if any(name in sentence.text for name in named) else replace(sentence, about=heading)
    name = " ".join(dict.fromkeys(word for word in titled if names[word] >= DWELLS))
    terms = set(sentence.language.terms(name))
    names_nothing = names.keys().isdisjoint(re.findall(r"\w+", sentence.text))
    return replace(sentence, about=name) if names_nothing and terms and terms.isdisjoint(asked) else sentence


def has_named_columns(row: str) -> bool:
    """Columns with no names, or with the same one, can't be told apart."""
    columns = re.findall(r"(?:^|; )([^;:]+): ", row)
    return 0 < len(columns) == len(set(columns))


def leans_back(sentence: Sentence) -> bool:
    """Whether it goes on from the sentence before without opening with a subject of its own."""
    return not sentence.opens_line and not sentence.language.terms(" ".join(sentence.text.split()[:2]))


def quality(sentence: Sentence) -> float:
    """About 1 for a whole statement, more if it opens a paragraph or has a figure, and 0 for a fragment."""
    text = sentence.reading
    length, ending = length_in_words(text), text.rstrip("\"'”’)]")[-1:]
    if sentence.is_heading or sentence.is_code or not 6 <= length <= 60 or len(sentence.terms) < 3:
        return 0.0
    if text[0].islower() or text[0] in "*[(" or ending in "?？:…" or text.endswith("...") or ADDRESS.search(text):
        return 0.0
    is_row = sentence.text[0] == "|"
    if text.count("(") != text.count(")") or (is_row and not has_named_columns(text)):
        return 0.0
    score = (1.0 if ending in ".。" else 0.5 if is_row else 0.25) * (1.3 if sentence.opens_line else 1)
    score *= 1.2 if re.search(r"\d", text) else 1
    score *= 0.7 if sentence.terms.isdisjoint(sentence.context) else 1
    score *= 0.6 if leans_back(sentence) else 1
    if sentence.language.code != "de" and not is_row:
        score *= 0.3 if sum(word[0].isupper() for word in text.split()) > 0.6 * length else 1  # a title or a menu
    return score
