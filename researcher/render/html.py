"""A result as one self-contained HTML page. It has no script, and its policy lets it load nothing."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape
from urllib.parse import quote as percent_encode
from zlib import crc32

from ..results import Citation, Quote, Source, Writeup
from . import layout

_PAGE_STYLE = """
:root { color-scheme: light dark; }
body { font: 17px/1.6 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; line-height: 1.25; }
"""
_STYLE = """
.web-llm {
  --link: light-dark(#0b57d0, #a8c7fa);
  h2 { font-size: 1.15rem; margin: 1.6rem 0 .5rem; padding: 0; }
  li { margin: .35rem 0; } a { color: var(--link); overflow-wrap: anywhere; } small { opacity: .7; }
  table { border-collapse: collapse; } pre { overflow-x: auto; }
  th, td { border: 1px solid #8886; padding: .3rem .6rem; text-align: left; }
  button { all: unset; color: var(--link); cursor: pointer; font-size: .85em; }
  button:focus-visible { outline: 2px solid; }
  [popover] { max-width: min(38rem, 85vw); padding: 1rem 1.4rem; border: 1px solid #8886; border-radius: .6rem; }
  [popover]::backdrop { background: #0005; }
  blockquote { margin: .7rem 0; padding-left: 1rem; border-left: 3px solid var(--link); }
}
"""


def document(result: Writeup) -> str:
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"<title>{escape(result.question)}</title><style>{_PAGE_STYLE}</style></head><body>\n"
        f"<h1>{escape(result.question)}</h1>{fragment(result)}\n</body></html>\n"
    )


def fragment(result: Writeup) -> str:
    """The report and its sources, to go inside another page. A citation opens its quotes."""
    parts = layout.whole(result)
    prefix = f"q{crc32(repr(parts).encode()):x}-"  # that page may hold several
    popovers: list[str] = []

    def statement(said: layout.Statement) -> str:
        buttons = ""
        for citation in said.citations:
            buttons += f'<button popovertarget="{prefix}{len(popovers)}">{citation.label}</button>'
            popovers.append(f'<div id="{prefix}{len(popovers)}" popover>{_quotes(citation)}</div>')
        return f"{escape(said.text)} {buttons}<small>{escape(said.remark)}</small> "

    def draw(part: layout.Part) -> str:
        match part:
            case layout.Heading():
                return f"<h2>{escape(part.text)}</h2>"
            case layout.Paragraph():
                return f"<p>{''.join(map(statement, part.statements))}</p>"
            case layout.Items():
                return _within("ol" if part.numbered else "ul", "li", map(statement, part.statements))
            case layout.Table():
                rows = (_within("tr", "td", map(statement, row)) for row in part.rows)
                return f"<table>{_within('tr', 'th', map(escape, part.header))}{''.join(rows)}</table>"
            case layout.Code(statement=code):
                return f"<pre><code>{escape(code.text)}</code></pre><p>{statement(replace(code, text=''))}</p>"
            case layout.Sources():
                return _within("ul", "li", (f"[{one.n}] {link(one, one.dated_title)}" for one in part.sources))

    drawn = [*map(draw, parts), f"<p><small>{escape(layout.byline(result))}</small></p>"]
    return "\n".join([f'<div class="web-llm"><style>{_STYLE}</style>', *drawn, *popovers, "</div>"])


def _within(outer: str, inner: str, contents: Iterable[str]) -> str:
    return f"<{outer}>{''.join(f'<{inner}>{content}</{inner}>' for content in contents)}</{outer}>"


def _quotes(citation: Citation) -> str:
    source = citation.source
    blocks = (
        f"<blockquote><small>{escape(quote.before)}</small> {escape(quote.text)} <small>{escape(quote.after)}</small>"
        f"<br>{link(source, 'Open at this text', _fragment(quote))}</blockquote>"
        for quote in citation.quotes
    )
    return f"<b>{escape(source.dated_title)}</b>{''.join(blocks)}"


def link(source: Source, text: str, fragment: str = "") -> str:
    """It opens in a new tab. What isn't a web page is only named."""
    if not (target := layout.link_target(source)):
        return escape(source.url)
    href = escape(target.partition("#")[0] + fragment)
    return f'<a href="{href}" target="_blank" rel="noopener noreferrer">{escape(text)}</a>'


def _fragment(quote: Quote) -> str:
    """A text fragment makes the browser scroll to the quote and mark it."""
    if quote.page:
        return f"#page={quote.page}"
    words = [word for word in quote.text.split() if word != "|"]
    ends = [words] if len(words) <= 10 else [words[:5], words[-5:]]
    return "#:~:text=" + ",".join(percent_encode(" ".join(end), safe="").replace("-", "%2D") for end in ends)
