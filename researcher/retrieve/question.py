"""What a question asks for: its telling words, its names, its parts and the kind of answer."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from .asides import said_of, stands_aside
from .figures import figures, unit_named
from .language import Language, has_term, language_of
from .names import names

_AMOUNT = r"(?:how much|what)\b[^?]*\b"
# Each kind of answer: the words that ask for it, and the units that a figure must have to give it.
_KINDS = {
    "weight": (rf"{_AMOUNT}(weigh)\W*$|how (heavy)|what is the (weight) of", "mcg mg g kg lb oz ton"),
    "length": (
        r"\bhow (long|tall|far|wide|deep|thick)\b(?! ago)",
        "nm mm cm m km inch ft yd mi ms sec min h day week month yr decade century",
    ),
    "price": (
        rf"{_AMOUNT}(cost|charge)\W*$|\bwhat(?: is| was|'s| did it)?(?: \w+){{0,2}} (price|cost|wage|salary|budget)\b|"
        r"how much (?:money|(?:did|does|do)\b.*\b(pay|raise|earn|spend|cost)\b)",
        "$ € £ ¥ cent",
    ),
    "number": (
        r"\bhow (many|much|old|big|large|high|fast|loud|hot|cold)\b|\bwhat (percent\w*|score)\b|"
        r"wie viele?|cuánt[oa]s?|combien|сколько|多少",
        "",
    ),
    "date": (
        r"(?:^|[:,] )when\b|\b(?:what|which) (year|date|century|decade)\b|\bwann\b|welchem jahr|cuándo|qué año|"
        r"^когда|каком году|什么时候|哪一?年|何时",
        "",
    ),
}
_DATE = re.compile(r"\d{3,4}|\d(th|st|nd|rd|年|月)|\b(century|decade|ago|day|week|month|year|after|before|during)s?\b")
_OTHER_UNIT = re.compile(
    r"\d ?(['\"′″”]|in\b[.)]|pounds|rupees|francs|kron)|[₹₩₽]|\b(USD|EUR|GBP|AUD|CAD|CHF|INR|Rs)\b"
)
_ONE = re.compile(r"\b(one|single|half|none|no|both|hundreds|thousands|millions|dozens)\b|[一二两三四五六七八九十]")
_ASKS = r"how|why|what|when|where|which|who|is|are|does|do|did|can|should|will"
_ROLE = r"the (?:[\w-]+ ){1,2}of "
_DESCRIBES = re.compile(
    r"[\w)]['’]s? (?-i:[a-z])(?:[\w-]+ )+[\w-]+|\bof .*['’]s \w|"  # "did Ada's mother die", "the age of Ada's son"
    r"\b(?:grand|step)-?(?:fa|mo|pa|son|dau|chi)|-in-law|"  # one word for two steps
    r"\w [^:]{8,}\b(?:where|which|what|whose|whom?|that)\b|\bby an? \w|"  # "the town where Ada lives", "by a poet"
    r"\bthe [a-z]+ (?:with the|[\w -]+ (?:is|was) (?:located|from|in)\b)|"  # "the town Ada is from"
    r"\bthe [a-z]+ [a-z]+ing (?-i:[A-Z])|"  # "the town housing Ada's papers"
    rf"{_ROLE}.*\b{_ROLE}|^(?!(?:what|who) (?:is|was|are|were) the)[^:]*\b{_ROLE}",  # "Where was the author of…"
    re.IGNORECASE,
)
# Words that only frame a question. An answer doesn't repeat them.
_FRAME = re.compile(r"\bhappen\w*|\bmeans?(?=\W*$)|\b(?:kinds?|sorts?)(?= of\b)", re.IGNORECASE)
_MORE = re.compile(r"\b(tell|say|more|else|anything|go|continue|elaborate|explain|details?|please)\b", re.IGNORECASE)
_PART = re.compile(rf"(?<=[?.:;？。])\s+|,? and (?=(?:{_ASKS})\b)|, (?=(?:{_ASKS})\b)|[？，；]", re.IGNORECASE)


class Question:
    def __init__(self, text: str, follows: str = "", language: Language | None = None) -> None:
        """`follows` is the earlier question that a follow-up such as "and why?" leans on."""
        self.asked = text
        self.text = f"{follows[:300]} {text}".strip()
        self.language = language or language_of(self.text)
        self.weights = self.language.weights(self.text)
        self.wants_reason = self.language.code == "en" and re.search(r"\bwhy\b", text, re.IGNORECASE) is not None
        asks = ((kind, re.search(pattern, text, re.IGNORECASE)) for kind, (pattern, _) in _KINDS.items())
        self.kind, asking = next((ask for ask in asks if ask[1]), ("", None))
        # "How heavy" is answered by a figure in grams, with no word like "heavy" near it.
        implied = self.language.terms(" ".join(filter(None, asking.groups()))) if asking else []
        implied += self.language.terms(" ".join(_FRAME.findall(self.text)))
        self.subject = {term: weight for term, weight in self.weights.items() if term not in implied}

    @cached_property
    def own(self) -> set[str]:
        """What a follow-up adds to the earlier question. "Tell me more" adds nothing."""
        return set(self.language.terms(_MORE.sub("", self.asked)))

    @cached_property
    def names(self) -> list[list[str]]:
        return names(self.text, self.language)

    @cached_property
    def named(self) -> set[str]:
        """The terms of all its names."""
        return {term for name in self.names for term in name}

    @cached_property
    def parts(self) -> list[str]:
        """The separate things that it asks."""
        parts = [part.strip(" ,.?:;。") for part in _PART.split(self.text)]
        return [part for part in parts if len(part) > 6]

    @cached_property
    def aspects(self) -> list[str]:
        """The parts that can each head a section. "Compare them on price, speed and noise" gives three."""
        found = []
        for part in self.parts:
            listed = re.search(
                r"(?:\b(?:on|by|of|for|compare)\s)((?:[\w' -]{2,30}, )+[\w' -]{2,30} and [\w' -]{2,30})$", part, re.I
            )
            if listed:
                found += re.split(r", | and ", re.split(r".*\b(?:on|by) (?=[^,]*,)", listed[1])[-1])
            elif re.match(rf"({_ASKS})\b", part, re.IGNORECASE) or self.language.code != "en":
                found.append(f"{part}?" if self.language.code == "en" else part)
        return [aspect for aspect in found if self.language.terms(aspect)]

    @property
    def is_broad(self) -> bool:
        """Whether it asks for an account of something, and not for one fact."""
        one_fact = self.kind or re.match(
            r"(who|where|which|what(?! (are|do|can|should|were|happen|caus)))\b.*\?$", self.text, re.I
        )
        return len(self.parts) > 1 or " and " in self.text or not one_fact

    @cached_property
    def is_indirect(self) -> bool:
        """Whether it may speak of something by describing it, as a follow-up or "the director of Blue Harbour" does."""
        return self.asked != self.text or (self.language.code == "en" and _DESCRIBES.search(self.text) is not None)

    @cached_property
    def _own_figures(self) -> set[object]:
        return {figure.value for figure in figures(self.text, self.language)}

    @cached_property
    def _counted(self) -> set[str]:
        """What "how many" counts, or the unit that the question names. The answer has to mention it."""
        asked = re.search(
            r"\bhow many (?!people|persons|times|of\b)((?:[\w-]+ ?){1,3})|\bin (\w+s)\b", self.text, re.IGNORECASE
        )
        if not asked:
            return set()
        unit = unit_named((asked[1] or asked[2]).split()[0])
        nouns = takewhile(self.language.terms, asked[1].split()) if asked[1] else ()
        return {*self.language.terms(" ".join(nouns)), unit} - {""}

    def share(self, wanted: Iterable[str], terms: frozenset[str]) -> float:
        """How much of the wanted words of the question, by weight, the terms have."""
        weights = {term: self.weights.get(term, 0) for term in wanted}
        return sum(weight for term, weight in weights.items() if has_term(term, terms)) / (sum(weights.values()) or 1)

    def _said_of_names(self, text: str) -> str:
        return text if self._asks_aside else said_of(self.named, text, self.language)

    @cached_property
    def _asks_aside(self) -> bool:
        return stands_aside(self.named, self.text, self.language)

    def misleads(self, text: str) -> bool:
        """Whether the text names what is asked about only in passing, and gives no figure of its own for it."""
        return bool(self.kind) and self._said_of_names(text) != text and not self.fits(text)

    def fits(self, text: str) -> bool:
        """Whether the text holds the kind of thing asked for."""
        text = self._said_of_names(text)
        if self.kind == "date":
            return _DATE.search(text) is not None
        new = [figure for figure in figures(text, self.language) if figure.value not in self._own_figures]
        units = _KINDS[self.kind][1].split() if self.kind else []
        if units:  # a figure with no unit that we know may still have one: a foot mark, a rupee sign
            return any(
                figure.unit in units or _OTHER_UNIT.search(text[max(0, figure.start - 4) : figure.end + 9])
                for figure in new
            )
        if self._counted and self._counted.isdisjoint([*self.language.terms(text), *(figure.unit for figure in new)]):
            return False
        return (
            any(not figure.is_date for figure in new)
            or (bool(new) and self.language.code != "en")
            or bool(_ONE.search(text))
        )
