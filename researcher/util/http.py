"""HTTP details that the model, search and page clients share."""

import ipaddress
import ssl
import time
import urllib.request
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
import truststore

from .. import __version__

AGENT = "web-llm"
NEEDS_CONTACT = (
    "Wikipedia and its sister sites turn away programs that give no contact address. Give an e-mail or web address "
    "of yours with /contact ADDRESS, --contact or the contact setting; the sites that are read will see it."
)


def user_agent(contact: str = "") -> str:
    return f"{AGENT}/{__version__} ({f'{contact}; ' * bool(contact)}a personal research assistant; obeys robots.txt)"


@cache
def tls() -> ssl.SSLContext:
    """It trusts what the system does, such as a company proxy's root."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def proxy_for(url: httpx.URL) -> str | None:
    """The environment's proxy for this address. This machine is never reached through one."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def retry_after(response: httpx.Response) -> float | None:
    """The Retry-After header in seconds, whether it gives a delay or a date."""
    value = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        return float(value) if value.isdigit() else max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
