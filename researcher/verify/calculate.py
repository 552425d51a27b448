"""Arithmetic on cited figures. The model names the operands; code finds them in the facts, and computes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from ..retrieve.figures import MONTHS, Figure, figures, months
from ..retrieve.language import Language

# Each with the most operands that it takes.
ARITHMETIC = {"difference": 2, "ratio": 2, "age": 2, "sum": 6}
ORDERINGS = dict.fromkeys(("smallest", "largest", "earliest", "latest"), 6)
OPERATIONS = ARITHMETIC | ORDERINGS
# Each unit in the first of its line.
_CONVERSIONS = (
    "g 1 mg .001 kg 1000 lb 453.59237 oz 28.349523125",
    "m 1 mm .001 cm .01 km 1000 inch .0254 ft .3048 yd .9144 mi 1609.344",
    "sec 1 ms .001 min 60 h 3600 day 86400 week 604800",
    "hz 1 khz 1e3 mhz 1e6 ghz 1e9",
    "w 1 kw 1e3 mw 1e6 gw 1e9",
    "l 1 ml .001",
    "mb 1 gb 1e3 tb 1e6",
)
_BASES = {
    unit: (line.split()[0], Decimal(factor))
    for line in _CONVERSIONS
    for unit, factor in zip(line.split()[::2], line.split()[1::2], strict=True)
}


@dataclass(frozen=True)
class Operand:
    name: str
    text: str
    value: Decimal  # in its base unit. A date is YYYYMMDD, with 00 for what isn't given.
    base: str  # its base unit and its rate, or "date"
    first: Figure

    @property
    def told(self) -> str:
        return f"{self.text} ({self.name})"


def operand(name: str, text: str, facts: str, language: Language) -> Operand | None:
    """None unless the text is one figure, date or compound such as "2 h 5 min", and the facts have all of it."""
    name = name.replace(":", "")  # a colon parts a result from its working
    known, given = figures(facts, language), figures(text, language)
    if any(one.unit for one in given):  # a year beside a measure is only a label
        given = [one for one in given if not one.may_be_year]
    found = [match for one in given if (match := next(filter(one.equals, known), None))]
    values = [one.value for one in found if isinstance(one.value, Decimal)]
    if not values or len(values) != len(given) or not months(f"in {text}") <= months(f"in {facts}"):
        return None
    if year := next((value for one, value in zip(found, values, strict=True) if one.may_be_year), None):
        month = next((MONTHS.index(month) + 1 for month in months(f"in {text}")), 0)
        day = next((value for one, value in zip(given, values, strict=True) if one.is_day), 0)
        return Operand(name, text, year * 10_000 + month * 100 + day, "date", found[0])
    bases = [_BASES.get(one.unit, (one.unit, Decimal(1))) for one in found]
    if len(found) > 1 and (len({base for base, _ in bases}) > 1 or len({one.unit for one in found}) < len(found)):
        return None  # a range, or two things
    value = sum((value * factor for value, (_, factor) in zip(values, bases, strict=True)), Decimal())
    return Operand(name, " ".join(one.text for one in found), value, f"{bases[0][0]}/{found[0].per}", found[0])


def calculate(operation: str, operands: Sequence[Operand]) -> str:
    """The result and then its working, or "" if the operands don't suit the operation or one another."""
    if len(operands) < 2 or len({one.base for one in operands}) > 1:
        return ""
    low, *_, high = ordered = sorted(operands, key=lambda one: one.value)
    dates, two = low.base == "date", len(operands) == 2
    if operation in ORDERINGS and len({one.value for one in operands}) > 1:
        if dates and low.value // 10_000 == high.value // 10_000 and not (low.value % 100 and high.value % 100):
            return ""  # the same year, and no days to tell them apart
        ordered, sign = (ordered, " < ") if operation in ("smallest", "earliest") else (ordered[::-1], " > ")
        return f"{ordered[0].name}: {sign.join(one.told for one in ordered)}."
    if operation in ("age", "difference") and dates and two:
        exact = low.value % 100 and high.value % 100
        years = (high.value - low.value) // 10_000 if exact else high.value // 10_000 - low.value // 10_000
        return f"{'' if exact else 'About '}{years} years: {high.told} − {low.told}."
    if operation == "difference" and two and not dates:
        return f"{_amount(high.value - low.value, low.first, ' percentage points')}: {high.told} − {low.told}."
    if operation == "sum" and not dates:
        total = sum((one.value for one in operands), Decimal())
        return f"{_amount(total, low.first, '%')}: {' + '.join(one.told for one in operands)}."
    if operation == "ratio" and two and not dates and low.value > 0:
        return f"{_number(high.value / low.value)} times: {high.told} ÷ {low.told}."
    return ""


def looks_worked_out(text: str, facts: str, language: Language) -> bool:
    """Whether it has a figure that the facts lack, but that is the sum or difference of two of theirs."""
    ours, theirs = ({one.value for one in figures(said, language)} for said in (text, facts))
    pairs = combinations((value for value in theirs if isinstance(value, Decimal)), 2)
    return any({one + other, abs(one - other)} & (ours - theirs) for one, other in pairs)


def is_worked_from(text: str, quotes: Sequence[str], language: Language) -> bool:
    """Whether `calculate` gives this text again, from operands that the quotes have."""
    operands = []
    for told in re.split(r"(?<=\)) [<>+−÷] ", text.partition(": ")[2].removesuffix(".")):
        figure, _, name = told.removesuffix(")").partition(" (")
        if not (found := operand(name, figure, " ".join(quotes), language)):
            return False
        operands.append(found)
    return any(calculate(operation, operands) == text for operation in OPERATIONS)


def _amount(value: Decimal, like: Figure, percent: str) -> str:
    """A value in a base unit, written in the unit of `like`."""
    number = _number(value / _BASES.get(like.unit, ("", Decimal(1)))[1])
    rate = f" per {like.per}" * bool(like.per)
    if like.unit in ("$", "€", "£", "¥"):
        return f"{like.unit}{number}{rate}"
    return number + (percent if like.unit == "%" else f" {like.unit}".rstrip()) + rate


def _number(value: Decimal) -> str:
    places = max(2, 1 - value.adjusted())  # a small result keeps two digits
    return f"{value:,.{places}f}".rstrip("0").removesuffix(".")
