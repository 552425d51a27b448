"""Make a tree of HTML say in its text what it shows on the screen: raised figures, and no struck or hidden words.

Tables get a cell in every column of every row, so that a row can be read by itself.
"""

import re
from copy import deepcopy
from typing import Any

from lxml import etree

RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
MOST_CELLS = 200_000  # in a table whose spans are filled in
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_AT_RULE = re.compile(r"@[^{};]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}")
_RULE = re.compile(r"(?<![^{}])([^{}]*)\{([^{}]*)\}")
# What a script shows on a click is content all the same.
_UNFOLDS = "ancestor-or-self::*[@role='tabpanel' or @role='region' or @aria-labelledby or @hidden='until-found']"


def as_shown(tree: Any, sheet: str) -> None:
    """Changes the tree in place. `sheet` is the page's own style sheet."""
    _drop_unseen(tree, sheet)
    for raised in tree.xpath("//sup"):
        text = raised.text_content().strip()
        if raised.xpath(".//a | parent::a[starts-with(@href, '#')]"):  # a footnote's mark
            raised.drop_tree()
        elif re.fullmatch(r"[-+−–]?[0-9]+(, ?[0-9]+)*", text):
            raised.clear(keep_tail=True)
            raised.text, raised.tag = text.translate(RAISED), "span"
    for part in tree.xpath("//*[self::span or self::a or self::time][following-sibling::node()[1][self::*]]"):
        # A style sheet sets these apart, as it does a film's year and its length.
        left, right = part.text_content(), part.getnext().text_content()
        if left[-2:].isalnum() and len(left) > 1 and re.match(r"[A-Z0-9]\S", right) and part.getnext().tag == part.tag:
            part.tail = None if part.xpath("ancestor::pre | ancestor::code") else " "
    for table in tree.xpath("//table"):
        _fill_grid(table)


def _drop_unseen(body: Any, sheet: str) -> None:
    sheet = _AT_RULE.sub("", sheet[:200_000])
    rules = [
        (selector.strip(), style) for selectors, style in _RULE.findall(sheet) for selector in selectors.split(",")
    ]
    unseen = {selector for selector, style in rules if re.fullmatch(r"[.#][\w-]+", selector) and _UNSEEN.search(style)}
    # Another rule may show it again, as `.tab.open` does `.tab`.
    shown = (
        re.findall(r"[.#][\w-]+", selector)
        for selector, style in rules
        if "display" in style and selector not in unseen
    )
    unseen -= {name for names in shown for name in names}
    whole = len(body.text_content())
    for element in body.xpath(
        ".//del | .//s | .//strike | .//*[@hidden or @style" + " or @class or @id" * bool(unseen) + "]"
    ):
        names = {f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}
        marked = element.tag in ("del", "s", "strike") or element.get("hidden") is not None or names & unseen
        # A page that hides most of itself is waiting for its script to show it.
        unseen_here = (marked or _UNSEEN.search(element.get("style", ""))) and not element.xpath(_UNFOLDS)
        if unseen_here and len(element.text_content()) < max(500, 0.4 * whole):
            element.drop_tree()


def _span(cell: Any, name: str) -> int:
    given = cell.get(name, "1").strip()
    return max(1, min(int(given), 1000)) if given.isascii() and given.isdigit() and len(given) < 9 else 1


def _fill_grid(table: Any) -> None:
    """Spanning cells are repeated, header rows are joined, and a sub-heading goes before each row under it."""
    rows = table.xpath("tr | */tr")
    cells = [row.xpath("td | th") for row in rows]
    spans = sum(_span(cell, "rowspan") * _span(cell, "colspan") for row in cells for cell in row)
    if spans > MOST_CELLS or any(len(cell.text_content()) > 2000 for row in cells for cell in row):
        return  # it only lays the page out
    for caption in table.xpath("caption"):
        caption.tag, caption.tail = "p", None
        table.addprevious(caption)
    if spans == sum(map(len, cells)):
        return
    grid: list[dict[int, Any]] = [{} for _ in rows]
    for number, row in enumerate(cells):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            for line in grid[number : number + _span(cell, "rowspan")]:
                line.update(dict.fromkeys(range(column, column + _span(cell, "colspan")), cell))
    width = max((max(line) + 1 for line in grid if len(set(line.values())) > 1), default=0)
    if width:
        _rebuild(table, [[line.get(column) for column in range(width)] for line in grid])


def _rebuild(table: Any, grid: list[list[Any]]) -> None:
    body: list[list[str]] = []
    above, in_header = "", True
    for line in grid:
        texts = ["" if cell is None else _text(cell) for cell in line]
        heads = all(cell is None or cell.tag == "th" or not text for cell, text in zip(line, texts, strict=True))
        if len(set(line)) == 1 and body:
            above, in_header = texts[0], False
        elif len(set(line)) == 1:
            table.addprevious(title := table.makeelement("p"))
            title.text = texts[0]
        elif body and in_header and heads:
            body[0] = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(body[0], texts, strict=True)]
        else:
            in_header = not body
            body.append([f"{above}: {texts[0]}" if above else texts[0], *texts[1:]])
    table.clear(keep_tail=True)
    for texts in body:
        row = etree.SubElement(table, "tr")
        for text in texts:
            etree.SubElement(row, "td").text = text


def _text(cell: Any) -> str:
    copy = deepcopy(cell)
    for part in copy.iter("br", "p", "div", "li", "td", "th"):
        part.tail = f" {part.tail or ''}"
    return " ".join(copy.text_content().split())
