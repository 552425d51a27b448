"""Words, their stems, and how much each one tells, in the question's language."""

import math
import re
import threading
import unicodedata
from functools import cache

import Stemmer
from wordfreq import get_frequency_dict

HAN = "\u3040-\u30ff\u3400-\u9fff"  # with kana: scripts written without spaces
HAN_RUN = re.compile(f"[{HAN}]+")
TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+|[{HAN}]+")
NAMES = {
    "en": "English", "de": "German", "es": "Spanish", "fr": "French", "it": "Italian", "pt": "Portuguese",
    "nl": "Dutch", "sv": "Swedish", "pl": "Polish", "tr": "Turkish", "ru": "Russian", "uk": "Ukrainian",
    "el": "Greek", "ar": "Arabic", "he": "Hebrew", "ko": "Korean", "ja": "Japanese", "zh": "Chinese",
}  # fmt: skip
_SCRIPTS = [
    ("\u3040-\u30ff", ["ja"]), (HAN, ["zh"]), ("\uac00-\ud7af", ["ko"]), ("\u0400-\u04ff", ["ru", "uk"]),
    ("\u0370-\u03ff", ["el"]), ("\u0600-\u06ff", ["ar"]), ("\u0590-\u05ff", ["he"]),
]  # fmt: skip
_LATIN = ["en", "de", "es", "fr", "it", "pt", "nl", "sv", "pl", "tr"]
_FUNCTION_WORDS = """
a about also am an and any are as at be been being both but by can could d did do does doing done each for from had has
have having he her here hers him his how i if in into is it its itself just ll m many may me might much must my no nor
not of on one onto or our ours re s shall she should so some such t than that the their theirs them then there these
they this those through thus to too upon us ve very via was we were what when where whether which while who whom whose
why will with within would you your yours however actually really additionally furthermore moreover don doesn didn isn
"""
_ASKING = """
welche welcher welches welchem welchen wann wer wem wen wessen wo warum wieso woher viele viel wurde wurden
qué cuál cuáles cuándo dónde quién quiénes cuánto cuánta cuántos cuántas cómo quel quelle quels quelles combien pourquoi
какой какая какое какие каких каком какую какого каким сколько когда где почему кто кем куда зачем
什么 哪个 哪些 哪里 多少 为什 是什 怎么 如何 么时 时候
"""
RAREST = 4.5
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
        known = self.name.lower() in Stemmer.algorithms()
        self._stemmer = Stemmer.Stemmer(self.name.lower(), 0) if known else None
        self._lock = threading.Lock()  # a stemmer serves one thread at a time
        frequencies = get_frequency_dict(code, "small")
        common = [] if code == "en" else [word for word, share in frequencies.items() if share > 1.5e-3]
        self._stop = frozenset([*_FUNCTION_WORDS.split(), *([] if code == "en" else _ASKING.split()), *common])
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


def language_of(text: str) -> Language:
    """By script, then by which language's common words fit best. English wins when it is close."""
    letters = len(re.findall(r"[^\W\d_]", text))
    codes = next((codes for script, codes in _SCRIPTS if len(re.findall(f"[{script}]", text)) > letters / 6), _LATIN)
    # Names say nothing about the language around them.
    tokens = [word.lower() for i, word in enumerate(TOKEN.findall(text)[:60]) if i == 0 or word.islower()]

    def fit(code: str) -> float:
        shares = get_frequency_dict(code, "small")
        return sum(math.log10(shares.get(token, 1e-7)) + 7 for token in tokens)

    if len(codes) == 1 or fit(codes[0]) >= 2.7 * len(tokens):
        return language(codes[0])
    return language(max(codes, key=lambda code: fit(code) + 2.5 * (code == codes[0])))
