import pytest

from researcher import PageError
from researcher.web.extract import extract

from .documents import pdf, word
from .servers import html

URL = "https://example.org/page"
PROSE = "Keepers trimmed the wick each evening, polished the lens and wrote the weather into the station's log. " * 4


def test_html_keeps_its_structure_and_loses_its_frame():
    page = extract(URL, "text/html", f"""<html><head><title>Lights</title>
        <meta property="article:published_time" content="2021-03-04"></head><body><nav><a href="/">Menu</a></nav>
        <article><p>{PROSE}</p><h2>Towers</h2><p>The <b>tallest</b> ones are <a href="/x">listed</a> here.</p>
        <ul><li>Stone towers last longest</li><li>Iron towers rust</li></ul>
        <table><tr><th>Name</th><th>Height</th></tr><tr><td>Eddystone</td><td>49 m</td></tr></table>
        </article><footer>Privacy notice</footer></body></html>""".encode())  # fmt: skip
    assert (page.title, page.published) == ("Lights", "2021-03-04")
    for line in ("## Towers", "The tallest ones are listed here.", "- Iron towers rust", "| Eddystone | 49 m |"):
        assert line in page.text.split("\n")
    assert "Menu" not in page.text and "Privacy" not in page.text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("windows-1251", "Смотритель маяка зажигал лампу."),
        ("shift_jis", "灯台守は毎晩ランプをともした。"),
        ("cp1252", "“Café” – 5 €"),
    ],
)
def test_legacy_encodings(encoding, text):
    markup = html("T", text * 3)
    declared = markup.replace("<head>", f'<head><meta charset="{encoding}">')
    assert text in extract(URL, f"text/html; charset={encoding}", markup.encode(encoding)).text
    assert text in extract(URL, "text/html", declared.encode(encoding)).text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_editors_save_them(encoding, newline):
    text = "# Café notes\n\nThe “Señor” blend costs 5 € and is roasted in the old\nworkshop on Fridays.\n"
    page = extract("/notes/Cafe.MD", "", text.replace("\n", newline).encode(encoding))
    assert page.title == "Café notes"
    assert page.text == "# Café notes\n\nThe “Señor” blend costs 5 € and is roasted in the old workshop on Fridays."


def test_pdf_docx_and_json():
    assert extract(URL, "", pdf("Opening remarks", "Closing remarks")).text == (
        "[Page 1]\nOpening remarks\n\n[Page 2]\nClosing remarks"
    )
    assert extract("/a.docx", "", word("Fees", "Due monthly.", [("Gym", "$40")])).text == (
        "## Fees\nDue monthly.\n\n| Gym | $40 |"
    )
    assert "city: Zürich" in extract(URL, "application/json", b'{"city":"Z\\u00fcrich"}').text


@pytest.mark.parametrize(
    ("kind", "content_type", "body"),
    [
        ("scanned", "", pdf("", "")),
        ("locked", "", pdf("secret", locked=True)),
        ("unreadable", "application/pdf", b"%PDF-1.4 broken"),
        ("unsupported", "image/png", b"\x89PNG"),
        ("bot_wall", "text/html", html("Shop", "Please verify you are a human to continue.").encode()),
        ("cookie_notice", "text/html", html("News", "We use cookies to improve things.", "Accept all").encode()),
        ("login", "text/html", html("Sign in", "Email", "Password", "Forgot your password?").encode()),
        ("not_found", "text/html", html("Oops", "Sorry, the page you asked for doesn’t exist.").encode()),
        (
            "needs_javascript",
            "text/html",
            b'<html><body><div id="app"></div><script src="a.js"></script></body></html>',
        ),
    ],
)
def test_pages_that_are_not_content_are_named(kind, content_type, body):
    with pytest.raises(PageError) as error:
        extract(URL, content_type, body)
    assert error.value.kind == kind


def test_an_article_about_walls_is_not_one():
    markup = html("Why sites ask you to verify you are human", "A server may answer “access denied”.", PROSE)
    assert "Keepers" in extract(URL, "text/html", markup.encode()).text


def test_terminal_codes_are_dropped():
    assert extract(URL, "text/plain", b"a\x1b[31mb\x1b]0;title\x07c\x08").text == "abc"


def test_wrapped_prose_in_a_pre_is_joined_and_code_is_not():
    prose = (
        "  The tide tables are kept in the file that the\n  harbour master names in the environment variable\n  TIDES."
    )
    code = "total = first + second + third + fourth + fifth + sixth\nprint(total)"
    markup = html("Manual", "This page tells how the tables are read.", f"<pre>{prose}\n\n{code}</pre>")
    text = extract("http://example.org/", "text/html", markup.encode()).text
    assert "that the harbour master names in the environment variable TIDES." in text and code in text


def test_a_listing_keeps_the_links_that_name_its_entries_and_a_label_its_value():
    tents = {"Alder Two Tent": 199, "Birch Solo Tent": 149, "Cedar Family Tent": 420, "Dunlin Tarp Tent": 95}
    entries = "".join(
        f'<div><a href="/offer">Free delivery on this item</a><p><a href="/{price}">{name}</a></p><p>${price}</p>'
        f"<div>Weight: <div>{price // 50} kg</div></div></div>"
        for name, price in tents.items()
    )
    menu = "".join(f'<li><a href="/{name}">All {name} and spares</a></li>' for name in ("bags", "mats", "pots", "pegs"))
    intro = "<p>Every tent here is pitched and tested in the wind before we agree to stock it for the season.</p>"
    markup = f"<html><body><main><h1>Tents</h1><ul>{menu}</ul>{intro}<div>{entries}</div></main></body></html>"
    text = extract("https://example.org/", "text/html", markup.encode()).text
    assert all(f"- {name}; ${price}; Weight: {price // 50} kg" in text for name, price in tents.items())
    assert "Free delivery" not in text and "spares" not in text
