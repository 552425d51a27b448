"""Each kind of file says, once read, what it shows to its reader."""

import csv
import io
import json
from datetime import datetime
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from researcher import check_claim
from researcher.results import Page, cells_of
from researcher.retrieve.language import language
from researcher.retrieve.passages import page_sentences
from researcher.web.extract import extract

from .documents import pdf, saved, zipped
from .servers import html

PROSE = "Keepers trimmed the wick each evening, polished the lens and wrote the weather into the station's log. " * 4


def read(name, body):
    return extract(f"/files/{name}", "", body if isinstance(body, bytes) else body.encode()).text


def readings(name, body):
    return [one.reading for one in page_sentences(Page("", "", read(name, body)), language("en"))]


def test_word_with_changes_controls_fields_and_hidden_text():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Contract 77-B"
    runs = [
        "<w:r><w:t xml:space='preserve'>Dogs are </w:t></w:r><w:del><w:r><w:delText>always </w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t xml:space='preserve'>not </w:t></w:r></w:ins><w:r><w:t>allowed.</w:t></w:r>",
        "<w:r><w:t xml:space='preserve'>Fee: </w:t></w:r><w:sdt><w:sdtContent><w:r><w:t>€310</w:t></w:r></w:sdtContent>"
        "</w:sdt><w:fldSimple w:instr='DATE'><w:r><w:t xml:space='preserve'> from 3 May</w:t></w:r></w:fldSimple>",
        "<w:r><w:t>It holds 10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val='superscript'/></w:rPr><w:t>4</w:t></w:r>"
        "<w:r><w:rPr><w:strike/></w:rPr><w:t> pints</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t> cups</w:t></w:r>"
        "<w:r><w:t xml:space='preserve'> litres.</w:t></w:r>",
    ]
    for run in runs:
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w')}>{run}</w:p>"))
    outer = document.add_table(1, 2).rows[0].cells
    outer[0].text = "Parking"
    for cell, text in zip(outer[1].add_table(1, 2).rows[0].cells, ("Bay", "14"), strict=True):
        cell.text = text
    assert read("lease.DOCX", saved(document)).split("\n") == [
        "Dogs are not allowed.", "Fee: €310 from 3 May", "It holds 10⁴ litres.", "", "| Parking | Bay 14 |", "",
        "Contract 77-B",
    ]  # fmt: skip


def test_raised_struck_and_hidden_html():
    markup = html(
        "Tank", PROSE, "It holds 10<sup>5</sup> litres, and was built in 1932<sup><a href='#n'>1</a></sup>.",
        "It costs <s>$90</s><span class='was'>$80</span> $70<span style='DISPLAY: none'> plus $5</span>.",
        "<p hidden>It leaks.</p><div role='tabpanel' hidden><p>It is made of riveted steel plates.</p></div>",
    )  # fmt: skip
    sheet = ".was { text-decoration: line-through } @media print { .was, p { display: none } }"
    markup = markup.replace("<head>", f"<head><style>{sheet}</style>")
    assert read("tank.html", markup).split("\n")[-3:] == [
        "It holds 10⁵ litres, and was built in 1932.", "It costs $70.", "It is made of riveted steel plates.",
    ]  # fmt: skip


def test_a_power_is_not_its_base_and_a_footnotes_mark_is_no_power():
    assert check_claim("The tank holds 10 litres.", "The tank holds 10⁵ litres.").verdict != "supported"
    assert check_claim("The tank holds 100,000 litres.", "The tank holds 10⁵ litres.").verdict == "supported"
    assert check_claim("The tank was built in 1910.", "The tank was built in 1910².").verdict == "supported"


def test_raised_struck_and_filled_in_pdf():
    raised = "BT /F1 12 Tf 20 700 Td (It holds 10) Tj /F1 7 Tf 5 Ts (6) Tj /F1 12 Tf 0 Ts ( litres in 1932.) Tj ET"
    assert read("a.pdf", pdf(raised)) == "[Page 1]\nIt holds 10⁶ litres in 1932."
    struck = "<< /Subtype /StrikeOut /Rect [19 695 40 712] /QuadPoints [19 712 40 712 19 695 40 695] >>"
    assert read("a.pdf", pdf("Do feed the gulls.", note=struck.replace("40", "32"))) == "[Page 1]\nfeed the gulls."
    field = "<< /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /T (f1) /TU (Monthly rent:) /V (1,275) >>"
    assert read("a.pdf", pdf("Tenancy application", note=field)).endswith("application\nMonthly rent: 1,275")


def test_spans_captions_and_sub_headings_keep_each_cell_with_its_names():
    table = """<table><caption>Fares in winter</caption>
        <tr><th rowspan=2>Route</th><th rowspan=2>Class</th><th colspan=2>Fare</th></tr>
        <tr><th>Adult</th><th>Child</th></tr>
        <tr><td colspan=4>Islands</td></tr>
        <tr><td rowspan=2>Skye</td><td>Deck</td><td>£9</td><td>£4</td></tr><tr><td>Cabin</td><td colspan=2>£30</td></tr>
        </table>"""  # fmt: skip
    found = readings("fares.html", html("Fares", PROSE, table))
    assert "Fares in winter" in found
    assert found[-1] == "Route: Islands: Skye; Class: Cabin; Fare Adult: £30; Fare Child: £30"


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=4), min_size=2, max_size=5)
)
def test_whatever_the_spans_every_row_has_every_column(rows):
    cells = ("".join(f"<td rowspan={down} colspan={across}>c</td>" for down, across in row) for row in rows)
    text = read("a.eml", f"Content-Type: text/html\n\n<table><tr>{'</tr><tr>'.join(cells)}</tr></table>")
    widths = {len(cells_of(line)) for line in text.split("\n") if line.startswith("|")}
    assert len(widths) == 1 or all(max(spans) < 2 for row in rows for spans in row)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "灯塔看守人每天晚上点亮灯火，并把天气记在值班日志里。"),
        ("cp1251", "Смотритель маяка каждый вечер зажигал лампу и записывал погоду в журнал."),
        ("shift_jis", "灯台守は毎晩ランプをともし、天気を日誌に書きとめた。"),
    ],
)
def test_text_files_in_older_encodings(encoding, text):
    assert read("log.txt", text.encode(encoding)) == text


def test_a_page_declared_as_latin_1_is_read_as_browsers_do():
    markup = html("Phare", "La tour fait 60 mètres, et l’entrée coûte 7 €.").encode("cp1252")
    declared = markup.replace(b"<head>", b'<head><meta charset="ISO-8859-1">')
    for kind, body in (("text/html; charset=ISO-8859-1", markup), ("text/html", declared)):
        assert "60 mètres, et l’entrée coûte 7 €" in extract("https://example.org/", kind, body).text


def test_utf_8_after_a_long_plain_start():
    assert read("a.txt", "A plain line.\n" * 30_000 + "Zürich").endswith("\nZürich")


def test_content_with_the_name_of_clutter_stays_and_clutter_goes():
    parts = [
        "<div id='oat-cookies'><p>Bake the oat cookies for nine minutes.</p></div>",
        "<section class='related-studies'><p>Two trials, <a href='/t'>here</a>, found no such effect.</p></section>",
        "<div class='cookie-bar'><p>We use cookies to improve things.</p><button>Accept</button></div>",
        "<div class='related'><p><a href='/a'>Ten more lighthouses to see</a> New</p></div>",
    ]  # fmt: skip
    markup = html("Notes", PROSE, *parts)
    for text in (read("a.html", markup), read("a.html", markup.replace("article>", "main>"))):
        assert "nine minutes" in text and "no such effect" in text and "improve" not in text and "Ten more" not in text


def test_neighbouring_labels_are_not_run_together():
    film = "<p><span>1974</span><span>1h 32m</span><span>Drama</span>, by <span>I</span><span>NGRID</span></p>"
    assert "1974 1h 32m Drama, by INGRID" in read("a.html", html("Blue Harbour", PROSE, film))


def test_a_threads_replies_are_kept():
    reply = "<div class='comment'><a href='/u'>kim</a><p>Replace the fuse behind the left panel of the lamp.</p></div>"
    markup = (
        f"<html><body><main><h1>Lamp is dark</h1><p>{PROSE}</p></main><div id='comments'>{reply}</div></body></html>"
    )
    assert "Replace the fuse" in read("thread.html", markup)


def test_ordinary_notes_are_not_taken_for_markup_or_orders():
    lines = ["System: FreeBSD 14 on the mail host.", "Quote order 5512 in your reply to the depot."]
    notes = "\n\n".join([*lines, "Tides are in [the almanac](https://example.org/a_(b)), ~~page 4~~ page 9."])
    assert readings("notes.md", notes) == [*lines, "Tides are in the almanac, page 9."]


STAFF = [["Name", "Port", "Wage"], ["Ola Berg", "Oban", 410], ["Mae Tan", "Wick", 520], ["Ian Roy", "Oban", 330]]


def staff_files():
    book = openpyxl.Workbook()
    for row in [["Crew list"], [], *STAFF]:
        book.active.append(row)
    book.create_sheet("Old").sheet_state = "hidden"
    book["Old"].append(["Mae Tan", 9999])
    records = [dict(zip(STAFF[0], row, strict=True)) for row in STAFF[1:]]
    yield from {"a.xlsx": saved(book), "a.json": json.dumps({"crew": records})}.items()
    yield "a.jsonl", "\n".join(map(json.dumps, records))
    for name, mark, encoding in (("a.csv", ",", "utf-8-sig"), ("b.CSV", ";", "cp1252"), ("a.tsv", "\t", "utf-16")):
        yield name, "\r\n\r\n".join(mark.join(map(str, row)) for row in STAFF).encode(encoding)


@pytest.mark.parametrize(("name", "body"), list(staff_files()), ids=lambda value: str(value)[:7])
def test_a_record_keeps_its_column_names_and_code_totals_them(name, body):
    found = readings(name, body)
    assert "Name: Mae Tan; Port: Wick; Wage: 520" in found and "9999" not in str(found)
    for computed in (
        "it has 3 rows", "total Wage of all rows is 1,260, and the average is 420", "highest Wage is 520 (Mae Tan)",
        "whose Port is Oban is 2, and their total Wage is 740",
    ):  # fmt: skip
        assert any(one.startswith("Computed from the table:") and computed in one for one in found)


def test_tables_of_two_columns_decimal_commas_dates_and_their_own_totals():
    text = read("a.csv", "Item;Cost\nRope;1.200,50\nTar;3,25\nOar;10")
    assert "- Item: Tar; Cost: 3,25" in text and "total Cost of all rows is 1,213.75" in text
    assert "Computed" not in read("a.csv", "Item,Cost\nRope,4\nTar,3\nSum,7")
    book = openpyxl.Workbook()
    for row in (["Boat", "Due", "Share"], ["Tern", datetime(2031, 5, 3), 0.1 + 0.2]):
        book.active.append(row)
    assert "| Tern | 2031-05-03 | 0.3 |" in read("a.xlsx", saved(book))


@given(st.lists(st.lists(st.text('ab ,;"\n|', max_size=5).map("x{}x".format), min_size=3, max_size=3), max_size=4))
def test_any_csv_keeps_its_cells_in_their_columns(rows):
    csv.writer(text := io.StringIO()).writerows([["A", "B", "C"], *rows])
    found = [cells_of(line) for line in read("a.csv", text.getvalue()).split("\n") if line.startswith("|")]
    assert found[1:] == [[" ".join(cell.split()).replace("|", "/") for cell in row] for row in rows]


def test_slides_are_pages_with_their_tables_and_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Dredging", "It starts in March.\nIt ends in May."
    slide.notes_slide.notes_text_frame.text = "The barge is hired."
    table = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(1, 2, 0, 0, 99, 99).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Depth", "6 m"
    assert [line for line in read("a.pptx", saved(deck)).split("\n") if line] == [
        "[Page 1]", "## Dredging", "It starts in March.", "It ends in May.", "The barge is hired.", "[Page 2]",
        "| Depth | 6 m |",
    ]  # fmt: skip


def test_odt_epub_rtf_mail_notebooks_and_code():
    content = """<o:document-content xmlns:o="urn:o" xmlns:t="urn:t" xmlns:s="urn:s"><o:automatic-styles>
        <s:style s:name="T1"><s:text-properties s:text-line-through-style="solid"/></s:style></o:automatic-styles>
        <o:body><t:tracked-changes><t:p>Gone.</t:p></t:tracked-changes><t:h>Moorings</t:h>
        <t:p>The fee is<t:s/><t:span t:style-name="T1">£8 </t:span>£6.</t:p></o:body></o:document-content>"""
    assert read("a.odt", zipped({"content.xml": content})) == "## Moorings\nThe fee is £6."

    items = '<item id="a" href="one%20a.xhtml"/><item id="b" href="two.xhtml"/><itemref idref="b"/><itemref idref="a"/>'
    book = {"META-INF/container.xml": '<c><rootfile full-path="x/p.opf"/></c>', "x/p.opf": f"<p>{items}</p>"}
    for name, words in (("one a", "Später."), ("two", "First.")):
        page = f"<html><head><title/></head><body><p>{words}</p></body></html>"
        book[f"x/{name}.xhtml"] = f'<?xml version="1.0" encoding="UTF-8"?>{page}'
    assert read("a.epub", zipped(book)) == "First.\n\nSpäter."

    assert read("a.rtf", rb"{\rtf1\ansi Caf\'e9 {\strike old }holds 10{\super 3} cups.\par}") == "Café holds 10^3 cups."

    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Crème order", "depot@example.org"
    mail.set_content("The crème arrives on Friday.", cte="base64")
    assert read("a.eml", mail.as_bytes()).endswith("Subject: Crème order\n\nThe crème arrives on Friday.")

    cells = [{"cell_type": "code", "source": ["x = 6\n", "x * 7"], "outputs": [{"data": {"text/plain": ["42"]}}]}]
    assert read("a.ipynb", json.dumps({"cells": cells})) == "```\nx = 6\nx * 7\n```\n\n42"
    assert readings("a.py", "# tides\nimport os\n\n\ndef f():\n\n    return 1\n")[1] == "def f():\n\n    return 1"
