"""Numbers with their units, so that `1,200`, `1200` and `1.2 thousand` are one value."""

import re
from dataclasses import dataclass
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
_NOT_A_LETTER = r"(?![a-zа-я])"
_FIGURE = re.compile(
    r"(?P<sign>(?<![^\s(])[-−](?=[$€£¥]?\d))?(?:(?P<currency>[$€£¥]) ?)?"
    r"(?:(?P<digits>\d{1,3}(?:[ \u00a0\u202f]000|[\u00a0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*)(?:st|nd|rd|th)?"
    rf"|\b(?P<word>{'|'.join(_WORDS)}|a(?= (?:hundred|thousand|million|billion)))\b"
    rf"(?:-(?P<ones>{'|'.join(_WORDS)})\b)?)"
    rf"(?:[ \u00a0-]?(?P<scale>{'|'.join(sorted(_SCALE_OF, key=len, reverse=True))}){_NOT_A_LETTER}"
    r"|(?P<letter>[kmb])\b(?!/))?"
    rf"(?:[ \u00a0-]?(?P<unit>{'|'.join(map(re.escape, sorted(_UNIT_OF, key=len, reverse=True)))}){_NOT_A_LETTER})?"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DAY = re.compile(rf"{_MONTH}\.? #|# (?:of )?{_MONTH}|\d{{4}}-\d\d-#")
_RANGE = re.compile(r"\s*(?:to|and|or|-|–|—)\s*")


@dataclass(frozen=True)
class Figure:
    value: Decimal | str  # text, if it is a version such as 7.1.0
    unit: str
    start: int
    end: int
    is_day: bool = False

    @property
    def kind(self) -> str:
        """Figures of one kind could be mistaken for each other."""
        is_year = isinstance(self.value, Decimal) and self.end - self.start <= 4 and 1000 <= self.value <= 2200
        return self.unit or ("day of month" if self.is_day else "year-number" if is_year else "")

    @property
    def is_date(self) -> bool:
        return self.kind in ("day of month", "year-number")


def figures(text: str, language: Language) -> list[Figure]:
    found: list[Figure] = []
    for match in _FIGURE.finditer(text.lower()):
        if match["word"] in ("one", "first", "second") and not (match["scale"] or match["unit"]):
            continue  # these are mostly not counts
        value = _value(match["digits"], language) if match["digits"] else Decimal(_WORDS.get(match["word"], 1))
        unit = _UNIT_OF.get(match["currency"] or match["unit"], "")
        power = _SCALE_OF.get(match["scale"], 0)
        if match["letter"] == "m" and not unit and text[match.start("letter") :][:1] == "m":
            unit = "m"
        elif match["letter"]:
            power = {"k": 3, "m": 6, "b": 9}[match["letter"]]
        if isinstance(value, Decimal):
            value = (value + _WORDS.get(match["ones"], 0)) * 10**power * (-1 if match["sign"] else 1)
        if found and unit and not found[-1].kind and _RANGE.fullmatch(text, found[-1].end, match.start()):
            low = found.pop()  # in "5 to 10 kg" the unit belongs to both
            found.append(Figure(low.value, unit, low.start, low.end))
        start, end = match.span()
        if found and found[-1].is_date and re.fullmatch(r"\d{4}[-–/]\d\d(?![-/\d]).?", text[found[-1].start : end + 1]):
            value = Decimal(text[found[-1].start :][:2] + text[start:end])  # 2018–19
        near = text[max(0, start - 11) : start] + "#" + text[end : end + 14]
        found.append(Figure(value, unit, start, end, len(match["digits"] or "...") < 3 and bool(_DAY.search(near))))
    return found


def unit_named(word: str) -> str:
    return _UNIT_OF.get(word.lower(), "")


def _value(digits: str, language: Language) -> Decimal | str:
    group, point = (",", ".") if language.code in ("en", "zh", "ja", "ko", "he", "ar") else (".", ",")
    plain = re.sub(r"\s", "", digits)
    if re.fullmatch(rf"[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}}(\{point}\d+)?", plain):
        plain = plain.replace(group, "")
    try:
        return Decimal(plain.replace(",", ".")) if len(plain) < 25 else plain
    except InvalidOperation:
        return plain
