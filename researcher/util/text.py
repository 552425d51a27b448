"""Keep outside text harmless: no terminal codes, no hidden characters, no markup."""

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
_BREAKS = re.compile(r"\r\n?|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_HIDDEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff"
    r"\U000e0000-\U000e007f]"
)
# What Markdown viewers turn into a link by themselves.
ADDRESS = re.compile(r"(?:\b[a-z]{2,12}://|www\.|mailto:)[^\s`”]+|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]")


def clean(text: str) -> str:
    """Drop control characters, and make every kind of line break a newline."""
    return _HIDDEN.sub("", _BREAKS.sub("\n", _ESCAPES.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shorten(text: str, width: int) -> str:
    """Cut at a word, marking the cut."""
    return text if len(text) <= width else text[: width - 1].rsplit(" ", 1)[0] + "…"


def markdown_text(text: str) -> str:
    """Escape one line so that Markdown shows it as it is. Addresses become code, which is never a link."""
    escaped, start = "", 0
    for address in ADDRESS.finditer(text):
        escaped += _MARKUP.sub(r"\\\g<0>", text[start : address.start()]) + f"`{address[0]}` "
        start = address.end() + text.startswith(" ", address.end())
    escaped += _MARKUP.sub(r"\\\g<0>", text[start:])
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped.rstrip())  # or it would start a list


def parts(text: str, size: int) -> list[str]:
    """Cut a text into parts of at most `size` bytes, at line ends or spaces."""
    found: list[list[str]] = [[]]
    used = 0
    for piece in re.findall(r"[^\n]{1,600}(?:\s+|$)|[^\n]{1,600}|\n+", text):
        if used and used + len(piece.encode()) > size:
            found.append([])
            used = 0
        found[-1].append(piece)
        used += len(piece.encode())
    return ["".join(part).strip() for part in found]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"
