"""Read a question in the light of the last answer."""

import re
from collections.abc import Sequence

from ..render.result import Result
from ..results import Claim
from ..retrieve.names import name_spans
from ..retrieve.passages import Sentence
from ..retrieve.question import Question
from ..util.urls import is_web
from .hops import with_name

_REFERS_BACK = re.compile(
    r"^\W*(and|but|so|also|what about|how about|tell me more)\b|\b(he|she|they|them|his|her|their|its|those)\b|"
    r"\b(it|that|this|there|then)\W*$|^\W*(\w+ ){1,3}(it|that|this) ",
    re.IGNORECASE,
)
_FIRST_PRONOUN_IS_PERSONAL = re.compile(r"(?:(?!\b(?:it|its|they|them|their)\b).)*?\b(he|she|him|his|her)\b", re.I)


def in_context(text: str, earlier: Result | None) -> tuple[Question, Result | None]:
    """The question to search for, and the earlier answer if the question leans on it."""
    question = Question(text)
    if not earlier:
        return question, None
    stands_alone = question.names or len(question.weights) > 4
    if stands_alone or (len(question.weights) > 1 and not _REFERS_BACK.search(text)):
        return question, None
    question = Question(text, follows=earlier.question)
    if _FIRST_PRONOUN_IS_PERSONAL.match(text) and (person := _spoken_of(earlier)):
        return Question(with_name(text, person), language=question.language), earlier
    return question, earlier


def _spoken_of(earlier: Result) -> str:
    """Whom "he" or "she" means, if the last answer leaves no doubt: it opens with a full name, and names no doer."""
    if not earlier.lead or not all(is_web(quote.url) for quote in earlier.lead[0].quotes):
        return ""  # a name from the user's documents stays out of web queries
    text, asked = earlier.lead[0].text, Question(earlier.question)
    name = next(name_spans(text, asked.language), "")
    if " " not in name or not text.startswith(f"{name} ") or re.search(r"['’]s\b", name) or " by " in text:
        return ""
    asked_for_another = re.search(r"\bwho\b(?! (is|was) (?-i:[A-Z]))", asked.text, re.IGNORECASE) or asked.is_indirect
    return "" if asked_for_another and asked.weights.keys() >= set(asked.language.terms(name)) else name


def not_again(earlier: Result | None, question: Question, best: Sequence[Sentence]) -> list[Claim]:
    """A follow-up doesn't get the last answer again, except for a sentence that is the best answer to it too."""
    again = {sentence.text for sentence in best[:1] if question.own}
    return [claim for claim in (earlier.lead if earlier else []) if again.isdisjoint(one.text for one in claim.quotes)]
