"""Numbers with their units, so that `1,200`, `1200` and `1.2 thousand` are one value."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from .language import Language

_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_WORDS = {
    **{word: value for value, word in enumerate(f"zero one {_SMALL} eighteen nineteen".split())},
    **{word: 10 * tens for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "dozen": 12,
    "twice": 2,
}
_SCALES = {
    2: "hundred", 3: "thousand tausend mil тыс тысяч тысячи 千", 4: "万", 8: "亿", 12: "trillion tn",
    6: "million millions mn millionen millones millón млн миллион миллиона миллионов 百万",
    9: "billion billions bn milliarde milliarden млрд миллиард миллиарда миллиардов",
}  # fmt: skip
_UNITS = """
% percent per-cent pct prozent; $ dollar dollars usd; € euro euros eur; £ gbp; ¥ yen yuan; cent cents ¢;
mm millimeter millimetre; cm centimeter centimetre; m meter metre; km kilometer kilometre; nm nanometer nanometre;
inch inches; ft foot feet; mi mile; yd yard; acre; ha hectare; mg milligram; mcg µg microgram; g gram; kg kilogram kilo;
lb pound; oz ounce; ton tonne; ml milliliter millilitre; l liter litre; gal gallon; ms millisecond; sec second;
min minute; h hr hour; day; week; month; yr year; decade; century centuries; °c celsius; °f fahrenheit; w watt;
kw kilowatt; mw megawatt; gw gigawatt; wh; kwh; mwh; mah; v volt; hz hertz; khz; mhz; ghz; kb kilobyte; mb megabyte;
gb gigabyte; tb terabyte; mph; km/h kph kmh; db decibel; lm lumen; bc bce; ad ce; am a.m; pm p.m
"""
_SCALE_OF = {word: power for power, group in _SCALES.items() for word in group.split()}
_UNIT_OF = {
    name.replace("-", " ") + plural: group.split()[0]
    for group in _UNITS.split(";")
    for name in group.split()
    for plural in ("", "s" * (len(name) > 2 or name in ("hr", "lb", "yr")))
}
_PERIODS = {"hourly": "h", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "yr", "annually": "yr"}
_BOUNDS = {
    "about": "about|around|roughly|approximately|some|close to|circa|~",
    "over": "over|more than|at least|above|exceeding",
    "under": "nearly|almost|under|less than|fewer than|below",
    "limit": "up to|at most",
}
ROUNDED, BOUNDED = Decimal("0.06"), Decimal("0.2")  # how far "about 80" and "over 80" may be from the true figure
_NOT_A_LETTER = r"(?![a-zа-я])"
_UNIT = "|".join(map(re.escape, sorted(_UNIT_OF, key=len, reverse=True)))
_FIGURE = re.compile(
    rf"(?:(?<![a-z])(?:just )?(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _BOUNDS.items())}) ?)?"
    r"(?P<number>(?P<sign>(?<![^\s(])[-−](?=[$€£¥]?\d))?(?:(?:US)?(?P<currency>[$€£¥]) ?)?"
    r"(?:(?P<digits>\d{1,3}(?:[ \u00a0\u202f]000|[\u00a0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*)(?:st|nd|rd|th)?"
    r"(?P<raised>(?<![\d.,]\d\d)(?<=10)⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}|\^-?\d{1,2})?"
    rf"|\b(?P<word>{'|'.join(_WORDS)}|a(?= (?:hundred|thousand|million|billion)))\b"
    rf"(?:-(?P<ones>{'|'.join(_WORDS)})\b)?)"
    rf"(?:[ \u00a0-]?(?P<scale>{'|'.join(sorted(_SCALE_OF, key=len, reverse=True))}){_NOT_A_LETTER}"
    r"|(?P<letter>[kmb])\b(?!/))?"
    rf"(?:[ \u00a0-]?(?P<unit>{_UNIT}){_NOT_A_LETTER})?)"
    rf"(?=(?:(?: ?/ ?| (?:per|an?|each|every) )(?P<per>{_UNIT})| (?P<period>{'|'.join(_PERIODS)}))\b)?",
    re.IGNORECASE,
)
MONTHS = "January February March April May June July August September October November December".split()
_MONTH_NAME = rf"\b({'|'.join(f'{month[:3]}(?:{month[3:]})?' for month in MONTHS)}|Sept)\b"
_MONTH = re.compile(rf"{_MONTH_NAME}\.?,? (?=\d)|(?<=[\da-z] ){_MONTH_NAME}(?! [A-Z])|\b\d{{4}}-(0[1-9]|1[0-2])-\d\d")
_DAY = re.compile(rf"{_MONTH_NAME}\.? #|# (?:of )?{_MONTH_NAME}|\d{{4}}-\d\d-#")
_RANGE = re.compile(r"\s*(?:to|and|or|-|–|—)\s*")


@dataclass(frozen=True)
class Figure:
    value: Decimal | str  # text, if it is a version such as 7.1.0
    unit: str
    start: int
    end: int
    text: str
    per: str = ""  # the unit under it, in a rate
    bound: str = ""  # about, over, under or limit
    spelt: bool = False  # in words
    power: int = 0  # of ten: 6 in "2.4 million"
    or_else: Decimal | None = None  # another reading: 5 million in "5 to 10 million", 2019 in "2018–19"
    is_day: bool = False
    counts: str = ""  # the term after it, as in "2000 people"

    @property
    def may_be_year(self) -> bool:
        bare = re.fullmatch(r"\D*\b(1\d|2[01])\d\d", self.text) is not None
        return bare and not self.unit

    def comparable(self, other: "Figure") -> bool:
        """A unit that only one of them gives may stand elsewhere, as in a table's header."""
        return all(
            not ours or not theirs or ours == theirs
            for ours, theirs in ((self.unit, other.unit), (self.per, other.per))
        )

    def equals(self, other: "Figure") -> bool:
        return self.comparable(other) and bool({self.value, self.or_else} & {other.value, other.or_else} - {None})

    def rounds(self, exact: "Figure") -> bool:
        """Whether it is a rounder number that is near, and is marked so unless decimals are all that it drops."""
        ours, theirs = self.value, exact.value
        if isinstance(ours, str) or isinstance(theirs, str) or not self.comparable(exact) or min(ours, theirs) <= 0:
            return False
        step, error = _step(ours), abs(ours - theirs)
        if step <= _step(theirs) or exact.bound not in ("", "about", self.bound) or self.is_day or exact.is_day:
            return False
        if self.bound == "limit" or (exact.may_be_year and self.may_be_year and not self.counts == exact.counts != ""):
            return False
        if self.bound in ("over", "under"):
            return (theirs > ours) == (self.bound == "over") and error <= BOUNDED * theirs
        near = error <= step / 2 and error <= ROUNDED * theirs
        return near and (bool(self.bound) or _step(theirs) < 10**exact.power >= step)


def _step(value: Decimal) -> Decimal:
    """What its last digit other than 0 is worth."""
    return Decimal(10) ** int(value.normalize().as_tuple().exponent)


def figures(text: str, language: Language) -> list[Figure]:
    found: list[Figure] = []
    for match in _FIGURE.finditer(text):
        part = {name: value.lower() for name, value in match.groupdict("").items()}
        value = _value(part["digits"], language) if part["digits"] else Decimal(_WORDS.get(part["word"], 1))
        unit, power = _UNIT_OF.get(part["currency"] or part["unit"], ""), _SCALE_OF.get(part["scale"], 0)
        if match["letter"] == "m" and found and found[-1].unit == "h" and match.start() - found[-1].end < 2:
            unit = "min"  # as in 2h 5m
        elif match["letter"] == "m" and not unit and not (found and found[-1].unit in ("$", "€", "£", "¥")):
            unit = "m"
        elif part["letter"]:
            power = {"k": 3, "m": 6, "b": 9}[part["letter"]]
        if isinstance(value, Decimal) and value and part["raised"]:  # on other numbers it is a footnote's mark
            value **= int(unicodedata.normalize("NFKC", part["raised"]).replace("−", "-").lstrip("^"))
        if isinstance(value, Decimal):
            value = (value + _WORDS.get(part["ones"], 0)) * 10**power * (-1 if part["sign"] else 1)
        start, end = match.span("number")
        around = text[max(0, start - 11) : start] + "#" + text[end : end + 14]
        figure = Figure(
            value, unit, match.start(), end, match[0], _UNIT_OF.get(part["per"]) or _PERIODS.get(part["period"], ""),
            next((name for name in _BOUNDS if part[name]), ""), bool(part["word"]), power,
            is_day=0 < len(part["digits"]) < 3 and bool(_DAY.search(around)),
            counts="".join(language.terms("".join(re.findall(r"# (\w+)", around)[-1:]))),
        )  # fmt: skip
        if found and _RANGE.fullmatch(text, found[-1].end, match.start()):
            found[-1], figure = _as_range(found[-1], figure)
        found.append(figure)
    return found


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The ends of a range share what only one of them says: a unit, a scale or a century."""
    if low.may_be_year and re.fullmatch(r"[0-9]{2}", high.text):
        return low, replace(high, or_else=Decimal(low.text[-4:-2] + high.text))
    if low.may_be_year:
        return low, high
    scaled = low.value * 10**high.power if isinstance(low.value, Decimal) and not low.power else None
    return replace(low, unit=low.unit or high.unit, per=low.per or high.per, or_else=scaled), high


def months(text: str) -> set[str]:
    """The months that an English text names, in full, in short or in an ISO date."""
    named = (MONTHS[int(number) - 1] if number else before or after for before, after, number in _MONTH.findall(text))
    return {month for name in named for month in MONTHS if month[:3] == name[:3]}


def _value(digits: str, language: Language) -> Decimal | str:
    group, point = (".", ",") if language.decimal_mark == "," else (",", ".")
    plain = re.sub(r"\s", "", digits)
    if re.fullmatch(rf"[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}}(\{point}\d+)?", plain):
        plain = plain.replace(group, "")
    try:
        return Decimal(plain.replace(",", ".")) if len(plain) < 25 else plain
    except InvalidOperation:
        return plain
