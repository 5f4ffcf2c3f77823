"""What the connection layer shares with its drivers: addresses, datagrams and their sizes."""

from collections.abc import Callable
from typing import Any

Address = tuple[Any, ...]
Datagram = tuple[bytes, Address]
Entropy = Callable[[int], bytes]

DEFAULT_PORT = 28000
MAX_DATAGRAM_BYTES = 1200
DOWN_OVERHEAD_BYTES = 19
UP_OVERHEAD_BYTES = 23
MAX_GAME_PAYLOAD_BYTES = MAX_DATAGRAM_BYTES - UP_OVERHEAD_BYTES


def format_address(address: Address) -> str:
    """`HOST:PORT`, with an IPv6 host in brackets."""
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"
