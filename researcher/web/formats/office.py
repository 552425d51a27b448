"""Word, PowerPoint, OpenDocument and EPUB files. Each is turned into HTML, and then read as a page's parts are."""

import io
import posixpath
import re
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from bs4 import BeautifulSoup
from lxml import etree

from ...errors import PageError
from ..html import read_fragment

MAX_UNZIPPED = 200 * 2**20
_W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_PARSER = etree.XMLParser(resolve_entities=False)
_SLIDE_TAGS = {"p": "p", "br": "br", "tbl": "table", "tr": "tr", "tc": "td"}
_ODF_TAGS = {
    "p": "p", "h": "h2", "list-item": "li", "line-break": "br", "table": "table", "table-row": "tr", "table-cell": "td",
    "tracked-changes": "del", "annotation": "del", "note-citation": "del", "covered-table-cell": "del",
}  # fmt: skip


def unzipped(body: bytes) -> ZipFile:
    archive = ZipFile(io.BytesIO(body))
    if sum(item.file_size for item in archive.infolist()) > MAX_UNZIPPED:
        raise PageError("too_large", f"it unpacks to more than {MAX_UNZIPPED // 2**20} MB")
    return archive


def _xml(archive: ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), _PARSER)


def _title(archive: ZipFile, name: str) -> str:
    return str(_xml(archive, name).findtext(".//{*}title") or "") if name in archive.namelist() else ""


def _attribute(element: Any, name: str) -> str:
    return next((str(value) for key, value in element.items() if key.endswith("}" + name)), "")


def _related(archive: ZipFile, name: str) -> dict[str, str]:
    """The parts that a part of an Office file refers to, by their ids."""
    folder, file = posixpath.split(name)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    links = _xml(archive, listing) if listing in archive.namelist() else ()
    return {one.get("Id"): posixpath.normpath(posixpath.join(folder, one.get("Target"))).lstrip("/") for one in links}


def docx(body: bytes) -> tuple[str, str]:
    """With tracked changes accepted. The library passes over headers and simple fields, and shows hidden text."""
    import mammoth

    archive = unzipped(body)
    main = next(name for name in _related(archive, "").values() if name.startswith("word/"))
    document = _xml(archive, main)
    margins = (name for name in _related(archive, main).values() if re.fullmatch(r"word/(header|footer)\d*\.xml", name))
    for part in [part for name in margins for part in _xml(archive, name)]:
        etree.strip_elements(part, "{*}drawing", "{*}pict")  # they, and links, refer to parts by ids of their own
        etree.strip_tags(part, "{*}hyperlink")
        document.find("w:body", _W).append(part)
    etree.strip_tags(document, "{*}fldSimple")
    unseen = "//w:r[w:rPr/*[self::w:vanish or self::w:dstrike][not(@w:val='0' or @w:val='false')]]"
    for run in document.xpath(unseen, namespaces=_W):
        run.getparent().remove(run)
    changed = {main: document} | _styles_in_use(archive, document)
    with ZipFile(mended := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, etree.tostring(changed[name]) if name in changed else archive.read(name))
    styles = "p.Title => h1:fresh\n" + "\n".join(f"p.Heading{n} => h{n + 1}:fresh" for n in range(1, 6))
    styles += "\np.ListBullet => ul > li:fresh\np.ListNumber => ul > li:fresh"
    markup = mammoth.convert_to_html(mended, style_map=styles, convert_image=lambda _: []).value
    return _title(archive, "docProps/core.xml"), read_fragment(markup.replace(">↑</a>", "></a>"))


def _styles_in_use(archive: ZipFile, document: Any, name: str = "word/styles.xml") -> dict[str, Any]:
    """The styles' part without the hundreds of unused ones, which take the library longer than the text does."""
    if name not in archive.namelist():
        return {}
    styles, used = _xml(archive, name), set(document.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val", namespaces=_W))
    styles[:] = [one for one in styles if _attribute(one, "styleId") in used or _attribute(one, "type") == "numbering"]
    return {name: styles}


def pptx(body: bytes) -> tuple[str, str]:
    """A slide counts as a page, and has its speaker's notes."""
    archive, main = unzipped(body), "ppt/presentation.xml"
    parts, pages = _related(archive, main), []
    for number, listed in enumerate(_xml(archive, main).iterfind(".//{*}sldIdLst/{*}sldId"), 1):
        name = parts[_attribute(listed, "id")]
        notes = [one for one in _related(archive, name).values() if "notesSlide" in one]
        pages.append("\n".join([f"[Page {number}]", *(_slide(_xml(archive, one)) for one in [name, *notes])]))
    return _title(archive, "docProps/core.xml"), "\n\n".join(pages)


def _slide(tree: Any) -> str:
    titles = tree.xpath("//*[local-name()='sp'][.//*[@type='title' or @type='ctrTitle']]//*[local-name()='p']")
    for element in list(tree.iter("{*}*")):
        tag, style = etree.QName(element).localname, element.find("{*}rPr")
        looks, given = dict(style.items()) if style is not None else {}, dict(element.items())
        unseen = looks.get("strike", "noStrike") != "noStrike" or given.get("type") == "slidenum" or tag == "timing"
        unseen = unseen or "hMerge" in given or "vMerge" in given or (tag != "t" and bool((element.text or "").strip()))
        element.attrib.clear()
        element.attrib.update({"colspan": given.get("gridSpan", "1"), "rowspan": given.get("rowSpan", "1")})
        raised = looks.get("baseline", "0").rstrip("%").isdigit() and int(looks.get("baseline", "0").rstrip("%")) > 0
        element.tag = "del" if unseen else "sup" if raised else "h2" if element in titles else _SLIDE_TAGS.get(tag, "x")
    return _as_html(tree)


def odt(body: bytes) -> tuple[str, str]:
    archive = unzipped(body)
    content = _xml(archive, "content.xml")
    looks = {_attribute(one.getparent(), "name"): one for one in content.iterfind(".//{*}text-properties")}
    tree = content.find("{*}body")
    for element in list(tree.iter("{*}*")):
        tag, look = etree.QName(element).localname, looks.get(_attribute(element, "style-name"), {})
        unseen = (
            _attribute(look, "text-line-through-style") not in ("", "none") or _attribute(look, "display") == "none"
        )
        raised = re.match(r"super|[1-9]", _attribute(look, "text-position")) and tag == "span"
        spans = {
            name: _attribute(element, f"number-{what}-spanned")
            for name, what in (("colspan", "columns"), ("rowspan", "rows"))
        }
        element.attrib.clear()
        element.attrib.update(spans)
        element.tag = "del" if unseen else "sup" if raised else _ODF_TAGS.get(tag, "x")
        element.text = " " if tag in ("s", "tab") else element.text
        if tag == "note":  # or it would cut its sentence in two
            words = " ".join("".join(one.itertext()) for one in element.iterfind(".//{*}p"))
            element.clear(keep_tail=True)
            element.text = f" ({words})"
    return _title(archive, "meta.xml"), _as_html(tree)


def _as_html(tree: Any) -> str:
    """A tree whose elements have HTML's names, or `x` if they have no meaning of their own."""
    tree.tag = "div"
    etree.strip_elements(tree, "del", with_tail=False)
    etree.strip_tags(tree, "x")
    return read_fragment(etree.tostring(tree, encoding="unicode", method="html"))


def epub(body: bytes) -> tuple[str, str]:
    archive = unzipped(body)
    main = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(archive, main)
    files = {item.get("id"): unquote(item.get("href")) for item in package.iterfind(".//{*}item")}
    names = (
        posixpath.join(posixpath.dirname(main), files[one.get("idref")]) for one in package.iterfind(".//{*}itemref")
    )
    # Read as HTML by lxml, XHTML's `<title/>` would stay open and swallow the chapter.
    chapters = (BeautifulSoup(archive.read(posixpath.normpath(name)), "html.parser").decode() for name in names)
    return _title(archive, main), "\n\n".join(map(read_fragment, chapters))
