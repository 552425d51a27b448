"""Read a model's Markdown as sentences, list items, table rows and code. Only the format is read, not the meaning."""

import re
from dataclasses import dataclass

from ..results import Shape
from ..retrieve.passages import split_sentences
from ..util.text import one_line

_ITEM = re.compile(r"\s*(?:([-*•+])|[0-9]{1,2}[.)])\s+(.*)")
_INLINE = re.compile(
    r"`([^`]*)`|\*\*(?=\S)([^*]+)\*\*|(?<![\w*])\*(?=\w)([^*]+)(?<=\S)\*(?!\w)|\[([^\[\]]*)\]\([^()\s]*\)|"
    r"(?:(?<=[.!?\]])| )\[[0-9]{1,2}(?:, ?[0-9]{1,2})?\](?=[.,;\[]|$| [A-Z])"  # a source number, which only code sets
)


@dataclass(frozen=True)
class Piece:
    text: str
    shape: Shape = "sentence"

    @property
    def leads_in(self) -> bool:
        """Whether it only introduces what follows."""
        return self.shape != "code" and self.text.endswith((":", "："))


def pieces(reply: str, *, as_prose: bool = False) -> list[Piece]:
    """In order. While the reply grows, only the last may still change. `as_prose` takes items as sentences."""
    found: list[Piece] = []
    for number, part in enumerate(re.split(r"^[ \t]*```.*\n?", reply, flags=re.MULTILINE)):
        if number % 2:
            found += [Piece(part.strip("\n").rstrip(), "code")] * bool(part.strip())
        else:
            found += [
                piece for line in part.split("\n") for piece in _line(line, as_prose) if re.search(r"\w", piece.text)
            ]
    return found


def _line(line: str, as_prose: bool) -> list[Piece]:
    item = _ITEM.fullmatch(line)
    text = one_line(_INLINE.sub(lambda mark: "".join(mark.groups("")), item[2] if item else line))
    if item and not as_prose:
        return [Piece(text, "item" if item[1] else "step")]
    if text.startswith("|"):
        return [Piece(text, "row")]
    if heading := re.fullmatch(r"#+ (.*?):?", text):
        return [Piece(f"{heading[1]}:")]
    return [Piece(sentence) for sentence in split_sentences(text)]
