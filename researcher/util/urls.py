"""When two addresses are one page, and when two pages are on one site."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(
    r"utm_.*|pk_.*|mc_[ce]id|[fg]b?clid|[dy]clid|msclkid|[gw]braid|igshid|srsltid|_ga|_gl|_hs(enc|mi)|mkt_tok|ref_src",
    re.IGNORECASE,
)

LOCAL_ENDINGS = (".local", ".localhost", ".localdomain", ".lan", ".internal", ".home.arpa", ".home", ".corp")


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def is_local_name(host: str) -> bool:
    """Whether only a private network can have a machine of this name."""
    name = host.lower().rstrip(".")
    return "." not in name or name.endswith(LOCAL_ENDINGS)


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and bool(host_of(url))


def page_key(url: str) -> str:
    """The same for addresses that differ only by scheme, `www.`, tracking parameters, fragment or last slash."""
    if not is_web(url):
        return url
    parts = urlsplit(url)
    query = sorted(pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    place = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower())
    return f"{place}{unquote(parts.path).rstrip('/')}?{urlencode(query)}"


def on_sites(url: str, sites: Iterable[str]) -> bool:
    """A site includes its subdomains, and may be given as a URL."""
    host = "." + host_of(url)
    names = (host_of(site if "//" in site else f"//{site}").removeprefix("www.").lstrip("*.") for site in sites)
    return any(host.endswith(f".{name}") for name in names)


@lru_cache(maxsize=4096)
def site_of(url: str) -> str:
    """The registered domain, so that a site's subdomains count once. The user's own files count as one site."""
    from courlan import extract_domain

    return (extract_domain(url) or host_of(url)) if is_web(url) else "files"
