"""Names in a sentence, found by their capitals."""

import re
from collections.abc import Iterator

from .language import Language

_WORD = r"[^\W\d_][\w’'&-]*"
_LINKS = {"of", "de", "von", "van", "the"}


def name_spans(text: str, language: Language) -> Iterator[str]:
    """Runs of capitalised words. A sentence's first word counts only if it is rare, or the run goes on."""
    run: list[re.Match[str]] = []
    for word in [*re.finditer(_WORD, text), None]:
        joined = bool(word and run and text[run[-1].end() : word.start()] == " ")
        capital = bool(word and not word[0].islower() and word[0].lower() != word[0])
        if run and not (word and joined and (capital or word[0] in _LINKS)):
            while run and run[-1][0] in _LINKS:
                run.pop()
            if run and _opens_sentence(text, run[0]) and not _rare(run[0][0], language, alone=len(run) == 1):
                run.pop(0)
            if run:
                yield text[run[0].start() : run[-1].end()]
            run = []
        if word and (capital or run):
            run.append(word)


def names(text: str, language: Language) -> list[list[str]]:
    """Each name as its terms. German capitalises every noun, so there only rare words count."""
    least = 3.0 if language.code == "de" else 0
    found = (
        [term for term in language.terms(span) if language.weight(term) > least] for span in name_spans(text, language)
    )
    return [terms for terms in found if terms]


def _opens_sentence(text: str, word: re.Match[str]) -> bool:
    return re.search(r"(^|[.!?:]\s)\W*$", text[max(0, word.start() - 6) : word.start()]) is not None


def _rare(word: str, language: Language, *, alone: bool) -> bool:
    terms = language.terms(word)
    if not terms or re.search(r"(ly|ing|ed)$", word):
        return False
    return not word[1:].islower() or language.weight(terms[0]) > (3.0 if alone else 2.0)
