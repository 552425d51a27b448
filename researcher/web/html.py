"""The main text of an HTML page.

trafilatura is at its best on articles, but drops most of a forum thread, a product sheet or a landing page. So the
clutter is pruned first, and a page that isn't an article is read from its main element, unless trafilatura finds more.
"""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import urldefrag, urljoin

from lxml import etree

from ..errors import PageError
from ..util.text import one_line
from ..util.urls import is_web
from .layout import ENTRY, NAMES_ENTRY, lines
from .markup import as_shown

MAX_LINKS = 200
_NEVER_TEXT = (
    "script style svg template iframe select nav footer dialog canvas video audio textarea img picture".split()
)
_CONSENT = re.compile(r"cookie|consent|gdpr|onetrust", re.IGNORECASE)
_CLUTTER = re.compile(
    r"modal|popup|drawer|newsletter|breadcrumb|footer|related|recirc|sidebar|share|social|\bmenu|navbar|navigation|"
    r"author-?(bio|box|info)|sr-only|visually-?hidden|screen-reader|disclosure\b|promo",
    re.IGNORECASE,
)
_LABEL = re.compile(r"^(\w[\w ]{1,30}:)\n(?=[\w$€£][^\n:]{0,40}$)", re.MULTILINE)  # with its value on the next line
LONGEST_ENTRY = 600  # characters
SHORT_POST = 3000  # characters. Comments under a longer text are left out.
_IS_REPLY = "contains(@class, 'comment') or contains(@id, 'comment') or contains(@class, 'reply')"
_REPLIES = f".//div[{_IS_REPLY}][not(ancestor::div[{_IS_REPLY}])] | .//section[{_IS_REPLY}] | .//ol[{_IS_REPLY}]"
_DATED = "//meta | //time[@datetime] | //script[@type='application/ld+json']"


def read_html(markup: str, url: str = "") -> tuple[str, str, str, dict[str, str]]:
    """Title, text, date, and the addresses that words of the text link to."""
    import trafilatura  # slow to import, so files that have no HTML do without

    tree = _parsed(markup)
    title = tree.findtext(".//title") or tree.xpath("string(//h1)")
    is_article = bool(tree.xpath("//meta[@property='og:type'][@content='article']"))
    published = _date(tree)
    body = _shown(tree)
    _prune(body)
    names = _entry_names(body)
    landmarks = [main for main in body.xpath(".//main | .//*[@role='main']") if _size(main) > 200]
    text = "\n".join(_from_heading(list(lines(max(landmarks, key=_size, default=body)))))
    links = _links(body, url, text)
    for block in body.iter("pre"):
        block.tag = "code"  # or trafilatura makes it a quotation, whose line breaks mean nothing
    article: Any = trafilatura.bare_extraction(tree, favor_recall=True, fast=True, include_comments=False)
    found = "\n".join(lines(article.body)) if article else ""
    lost_headings = text.count("\n#") > 4 * found.count("\n#") + 4
    lost_names = not is_article and sum(name in text and name not in found for name in names) > 5
    if len(found) > (0.5 if is_article or not landmarks else 1.1) * len(text) and not (lost_headings or lost_names):
        text = found
    if len(text) < SHORT_POST:  # a question whose replies are the point
        replies = (line for part in body.xpath(_REPLIES) for line in lines(part))
        text = "\n".join([text, *dict.fromkeys(line for line in replies if len(line) > 25 and line not in text)])
    return title, text if "```" in text else _LABEL.sub(r"\1 ", text), published, links


def read_fragment(markup: str) -> str:
    """All the text of a document that has no clutter, such as a chapter or a letter."""
    return "\n".join(lines(_shown(_parsed(markup)), menus=True)) if markup.strip() else ""


def _parsed(markup: str) -> Any:
    from trafilatura import load_html

    whole = markup if re.search(r"<html", markup[:5000], re.I) else f"<html>{markup}</html>"
    if (tree := load_html(whole)) is None:
        raise PageError("empty", "it has no text")
    return tree


def _shown(tree: Any) -> Any:
    """The body, with only what a reader sees as text."""
    sheet = " ".join(tree.xpath("//style/text()"))
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    body = next(tree.iter("body"), tree)
    as_shown(body, sheet)
    return body


def _links(body: Any, url: str, text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for link in islice(body.iterfind(".//a[@href]"), MAX_LINKS):
        words = one_line(link.text_content())
        with suppress(ValueError):
            target = urldefrag(urljoin(url, one_line(link.get("href")))).url
            if 2 < len(words) < 100 and len(target) < 500 and is_web(target) and target != url and words in text:
                found.setdefault(words, target)
    return found


def _date(tree: Any) -> str:
    """Only a date that the page declares; a guess from its prose could be any date that it mentions."""
    from htmldate import find_date

    declared = b"".join(etree.tostring(part, with_tail=False, method="html") for part in tree.xpath(_DATED)[:100])
    page = f"<html><head></head><body>{declared.decode()}</body></html>"
    return find_date(page, extensive_search=False, original_date=True) or ""


def _size(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _prune(body: Any) -> None:
    """Drop what names itself as clutter, unless it holds the page's heading or much of its text."""
    whole = _size(body)
    for element in list(body.iter("div", "section", "aside", "ul", "span", "form", "p")):
        names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
        share = 0.9 if _CONSENT.search(names) else 0.3 if element.tag == "aside" or _CLUTTER.search(names) else 0
        small = share and next(element.iter("h1", "main"), None) is None and _size(element) < share * whole
        if small and _is_prose(element):
            element.attrib.clear()  # or trafilatura would drop it for its name
        elif small:
            element.drop_tree()


def _entry_names(body: Any) -> list[str]:
    """Mark and return the links that name a listing's entries. Without them its prices would belong to nothing.

    Entries are like neighbours, each with a link of its own and a few figures outside it.
    """
    names: list[str] = []
    for parent in body.xpath(".//*[count(*[.//a]) > 3]"):
        entries = {
            one: {one_line(link.text_content()): link for link in one.iter("a") if _size(link) > 8}
            for one in parent
            if one.tag in ("div", "li", "article")
            and _size(one) < LONGEST_ENTRY
            and any(map(str.isdigit, "".join(one.xpath(".//text()[not(ancestor::a)]"))))
        }
        counts = Counter(words for links in entries.values() for words in links)
        own = {one: [words for words in links if 4 * counts[words] <= len(entries)] for one, links in entries.items()}
        named = {one: max(words, key=lambda it: (-counts[it], len(it))) for one, words in own.items() if words}
        for entry, name in named.items() if len(named) > max(3, len(parent) / 2) else ():
            entry.set(ENTRY, "")
            entries[entry][name].set(NAMES_ENTRY, "")
            names.append(name)
    return names


def _is_prose(element: Any) -> bool:
    """Whether it stands in the page's main part, and is sentences with nothing to press and few links."""
    if not element.xpath("ancestor::main | ancestor::article") or element.xpath(".//button | .//input | .//img"):
        return False
    said = [one for one in element.iter("p") if one.text_content().strip().endswith((".", "。"))]
    return sum(map(_size, said)) > 0.7 * _size(element) and sum(map(_size, element.iter("a"))) < 0.25 * _size(element)


def _from_heading(found: list[str]) -> list[str]:
    """Without what comes before the page's heading, if that is little, and with no long line twice."""
    start = next((i for i, line in enumerate(found) if line.startswith("\n# ")), 0)
    if sum(map(len, found[:start])) > 0.3 * sum(map(len, found)):
        start = 0
    first = {line: i for i, line in reversed(list(enumerate(found[start:])))}
    return [line for i, line in enumerate(found[start:]) if first[line] == i or len(line) < 25 or line[0] == "|"]
