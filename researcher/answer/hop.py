"""One step by code: from a name in the best passages to what that name's own page says of the rest of the question.

A small model splits a question badly, but can answer it once both links are before it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..retrieve.embed import Embedder
from ..retrieve.index import Index
from ..retrieve.language import TOKEN, words
from ..retrieve.names import name_spans
from ..retrieve.passages import Sentence, sentences
from ..retrieve.question import Question
from ..retrieve.rank import Passage, shortlist
from ..retrieve.rerank import Reranker

PASSAGES = 3  # that names are taken from
BRIDGES = 3  # names that are searched
CHAINS = 4  # that the language model reads
ENDS = 4  # passages for each name that the ranking model reads


@dataclass(frozen=True)
class Bridge:
    name: str
    sentence: Sentence  # that ties it to the question
    query: str  # the name, and what its passage leaves of the question


@dataclass(frozen=True)
class Chain:
    start: Sentence
    end: Passage


def bridges(question: Question, passages: Sequence[Passage], embedder: Embedder | None) -> list[Bridge]:
    """The names that the question lacks, best first: those in a good passage, and close behind the question's words."""
    language, asked = question.language, question.weights
    scores: dict[str, tuple[float, Bridge]] = {}
    for place, passage in enumerate(passages[:PASSAGES]):
        below = passages[0].merit - passage.merit
        named = set(language.terms(passage.block.title))
        rest = " ".join(word for word in TOKEN.findall(question.text) if not named.intersection(language.terms(word)))
        for sentence, name, before in _names(passage):
            new = [language.weight(term) for term in language.terms(name) if term not in asked]
            if not new or 2 * len(new) < len(language.terms(name)):
                continue
            cued = embedder.similarity(rest, [before])[0] if embedder and before else 0.0
            echoes = sum(asked.get(term, 0) for term in set(language.terms(before)) - named)
            score = min(sum(new), 7) / 3 + 4 * cued + 0.5 * echoes - 0.35 * below - 0.2 * place
            if score > scores.get(name, (-99.0,))[0]:
                scores[name] = (score, Bridge(name, sentence, f"{name} {rest}"))
    return [bridge for _, bridge in sorted(scores.values(), key=lambda pair: -pair[0])[:BRIDGES]]


def _names(passage: Passage) -> Iterator[tuple[Sentence, str, str]]:
    """Each with its sentence and the few words before it."""
    block = sentences(passage.block, passage.sentences[0].language)
    start = passage.sentences[0].position
    said = [one for one in block[max(0, start - 1) : start + len(passage.sentences) + 1] if not one.is_heading]
    for sentence in said:
        for name in name_spans(sentence.text, sentence.language):
            yield sentence, name, " ".join(sentence.text.partition(name)[0].split()[-4:])


def chains(question: Question, found: Sequence[Bridge], index: Index, reranker: Reranker) -> list[Chain]:
    """Best first, by how well both links together answer the question."""
    language, scored = question.language, []
    for place, bridge in enumerate(found):
        name, query = set(language.terms(bridge.name)), Question(bridge.query, language)
        blocks = [block for block in index.search(bridge.query, language, 20) if block.url != bridge.sentence.block.url]
        own = [block for block in blocks if name <= set(language.terms(block.title))]
        ends = shortlist(query, own or blocks, 3 * ENDS)
        for end in [one for one in ends if name <= one.terms | one.sentences[0].context][:ENDS]:
            both = f"{Passage((bridge.sentence,)).titled} {end.titled}"
            score = reranker.relevance(bridge.query, end.titled) + reranker.relevance(question.text, both)
            scored.append((score + 4 * bool(own) - 1.5 * place, Chain(bridge.sentence, end)))
    return [chain for _, chain in sorted(scored, key=lambda pair: -pair[0])]


def basis(answer: str, question: Question, found: Sequence[Chain], shown: Sequence[Passage]) -> list[Sentence]:
    """The sentence that has all of a short answer's words, after the link that leads to it. Empty if none has."""
    said = set(words(answer)) - set(words(question.text))
    links = [(chain.start, chain.end) for chain in found] + [(shown[0].sentences[0], one) for one in shown]

    def echoes(link: tuple[Sentence, Sentence]) -> float:
        known = frozenset[str]().union(*(one.terms | one.context for one in link))
        return sum(weight for term, weight in question.weights.items() if term in known)

    having = [
        (start, one)
        for start, passage in links
        for one in passage.sentences
        if said and not one.is_heading and said <= set(words(f"{one.block.title} {one.reading}"))
    ]
    return list(dict.fromkeys(max(having, key=echoes, default=())))
