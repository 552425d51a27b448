"""Ways in which a sentence can share its source's words and still say something else."""

import re
from collections.abc import Sequence

from ..retrieve.asides import said_of, stands_aside
from ..retrieve.figures import Figure, figures
from ..retrieve.language import TOKEN, Language, words
from ..retrieve.names import months, name_spans, names
from ..retrieve.passages import Sentence

MISSING = " is not in the source"  # how the reason ends, for a figure or a name
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just|until|least)\b)|no(?![.-]| (?:doubt|fewer|less|more|matter)\b)|never|cannot|neither|nor|"
    r"none|without|unable|(?:fail|refus|declin)(?:s|es|ed)? to|nicht|kein\w*|nie|nunca|pas|jamais|не|нет|никогда)\b|"
    r"n['’]t\b|[不没未]"
)
_CLAUSE_END = re.compile(r"[,;:()—，；]|\b(?:but|and|while|whereas|although|though|because|which|who|when|if|until)\b")
_OPPOSITES = [
    (set(one.split()), set(other.split()))
    for one, other in (
        ("more higher greater larger bigger above over exceeds exceeding", "less fewer lower smaller below under"),
        ("most highest greatest largest biggest maximum", "least fewest lowest smallest minimum"),
        (
            "increase increases increased increasing rise rises rose risen rising grew grow grows growing raises "
            "raised",
            "decrease decreases decreased decreasing fall falls fell fallen falling decline declines declined "
            "declining drop drops dropped shrank shrink reduce reduces reduced reducing lowers lowered",
        ),
        ("before earlier prior", "after later"), ("first earliest", "last latest"), ("better best", "worse worst"),
        ("faster fastest quicker", "slower slowest"), ("longer longest taller tallest", "shorter shortest"),
        ("older oldest", "younger youngest newer newest"), ("heavier heaviest", "lighter lightest"),
        ("cheaper cheapest cheap", "expensive costlier pricier dearer"), ("stronger strongest", "weaker weakest"),
        ("warmer hotter hottest", "colder cooler coldest"), ("won wins win", "lost loses lose"), ("high", "low"),
        ("north northern", "south southern"), ("east eastern", "west western"), ("majority", "minority"),
        ("safe harmless", "unsafe dangerous harmful"),
        ("allowed permitted legal", "banned forbidden prohibited illegal"),
        ("accepted approved", "rejected denied"), ("always often", "rarely seldom"), ("opened", "closed"),
    )
]  # fmt: skip


def find_fault(claim: str, support: Sequence[Sentence], language: Language) -> str:
    """Why the support doesn't back the claim, or "" if nothing is found."""
    tests = (_wrong_figure, _wrong_name, _wrong_quotation, _flipped_negation, _flipped_comparison, _swapped_roles)
    return next(filter(None, (test(claim, support, language) for test in tests)), "")


def _wrong_figure(claim: str, support: Sequence[Sentence], language: Language) -> str:
    stated = [(figure, sentence) for sentence in support for figure in figures(sentence.reading, language)]
    above = " ".join({f"{sentence.block.title} {sentence.block.heading}" for sentence in support})
    own = figures(claim, language)
    subject = [term for term in language.terms(claim) if term.isalpha() and not months(term.title())][:1]
    subject = [] if stands_aside(subject, claim, language) else subject
    for figure in own:
        text = claim[figure.start : figure.end]
        same = [(other, sentence) for other, sentence in stated if _agree(figure, other, sentence, language)]
        if not same:
            if any(other.value == figure.value and other.unit == figure.unit for other in figures(above, language)):
                continue
            return f"{text}{MISSING}"
        around = _closeness(claim, figure, own, language)

        def affinity(other: Figure, sentence: Sentence, around: dict[str, float] = around) -> float:
            there = _closeness(sentence.reading, other, [f for f, s in stated if s is sentence], language)
            nearby = sentence.context.union(*(neighbour.terms for neighbour in sentence.neighbours))
            return sum(
                near * language.weight(term) * there.get(term, 0.1 * (term in nearby)) for term, near in around.items()
            )

        ours = max(affinity(*pair) for pair in same)
        rivals = [pair for pair in stated if pair[0].kind == figure.kind and pair[0].value != figure.value]
        # A rival that the claim also gives is more likely a second fact than a swap.
        claimed = {other.value for other in own}
        outdone = any(affinity(*pair) > (1.6 if pair[0].value in claimed else 1.3) * ours for pair in rivals)
        dates_the_page = figure.is_date and any(is_dateline(sentence) for _, sentence in same)
        told = (figures(said_of(subject, sentence.reading, language), language) for _, sentence in same)
        outdone |= all(other.value != figure.value for found in told for other in found)
        if around and (outdone or not (ours or dates_the_page)):
            return f"the source says {text} of something else"
    if wrong := months(claim) - months(" ".join([above, *(sentence.reading for sentence in support)])):
        return f"{min(wrong).title()}{MISSING}"
    return ""


def is_dateline(sentence: Sentence) -> bool:
    """A short line with a month and a year, and no full stop: it dates the page, not any one thing in it."""
    text = sentence.text
    return len(text) < 70 and not text.endswith(".") and re.search(r"\d{4}", text) is not None and bool(months(text))


def _agree(figure: Figure, other: Figure, sentence: Sentence, language: Language) -> bool:
    if figure.value != other.value:
        return False
    if figure.unit and not other.unit:  # a table gives the unit in its header; "aged 40" gives none
        return figure.unit in ("yr", "ad") or figure.unit in re.findall(r"[^\W\d]+|\S", sentence.reading.lower())
    return not figure.unit or figure.unit == other.unit


def _closeness(text: str, figure: Figure, others: Sequence[Figure], language: Language) -> dict[str, float]:
    """How closely each word is tied to the figure. Distance, clause ends and like figures in between loosen the tie."""
    ties: dict[str, float] = {}
    for word in TOKEN.finditer(text):
        if word.end() > figure.start and word.start() < figure.end:
            continue
        start, end = (word.end(), figure.start) if word.start() < figure.start else (figure.end, word.start())
        rivals = sum(start <= other.start < end and other.kind == figure.kind for other in others)
        breaks = len(_CLAUSE_END.findall(text, start, end))
        for term in language.terms(word[0]):
            ties[term] = max(ties.get(term, 0), 0.6**rivals * 0.6 ** min(breaks, 2) / (1 + (end - start) / 80))
    return ties


def _wrong_name(claim: str, support: Sequence[Sentence], language: Language) -> str:
    here = frozenset().union(*(sentence.terms | sentence.context for sentence in support))
    nearby = here.union(*(neighbour.terms for sentence in support for neighbour in sentence.neighbours))
    for span in name_spans(claim, language):
        terms = [term for name in names(f"x {span}", language) for term in name if len(term) > 1]
        if not months(span) and any(term not in nearby and not has_form_of(term, nearby) for term in terms):
            return f"“{span}”{MISSING}"
    return _displaced_name(claim, support, language)


def _displaced_name(claim: str, support: Sequence[Sentence], language: Language) -> str:
    """A name that the source has somewhere, standing where the source has another."""
    ours = ["", *TOKEN.findall(claim), ""]
    said = {word.lower() for word in ours}
    slots = [slot for sentence in support for slot in _slots(["", *TOKEN.findall(sentence.reading), ""])]
    for before, name, after in _slots(ours):
        rivals = []
        for left, other, right in slots:
            fit = sum(2 if language.term(a) else 1 for a, b in ((before, left), (after, right)) if a and a == b)
            if other == name and fit:
                break
            if fit >= 2 and other.lower() not in said and language.term(other.lower()):
                rivals.append(other)
        else:
            if rivals and language.term(name.lower()) and name.lower() not in words(support[0].reading):
                return f"the source has “{rivals[0]}” where it has “{name}”"
    return ""


def _slots(text: list[str]) -> list[tuple[str, str, str]]:
    """Each capitalised word inside a sentence, between its neighbours."""
    triples = zip(text, text[1:], text[2:], strict=False)
    return [(left.lower(), word, right.lower()) for left, word, right in triples if left and word[0].isupper()]


def has_term(term: str, terms: frozenset[str]) -> bool:
    return term in terms or has_form_of(term, terms)


def has_form_of(term: str, terms: frozenset[str]) -> bool:
    """Whether one is the other with an ending, as `Ethiopian` is of `Ethiopia`."""
    return len(term) > 4 and any(
        len(other) > 4 and abs(len(other) - len(term)) < 4 and (other.startswith(term) or term.startswith(other))
        for other in terms
    )


def _wrong_quotation(claim: str, support: Sequence[Sentence], language: Language) -> str:
    source = " ".join(words(" ".join(f"{sentence.block.title} {sentence.text}" for sentence in support)))
    for quotation in re.findall(r'["“«„]([^"“”«»]{2,})["”»“]', claim):
        is_title = sum(word[0].islower() for word in quotation.split()) * 2 < len(
            quotation.split()
        )  # checked as a name
        if not is_title and any(" ".join(words(part)) not in source for part in re.split(r"\.\.\.|…", quotation)):
            return f"the quotation “{quotation}” is not in the source"
    return ""


def _negated(text: str, language: Language) -> list[list[str]]:
    """For each negation, the first words that it governs."""
    lower = text.lower()
    scopes = (_CLAUSE_END.split(lower[match.end() :], 1)[0] for match in _NEGATION.finditer(lower))
    return [language.terms(scope)[:3] for scope in scopes]


def _flipped_negation(claim: str, support: Sequence[Sentence], language: Language) -> str:
    ours = _negated(claim, language)
    theirs = [(scope, sentence) for sentence in support for scope in _negated(sentence.reading, language)]
    denied = {term for scope, _ in theirs for term in scope}
    said = frozenset().union(*(sentence.terms for sentence in support))
    for scope in ours:
        if not theirs or (said.intersection(scope) and denied.isdisjoint(scope)):
            return "the source doesn't deny it"
    stated = set(language.terms(claim)).difference(*ours)
    for scope, sentence in theirs:
        shared = stated.intersection(scope)
        # A word that the source also uses outside the negation may be what the claim repeats.
        only_denied = [term for term in shared if language.terms(sentence.reading).count(term) == 1]
        elsewhere = frozenset().union(*(other.terms for other in support[: support.index(sentence)]))
        if set(only_denied) - elsewhere and (scope[0] in shared or len(shared) > 1):
            return "the source denies it"
    return ""


def _flipped_comparison(claim: str, support: Sequence[Sentence], language: Language) -> str:
    ours = words(claim)
    theirs = words(" ".join(sentence.reading for sentence in support))
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            used = one.intersection(ours)
            if used and not other.isdisjoint(theirs):
                if one.isdisjoint(theirs) and other.isdisjoint(ours):
                    return f"the source says the opposite of “{min(used)}”"
                # With both in the source, "less power" is still wrong where it says only "more power".
                after = [
                    _following(side, text, language) for side, text in ((one, ours), (other, theirs), (one, theirs))
                ]
                if after[0] & after[1] - after[2]:
                    return f"the source says the opposite of “{min(used)}”"
    return ""


def _following(marks: set[str], text: list[str], language: Language) -> set[str]:
    return {
        term
        for i, word in enumerate(text)
        if word in marks
        for term in language.terms(" ".join(text[i + 1 : i + 3]))[:1]
    }


def _swapped_roles(claim: str, support: Sequence[Sentence], language: Language) -> str:
    """`A bought B` against `B bought A`, and `A is larger than B` against `B is larger than A`."""
    ours = words(claim)
    named = {term for name in names(f"x {claim}", language) for term in name}
    for sentence in support:
        theirs = words(sentence.reading)
        if ("by" in ours) != ("by" in theirs):
            continue
        for pivot in set(ours) & set(theirs):
            if ours.count(pivot) > 1 or theirs.count(pivot) > 1:
                continue
            if pivot != "than" and not _is_action(pivot, ours, theirs, named, language):
                continue
            (before, after), (left, right) = (_sides(text, pivot, language) for text in (ours, theirs))
            forward, backward = before & right - left, after & left - right
            if pivot != "than":
                forward, backward = forward & named, backward & named
            turned = any(not one.isdisjoint(ours) and not other.isdisjoint(theirs) and one.isdisjoint(theirs)
                         for pair in _OPPOSITES for one, other in (pair, pair[::-1]))  # fmt: skip
            if forward and backward and not turned:
                return "the source has the roles the other way round"
    return ""


def _is_action(word: str, ours: list[str], theirs: list[str], named: set[str], language: Language) -> bool:
    """Whether the word stands directly between two names in both texts, as a verb does."""

    def between_names(text: list[str]) -> bool:
        at = text.index(word)
        before, after = (
            language.terms(" ".join(text[max(0, at - 2) : at])),
            language.terms(" ".join(text[at + 1 : at + 3])),
        )
        return bool(before and after) and before[-1] in named and after[0] in named

    term = language.term(word)
    return (
        bool(term)
        and term not in named
        and not word.startswith(("marr", "met"))
        and all(map(between_names, (ours, theirs)))
    )


def _sides(text: list[str], pivot: str, language: Language) -> tuple[set[str], set[str]]:
    at = text.index(pivot)
    return set(language.terms(" ".join(text[:at]))), set(language.terms(" ".join(text[at + 1 : at + 6])))
