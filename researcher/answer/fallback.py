"""What is done with no model, or when it fails: the best passages are shown. Nothing else depends on this."""

from collections.abc import Sequence
from dataclasses import replace

from ..results import Turn
from ..retrieve.embed import Embedder
from ..retrieve.figures import figures
from ..retrieve.language import Language
from ..retrieve.passages import Sentence
from ..retrieve.question import Question
from ..retrieve.rank import Passage, by_meaning
from ..retrieve.rerank import Reranker
from ..util.text import ADDRESS, shorten
from .kinds import Kind

ANSWERS = 2.5  # the relevance at which a passage is shown as an answer. Higher declines more, rightly and wrongly.
ANSWERS_BY_WORDS = 0.6  # the same with no ranking model, as a share of the question's words
NEAR = 5.0  # how far below the best sentence another is still shown
SUBJECT = 3.0  # a message with no word as rare as this is taken to have no subject of its own
CHATTY = 0.2  # the likeness to small talk below which a message can't be that
_SMALL_TALK: dict[Kind, str] = {"greeting": "hello, hi there", "thanks": "thanks, thank you, that was helpful"}


def small_talk(message: str, embedder: Embedder | None) -> Kind:
    """Its kind, if it is small talk; or else "fact"."""
    alike = embedder.similarity(message, list(_SMALL_TALK.values())) if embedder else [0.0]
    return list(_SMALL_TALK)[alike.index(max(alike))] if max(alike) > 0.55 else "fact"


def is_like_small_talk(message: str, language: Language, embedder: Embedder | None) -> bool:
    """Whether it is near enough for the model to be offered that. A small one takes misspelt questions for it."""
    return not by_meaning(embedder, language) or max(embedder.similarity(message, list(_SMALL_TALK.values()))) > CHATTY


def with_subject(message: str, history: Sequence[Turn]) -> str:
    """The message, after the last question that had a subject if it has none itself."""
    said = [turn.text for turn in history if turn.by_user]
    weights = Question(message).weights.values()
    if not said or max(weights, default=0) >= SUBJECT or len(weights) > 2:
        return message
    return f"{with_subject(shorten(said[-1], 300), [Turn(True, text) for text in said[:-1]])} {message}"


def could_answer(passages: Sequence[Passage]) -> bool:
    return any(one.score >= ANSWERS_BY_WORDS if one.relevance is None else one.relevance >= ANSWERS for one in passages)


def tells(sentence: Sentence) -> bool:
    """Whether it can be quoted alone: it is no heading, question or lead-in."""
    return sentence.is_code or not (sentence.is_heading or sentence.text.endswith(("?", "？", ":")))


def best_sentences(question: Question, passages: Sequence[Passage], reranker: Reranker | None) -> list[Sentence]:
    """The sentences of the best passages that are likeliest to hold the answer, best first."""
    found = {one: passage for passage in passages[:2] for one in passage.sentences[:8] if tells(one)}

    weighed = all(passage.relevance is not None for passage in passages[:2])

    def score(sentence: Sentence) -> float:
        if not reranker:
            return sum(question.weights.get(term, 0) for term in sentence.terms)
        return (
            reranker.relevance(question.text, Passage((sentence,)).titled)
            + 0.5 * (found[sentence].relevance or 0) * weighed
        )

    scores = {one: score(one) for one in found}
    near = [
        one for one in sorted(found, key=scores.__getitem__, reverse=True) if scores[one] >= max(scores.values()) - NEAR
    ]
    return [titled(one) for one in near] or list(passages[0].sentences)


def holding_the_measure(text: str, question: Question, support: Sequence[Sentence]) -> list[Sentence]:
    """The first of a sentence's support that has each measure, unit and all, which the sentence adds to the question.

    A bare number or a name won't do: a model that can't find the answer takes any that is near.
    """
    language, asked = question.language, figures(question.text, question.language)
    new = {(one.value, one.unit) for one in figures(text, language) if one.unit and not any(map(one.equals, asked))}
    given = {one: {(figure.value, figure.unit) for figure in figures(one.reading, language)} for one in support}
    return [one for one in support if new and new <= given[one]][:1]


def titled(sentence: Sentence) -> Sentence:
    """One with no word of its heading or title is shown under them, since they may be all that names its subject."""
    above = [sentence.block.heading.rpartition(" > ")[2], sentence.block.title]
    name = shorten(next(filter(None, above), "").replace("“", '"').replace("”", '"').rstrip(":"), 60)
    named = not sentence.terms.isdisjoint(sentence.language.terms(" ".join(above)))
    return sentence if named or sentence.is_code or ADDRESS.search(name) else replace(sentence, about=name)
