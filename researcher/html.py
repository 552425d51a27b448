"""A result as one self-contained HTML page. It has no script, and its policy lets it load nothing."""

from html import escape
from urllib.parse import quote as percent_encode
from zlib import crc32

from .markdown import UNKNOWN, byline, dated_title, link_target, remark, wording
from .results import Claim, Quote, Result, Source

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
  button { all: unset; color: var(--link); cursor: pointer; font-size: .85em; }
  button:focus-visible { outline: 2px solid; }
  [popover] { max-width: min(38rem, 85vw); padding: 1rem 1.4rem; border: 1px solid #8886; border-radius: .6rem; }
  [popover]::backdrop { background: #0005; }
  blockquote { margin: .7rem 0; padding-left: 1rem; border-left: 3px solid var(--link); }
}
"""


def document(result: Result) -> str:
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"<title>{escape(result.question)}</title><style>{_PAGE_STYLE}</style></head><body>\n"
        f"<h1>{escape(result.question)}</h1>{fragment(result)}\n</body></html>\n"
    )


def fragment(result: Result) -> str:
    """The report and its sources, to go inside another page. A citation opens its quotes."""
    prefix = f"q{crc32(result.report.encode()):x}-"  # that page may hold several
    popovers: list[str] = []

    def sentence(claim: Claim) -> str:
        buttons = ""
        for label, quotes in result.citations(claim):
            source = next(source for source in result.sources if source.url == quotes[0].url)
            buttons += f'<button popovertarget="{prefix}{len(popovers)}">[{label}]</button>'
            popovers.append(f'<div id="{prefix}{len(popovers)}" popover>{_quotes(source, quotes)}</div>')
        text = escape(wording(claim))
        return f"{text} {buttons}<small>{escape(remark(result, claim))}</small> "

    parts = [f"<p>{escape(result.note)} {''.join(map(sentence, result.lead))}</p>"]
    for section in result.sections:
        prose = "".join(sentence(claim) for claim in section.claims if claim.kind != "quoted")
        quoted = [sentence(claim) for claim in section.claims if claim.kind == "quoted"]
        parts.append(f"<h2>{escape(section.title)}</h2><p>{prose}</p>{_list(quoted)}")
    if result.unknown:
        parts.append(f"<h2>{UNKNOWN}</h2>{_list([escape(line) for line in result.unknown])}")
    sources = [f"[{source.n}] {_link(source, dated_title(source))}" for source in result.cited]
    parts.append(
        f"<h2>Sources</h2>{_list(sources)}" * bool(sources) + f"<p><small>{escape(byline(result))}</small></p>"
    )
    return "\n".join([f'<div class="web-llm"><style>{_STYLE}</style>', *parts, *popovers, "</div>"])


def _list(items: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""


def _quotes(source: Source, quotes: list[Quote]) -> str:
    blocks = (
        f"<blockquote><small>{escape(quote.before)}</small> {escape(quote.text)} <small>{escape(quote.after)}</small>"
        f"<br>{_link(source, 'Open at this text', _fragment(quote))}</blockquote>"
        for quote in quotes
    )
    return f"<b>{escape(dated_title(source))}</b>{''.join(blocks)}"


def _link(source: Source, text: str, fragment: str = "") -> str:
    target = link_target(source)
    if not target:
        return escape(source.url)
    return f'<a href="{escape(target.partition("#")[0] + fragment)}" rel="noopener noreferrer">{escape(text)}</a>'


def _fragment(quote: Quote) -> str:
    """A text fragment makes the browser scroll to the quote and mark it."""
    if quote.page:
        return f"#page={quote.page}"
    words = [word for word in quote.text.split() if word != "|"]
    ends = [words] if len(words) <= 10 else [words[:5], words[-5:]]
    return "#:~:text=" + ",".join(percent_encode(" ".join(end), safe="").replace("-", "%2D") for end in ends)
