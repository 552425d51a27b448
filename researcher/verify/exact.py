"""What code can settle about a claim: its figures, units, rates, dates, symbols, names and quotations."""

import re
from collections.abc import Sequence

from ..retrieve.figures import Figure, figures, months
from ..retrieve.language import Language, has_term, words
from ..retrieve.names import name_spans

RARE_NAME = 2.7  # a commoner word may have its capital from a heading, or be a country that goes by several names
_QUOTATION = re.compile(r'["“„«]([^"“”«»]+)["”“»]')
_SYMBOL = re.compile(r"\b[A-Za-z](?:\+\+|#)|(?<=[a-z] )[A-HJ-Z](?![\w&'’+#-]|\.\s?\w)")  # C++, and vitamin A's A


class Comparison:
    """A claim beside a text that may support it."""

    def __init__(self, claim: str, language: Language, text: str, text_language: Language) -> None:
        self._claim, self._language, self._text = claim, language, text
        self._same_language = language is text_language
        theirs = figures(text, text_language)
        self._matches = {figure: _match(figure, theirs) for figure in figures(claim, language)}

    def fault(self, known: frozenset[str]) -> str:
        """Why the text can't support the claim whatever it means, or "". `known` are the terms of its pages."""
        for figure, match in self._matches.items():
            # "Two sons" may be counted from their names, which is for the entailment model to see.
            if not match and (figure.unit or figure.power or not figure.spelt):
                return f"{figure.text}{f' per {figure.per}' * bool(figure.per)} is not in the source"
        if not self._same_language:
            return ""
        for symbol in _SYMBOL.findall(self._claim):
            if not re.search(rf"(?<!\w){re.escape(symbol)}(?![\w+#])", self._text, re.IGNORECASE if symbol[1:] else 0):
                return f"{symbol} is not in the source"
        for quotation in _QUOTATION.findall(self._claim):
            if " ".join(words(quotation)) not in " ".join(words(self._text)):
                return "its quotation is not in the source word for word"
        if self._language.code != "en":  # capitals mark other things elsewhere
            return ""
        absent = sorted(months(self._claim) - months(f"in {self._text}")) or self._strange_names(known)
        return f"{absent[0]} is not in the source" if absent else ""

    def _strange_names(self, known: frozenset[str]) -> list[str]:
        language = self._language
        named = (word for name in name_spans(self._claim, language) for word in name.split() if not word.isupper())
        rare = ((word, term) for word in named for term in language.terms(word) if language.weight(term) > RARE_NAME)
        return [word for word, term in rare if not has_term(term, known) and not months(f"in {word}")]

    @property
    def drops_bound(self) -> bool:
        """Whether it gives as exact a figure that the text has only as "up to" or "over"."""
        return any(
            match and match.bound not in ("", "about") and not ours.bound for ours, match in self._matches.items()
        )

    def unrounded(self) -> str:
        """The claim with the text's own figure for each that it rounds or spells otherwise, which misleads a model."""
        claim = self._claim
        for figure, match in reversed(self._matches.items()):
            respelt = match and (figure.value, figure.unit, figure.bound) == (match.value, match.unit, match.bound)
            if match and (not figure.equals(match) or (respelt and not figure.spelt and not match.spelt)):
                claim = claim[: figure.start] + match.text + claim[figure.end :]
        return claim


def _match(figure: Figure, theirs: Sequence[Figure]) -> Figure | None:
    return next(filter(figure.equals, theirs), None) or next(filter(figure.rounds, theirs), None)
