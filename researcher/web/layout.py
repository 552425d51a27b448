"""A tree of HTML, or of trafilatura's XML, as lines: one for each paragraph, heading, list item or table row."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

LONGEST_CODE = 6000  # characters. Longer preformatted text is a document, and is read line by line.
# These mark an entry of a listing, and the link that is its name. Pages have `data-` attributes of their own.
ENTRY, NAMES_ENTRY = "web-llm-entry", "web-llm-names-entry"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *"p div section article main aside header ul ol li dl dt dd table tbody thead tr td th caption blockquote pre "
    "figure figcaption form br hr details summary address fieldset center button label "
    "head list item quote lb row cell".split(),
}
# A line of prose that was broken to fit a margin, as in manual pages and mailing lists. Code has other marks.
_WRAPPED = re.compile(r"^( *(?:[\w'’\"(),.-]+ +){6,30}[a-z]+,?)\n(?= *\w)", re.MULTILINE)


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "/") for cell in cells) + " |"


def _flat(element: Any) -> str:
    parts = [element.text or ""]
    for child in element:
        gap = " " * (child.tag in _BLOCKS)
        parts += [gap, _flat(child), gap, child.tail or ""]
    return "".join(parts)


def _is_block(element: Any) -> bool:
    if element.tag == "code":
        return "\n" in _flat(element).strip()
    return element.tag in _BLOCKS or any(inner.tag in _BLOCKS for inner in element.iterdescendants())


def lines(element: Any, mark: str = "", *, menus: bool = False) -> Iterator[str]:
    """Lines that are mostly links are menus, and are left out unless `menus` is set."""
    tag = element.tag
    if tag in ("pre", "code"):
        text = "".join(element.itertext()).strip("\n")
        is_prose = len(_WRAPPED.findall(text)) > text.count("\n") / 8 or len(text) > LONGEST_CODE or "```" in text
        yield re.sub("\0 *", " ", _WRAPPED.sub("\\1\0", text)) if is_prose or not text.strip() else f"```\n{text}\n```"
        return
    if tag == "table":
        found = element.xpath("row | tr | */tr")
        rows = [[_flat(cell) for cell in row] for row in found]
        if any(len(row) > 1 for row in rows) and all(len(cell) < 600 for row in rows for cell in row):
            yield from ["", *(table_row(row) for row in rows if "".join(row).strip()), ""]
            return  # other tables are only layout
    if tag == "head" or tag in _HEADINGS:
        if heading := " ".join(_flat(element).split()):
            yield f"\n{'#' * _HEADINGS.get(element.get('rend', tag), 3)} {heading}"
        return
    if element.attrib.pop(ENTRY, None) is not None:  # its short lines are a record, and belong together
        parts = [line.removeprefix("- ") for line in lines(element, menus=menus)]
        is_record = all(0 < len(line) < 100 and line[0] not in "\n|`" for line in parts)
        yield from ["- " + "; ".join(parts).replace(":;", ":")] if parts and is_record else parts
        return
    mark = "- " if tag in ("item", "li") else mark
    text, linked = element.text or "", 0
    for child in [*element, None]:
        if child is not None and not _is_block(child):
            text += _flat(child) + (child.tail or "")
            linked += sum(
                len(" ".join(_flat(link).split())) for link in child.iter("a") if link.get(NAMES_ENTRY) is None
            )
            continue
        if (line := " ".join(text.split())) and (menus or linked < 0.7 * len(line)):
            yield mark + line
            mark = ""
        if child is not None:
            yield from lines(child, mark, menus=menus)
            text, linked = child.tail or "", 0
