"""What the connection layer shares with its drivers: addresses, datagrams and their sizes."""

import ipaddress
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from jetfall.shared.net.limits import MAX_TRACKED_SOURCES

Address = tuple[Any, ...]
Datagram = tuple[bytes, Address]
Entropy = Callable[[int], bytes]

DEFAULT_PORT = 28000
MAX_DATAGRAM_BYTES = 1200
DOWN_OVERHEAD_BYTES = 19
UP_OVERHEAD_BYTES = 23
MAX_GAME_PAYLOAD_BYTES = MAX_DATAGRAM_BYTES - UP_OVERHEAD_BYTES

_IPV6_PREFIX_BITS = 64  # what one subscriber is given
# Private networks, those that a provider shares among customers, and link-local ones.
_INTERNAL_NETWORKS = (
    *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),
    *("100.64.0.0/10", "192.0.0.0/29", "169.254.0.0/16", "fe80::/10"),
)


def format_address(address: Address) -> str:
    """`HOST:PORT`, with an IPv6 host in brackets."""
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"


@lru_cache(MAX_TRACKED_SOURCES)
def network_of(host: str) -> str:
    """What counts as one host in bans and rate limits: an IPv4 address, or an IPv6 /64."""
    address = ipaddress.ip_address(host.partition("%")[0])
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((address, _IPV6_PREFIX_BITS), False))


def is_internal(host: str) -> bool:
    """Whether the address is of a network that cannot be reached from the internet."""
    address = ipaddress.ip_address(host)
    return any(address in ipaddress.ip_network(network) for network in _INTERNAL_NETWORKS)
