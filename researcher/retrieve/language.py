"""Words, their stems, and how much each one tells, in the question's language."""

import math
import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from wordfreq import available_languages, get_frequency_dict

HAN = "\u3040-\u30ff\u3400-\u9fff"  # with kana: scripts written without spaces
HAN_RUN = re.compile(f"[{HAN}]+")
TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[\u0900-\u0963\u0971-\u0dff]+|[^\W\d_{HAN}]+|[{HAN}]+")
NAMES = {
    "en": "English", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech", "da": "Danish",
    "de": "German", "el": "Greek", "es": "Spanish", "et": "Estonian", "fa": "Persian", "fi": "Finnish", "fr": "French",
    "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian", "is": "Icelandic",
    "it": "Italian", "ja": "Japanese", "ko": "Korean", "lt": "Lithuanian", "lv": "Latvian", "nl": "Dutch",
    "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak",
    "sl": "Slovenian", "sr": "Serbian", "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_DECIMAL_POINT = {"en", "ar", "bn", "fa", "he", "hi", "ja", "ko", "sw", "ta", "te", "th", "tl", "ur", "zh"}
ENGLISH_ODDS = 30  # how much likelier another language must be. A few keywords or a name look like any language.
_FUNCTION_WORDS = """
a about also am an and any are as at be been being both but by can could d did do does doing done each for from had has
have having he her here hers him his how i if in into is it its itself just ll m many may me might much must my no nor
not of on one onto or our ours re s shall she should so some such t than that the their theirs them then there these
they this those through thus to too upon us ve very via was we were what when where whether which while who whom whose
why will with within would you your yours however actually really additionally furthermore moreover don doesn didn isn
"""
RAREST = 4.5
_detecting = threading.Lock()
_ACCENTS = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Lower-case words and numbers. Chinese and Japanese become overlapping pairs of characters."""
    return TOKEN.findall(pair_han(text.lower()))


def pair_han(text: str) -> str:
    if text.isascii():
        return text
    return HAN_RUN.sub(lambda run: f" {' '.join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1)))} ", text)


class Language:
    """A term is a content word's stem. Its weight grows with its rarity in everyday text, from 0.5 to 4.5."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.name = NAMES[code]
        self.decimal_mark = "." if code in _DECIMAL_POINT else ","
        self._stemmer = Stemmer.Stemmer(self.name.lower(), 0) if self.name.lower() in Stemmer.algorithms() else None
        self._lock = threading.Lock()  # a stemmer serves one thread at a time
        frequencies = get_frequency_dict(code, "small") if code in available_languages("small") else {}
        common = [] if code == "en" else [word for word, share in frequencies.items() if share > 1.5e-3]
        self._stop = frozenset([*_FUNCTION_WORDS.split(), *common])
        self._terms: dict[str, str] = {}
        self._shares: dict[str, float] = {}
        stems = self._stemmer.stemWords(list(frequencies)) if self._stemmer else frequencies
        for stem, share in zip(map(_fold, stems), frequencies.values(), strict=True):
            self._shares[stem] = self._shares.get(stem, 0) + share

    def term(self, word: str) -> str:
        """A lower-case word's term, or "" for a function word."""
        term = self._terms.get(word)
        if term is None:
            if len(self._terms) > 200_000:
                self._terms.clear()
            term = self._terms[word] = "" if word in self._stop else _fold(self.stem(word))
        return term

    def stem(self, word: str) -> str:
        if word[0].isdigit():
            return word.replace(",", "")
        with self._lock:
            return str(self._stemmer.stemWord(word)) if self._stemmer else word

    def terms(self, text: str) -> list[str]:
        known, term = self._terms, self.term
        return [found for word in words(text) if (found := known.get(word) or term(word))]

    def weight(self, term: str) -> float:
        if term[0].isdigit():
            return 3.0
        share = self._shares.get(term)
        return max(0.5, min(RAREST, -2 - math.log10(share))) if share else 3.0 if HAN_RUN.match(term) else RAREST

    def weights(self, text: str) -> dict[str, float]:
        return {term: self.weight(term) for term in self.terms(text)}


def _fold(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", word))


@cache
def language(code: str) -> Language:
    return Language(code)


@cache
def _detector() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=1024)
def language_of(text: str) -> Language:
    """English wins when it is close."""
    if not text:
        return language("en")
    with _detecting:
        chances = dict(_detector().rank(text[:1000]))
    best = next(code for code in chances if code in NAMES)
    return language(best if chances[best] > ENGLISH_ODDS * chances["en"] else "en")


def has_term(term: str, terms: frozenset[str]) -> bool:
    """Whether it is there, or the same with an ending, as `Ethiopian` is of `Ethiopia`."""
    if term in terms or len(term) < 5:
        return term in terms
    alike = (other for other in terms if len(other) > 4 and abs(len(other) - len(term)) < 4)
    return any(other.startswith(term) or term.startswith(other) for other in alike)
