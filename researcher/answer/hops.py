"""Names worth looking up next.

"Where was the director of Blue Harbour born?" is answered by no one page. But the film's page names its director, and
with her name in place of her description, what is left is a plain question: "Where was Ada Holm born?"
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ..retrieve.embed import Embedder
from ..retrieve.figures import months
from ..retrieve.index import Index
from ..retrieve.language import has_term
from ..retrieve.names import name_spans
from ..retrieve.passages import Sentence, sentences
from ..retrieve.question import Question
from ..retrieve.rank import Passage, likeness

PASSAGES = 3  # the best few are searched for names, each with the sentences of its block
SENTENCES = 14
LEAST = 0.15  # a name that scores less is not worth a search
_PRONOUN = re.compile(r"\b(?:(he|she|they|him|them|it)|his|her|their|its)\b", re.IGNORECASE)
# The word for what is described: "the composer of Tosca", "the state where", "Ada's mother".
_ROLE = re.compile(
    r"['’]s ((?:[a-z-]+al )?[a-z-]+)|"
    r"\bthe ([a-z-]+) (?:of (?:the )?(?:[a-z]+ )?[A-Z\"“]|where|whose|which|that|who|[A-Z])|"
    r"\b(?:an?|the) ([a-z-]+) [a-z]+(?:ed|ing) (?:by|after|in|[A-Z])"
)
_POSSESSIVE = re.compile(r"['’]s?$")
_ASKS_FOR = re.compile(r"(what|which|many|much)$", re.IGNORECASE)


@dataclass(frozen=True)
class Hop:
    name: str
    question: Question  # what is left to ask about it
    bridges: tuple[Sentence, ...] = ()  # the sentences that lead from the user's question to the name
    score: float = 1.0


def hops(asked: Hop, passages: Sequence[Passage], index: Index, embedder: Embedder | None) -> list[Hop]:
    """The names that the best passages introduce, likeliest first."""
    question, language = asked.question, asked.question.language
    found: list[tuple[float, str, Sentence]] = []
    for sentence, weight in _sentences(question, passages, index).items():
        for name in _names(sentence):
            terms = set(language.terms(name))
            new = terms - question.weights.keys()
            is_subject = terms <= sentence.context and terms & question.named  # the page's own, more fully
            if new and not is_subject:
                found.append((weight * (0.4 + 0.6 * min(1, sum(map(language.weight, new)) / 6)), name, sentence))
    found = sorted(found, key=lambda item: -item[0])[:30]
    cues = _cues(question, [(name, sentence) for _, name, sentence in found], embedder)
    scored = [(weight * (0.4 + cue), name, sentence) for (weight, name, sentence), cue in zip(found, cues, strict=True)]
    best: dict[frozenset[str], Hop] = {}
    for score, name, sentence in sorted(scored, key=lambda item: -item[0]):
        key = frozenset(language.terms(name))
        shortens = any(key <= other and not hop.name.endswith(f" of {name}") for other, hop in best.items())
        if score >= LEAST and not shortens:
            best[key] = Hop(name, rest_of(question, sentence, name), (*asked.bridges, sentence), asked.score * score)
    return list(best.values())


def _cues(question: Question, found: Sequence[tuple[str, Sentence]], embedder: Embedder | None) -> list[float]:
    """How well the words before each name suit the role asked about, as "directed by" suits "director"."""
    language, role = question.language, _ROLE.search(question.text)
    befores = [sentence.reading.partition(name)[0].split() for name, sentence in found]
    texts = [" ".join([*before[-4:], name]) for before, (name, _) in zip(befores, found, strict=True)]
    if not role:
        return [0.7 * max(0, near) for near in likeness(question.text, texts, language, embedder)]
    word = role[role.lastindex or 0]
    terms = frozenset(language.terms(word))
    own_words = (" ".join([*before[-2:], name]) for before, (name, _) in zip(befores, found, strict=True))
    said = (any(has_term(term, terms) for term in language.terms(text)) for text in own_words)
    nears = likeness(word, texts, language, embedder)
    return [1.3 * max(0, near) + 0.3 * outright for near, outright in zip(nears, said, strict=True)]


def _sentences(question: Question, passages: Sequence[Passage], index: Index) -> dict[Sentence, float]:
    """Those around the best passages, and those that open a page whose title is in the question.

    Each has a weight for how much of the question it accounts for, the question's names above all.
    """
    language = question.language
    near = [sentences(one.block, language)[max(0, one.sentences[0].position - 2) :] for one in passages[:PASSAGES]]
    titled = [url for url, (title, _) in list(index.titles.items()) if is_named(title, question)][:3]
    near += [sentences(block, language) for url in titled for block in index.blocks(url, question.text, language, 2)]
    rarest = max(question.names, key=lambda name: sum(map(language.weight, name)) / len(name) ** 0.5, default=[])
    found = {}
    for sentence in (sentence for block in near for sentence in block[:SENTENCES]):
        here = sentence.terms | sentence.context
        around = here.union(*(other.terms for other in sentence.neighbours))
        anchored = 1 if sentence.block.url in titled else question.share(rarest or question.weights, around) ** 2 * 0.9
        early = 1 if sentence.position < 3 else 0.9  # a page says first what its subject is
        found[sentence] = anchored * early * (0.6 + 0.4 * question.share(question.weights.keys(), here))
    return found


def is_named(title: str, question: Question) -> bool:
    """Whether a page's title is a name in the question, apart from a site's name or a note in brackets."""
    terms = set(question.language.terms(re.split(r" [(|–—-]", title)[0]))
    return terms <= question.weights.keys() and any(terms.issuperset(name) for name in question.names)


def _names(sentence: Sentence) -> Iterator[str]:
    for span in name_spans(sentence.reading, sentence.language):
        name = re.sub(r"['’]s$", "", span)
        if 2 < len(name) <= 60 and not (months(f"in {name}") and " " not in name):
            yield name
            if place := re.fullmatch(r"[\w ]*(?:Region|Province|District|County|State|City) of (.+)", name):
                yield place[1]


def with_name(follow_up: str, name: str) -> str:
    asked = re.sub(r"(?i)^(and|but|so),? ", "", follow_up)
    text, done = _PRONOUN.subn(lambda word: name if word[1] else f"{name}'s", asked, count=1)
    return text[:1].upper() + text[1:] if done else f"{name}: {text}"


def rest_of(question: Question, bridge: Sentence, name: str) -> Question:
    """The question with the name in place of the words that the bridge accounts for."""
    language = question.language
    if question.asked != question.text:  # a follow-up has a pronoun for it, or nothing
        return Question(with_name(question.asked, name), language=language)
    words = question.text.split()
    marks = "".join(_mark(word, before, bridge) for before, word in pairwise(["", *words]))
    runs = [run.span() for run in re.finditer(r"k(?:\.*k)*", marks)]
    if not runs:
        return Question(f"{name}: {question.text}", language=language)
    start, end = max(runs, key=lambda run: sum(language.weights(" ".join(words[slice(*run)])).values()))
    dropped = {i for run in runs if marks[slice(*run)].count("k") > 1 for i in range(*run)}
    if marks.count("o") > 1:  # the word for its role goes too: "the composer of X", "X's mother"
        before = " ".join(words[:start])
        role = re.search(r"\bthe [\w-]+(?: (of|where|that|which|who|\w+ing)(?: the)?(?: [a-z]+)?)?$", before)
        if _POSSESSIVE.search(words[end - 1]) and marks[end : end + 1] == "o":
            end += 1
        elif role and not re.search(r"\b[a-z]+ of\b", " ".join(words[start:end])):
            start -= len(role[0].split())
            clause = role[1] != "of" and re.match(r"(is|was)( located| based)?( in| from)?\b", " ".join(words[end:]))
            end += len(clause[0].split()) if clause else 0
    start -= start > 0 and words[start - 1].lower() in ("the", "a", "an")
    name += "'s" * bool(_POSSESSIVE.search(words[end - 1]))
    kept = [name if start <= i < end else word for i, word in enumerate(words) if start <= i < end or i not in dropped]
    return Question(" ".join(word for word, _ in groupby(kept)).rstrip("?") + "?", language=language)


def _mark(word: str, before: str, bridge: Sentence) -> str:
    """k if the bridge has the word, o if it is still open, and a dot for a function word."""
    if not (terms := bridge.language.terms(word)):
        return "."
    known = all(has_term(term, bridge.terms | bridge.context) for term in terms)
    return "k" if known and not _ASKS_FOR.match(before) else "o"
