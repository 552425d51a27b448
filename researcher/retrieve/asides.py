"""Phrases that bring something up only to place or contrast the sentence's real subject."""

import re
from collections.abc import Collection

from .language import Language

_ASIDE = re.compile(
    r"\b(?:after|before|since|following|until|unlike|ahead of|prior to|in (?:response|contrast) to|"
    r"compared (?:to|with))\b(?P<body>(?:[^,;.]|[,.](?= ?\d))*)(?P<goes_on>, (?:he|she|it|they|who|which)\b)?",
    re.IGNORECASE,
)


def said_of(name: Collection[str], text: str, language: Language) -> str:
    """The part of a text that is about a name, given as terms. Mostly that is all of it.

    But "In 1958, months after the launch of Sputnik, the US launched its own" gives Sputnik no date.
    """
    naming = [aside for aside in _ASIDE.finditer(text) if not set(name).isdisjoint(language.terms(aside[0]))]
    if not naming or any(aside["goes_on"] for aside in naming):
        return text
    return " ".join(aside["body"] for aside in naming) if stands_aside(name, text, language) else text


def stands_aside(name: Collection[str], text: str, language: Language) -> bool:
    """Whether nothing but asides has the name."""
    return set(name).isdisjoint(language.terms(_ASIDE.sub(" ", text)))
