"""Keep fetches to public addresses, judged by the address that is really connected to."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import httpcore
import httpx

from ..errors import PageError
from ..util.http import proxy_for, tls
from ..util.threads import in_daemon_thread
from ..util.urls import is_local_name

Resolver = Callable[[str], Awaitable[list[str]]]
_CARRIES_IPV4 = [ipaddress.ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]
FAKE_IPS = ipaddress.ip_network("198.18.0.0/15")  # a VPN in fake-IP mode gives every name one of these
WITNESS = "example.com"  # a public name, which has such an address only behind one


async def system_resolver(host: str) -> list[str]:
    found = await in_daemon_thread(socket.getaddrinfo, host, None, socket.AF_UNSPEC, socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _CARRIES_IPV4):
            return is_public(str(ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)))
        if ip.sixtofour or ip.teredo or ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


class Guard:
    def __init__(self, allow_private: bool = False, resolver: Resolver = system_resolver) -> None:
        self.allow_private = allow_private
        self._resolver = resolver

    async def addresses(self, host: str) -> list[str]:
        """The host's addresses, if every one of them may be connected to."""
        try:
            addresses = await self._resolver(host)
        except (OSError, UnicodeError) as error:
            raise PageError("network", f"the name {host} can't be looked up", passing=True) from error
        if self.allow_private or all(map(is_public, addresses)):
            return addresses
        if (fake := _fake(addresses)) and await self._is_for_vpn(host):
            return fake
        raise PageError("private", f"{host} is not a public address (--allow-private-hosts allows it)")

    async def _is_for_vpn(self, host: str) -> bool:
        """Whether it is a public name that a VPN will look up itself, as a proxy does."""
        if is_local_name(host) or not host.rstrip(".").rpartition(".")[2][:1].isalpha():
            return False
        with suppress(OSError):
            return bool(_fake(await self._resolver(WITNESS)))
        return False


def _fake(addresses: list[str]) -> list[str]:
    return [address for address in addresses if ipaddress.ip_address(address) in FAKE_IPS]


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    """Connects to the very address that was checked, so a second look-up can't swap it."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._network: Any = httpcore.AnyIOBackend()

    async def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> Any:
        *others, last = sorted(await self._guard.addresses(host), key=lambda address: ":" in address)[:3]
        for address in others:
            try:
                return await self._network.connect_tcp(address, port, timeout=3)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await self._network.connect_tcp(last, port, *args, **options)


class GuardedTransport(httpx.AsyncHTTPTransport):
    """Goes direct through the guard, or through the environment's proxy once the guard has passed the host."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._proxies: dict[str, httpx.AsyncHTTPTransport] = {}
        # httpx has no argument for a network backend, so the pool is made here.
        self._pool = httpcore.AsyncConnectionPool(
            tls(), max_connections=100, keepalive_expiry=5, http2=True, network_backend=_GuardedBackend(guard)
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        if not proxy:
            return await super().handle_async_request(request)
        if not self._guard.allow_private:
            await self._guard.addresses(request.url.raw_host.decode())
        if proxy not in self._proxies:
            self._proxies[proxy] = httpx.AsyncHTTPTransport(verify=tls(), proxy=proxy, http2=True)
        return await self._proxies[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        await asyncio.gather(super().aclose(), *(proxy.aclose() for proxy in self._proxies.values()))
