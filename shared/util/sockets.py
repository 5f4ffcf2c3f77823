"""Names to addresses, and addresses to UDP sockets. For drivers, never cores."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES, Address, Datagram, format_address
from jetfall.shared.net.invite import Invite
from jetfall.shared.net.relay.packets import server_id
from jetfall.shared.net.routes import Routes
from jetfall.shared.util.socket_errors import bind_failure

MAX_ADDRESSES = 16
MAX_READS = 512  # in one go, so that a flood cannot freeze the reader
_BUFFER_BYTES = 4 << 20  # room for a burst while a tick runs; the system may grant less


def family_of(address: Address) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address[0] else socket.AF_INET


def resolve(invite: Invite) -> list[Address]:
    """Every address of the invite's hosts. It is enough that one name is known."""
    return list(resolve_routes(replace(invite, relay=None)).direct)


def resolve_routes(invite: Invite) -> Routes:
    """The same, with the relay. Its IPv4 address is preferred, as it is by the server."""
    named = [*((host, invite.port) for host in invite.hosts), *filter(None, [invite.mapped])]
    found = {name: _look_up(*name) for name in (*named, *filter(None, [invite.relay]))}
    direct = list(dict.fromkeys(address for name in named for address in found[name]))
    relay = min(found[invite.relay], key=family_of, default=None) if invite.relay else None
    if not direct and not relay:
        raise BadInputError(f"cannot find the host {invite.hosts[0]!r:.80}; check its spelling")
    unknown = [f"{host:.80}" for (host, _), addresses in found.items() if not addresses]
    server = server_id(invite.key_pin or b"", invite.port)
    return Routes(direct[:MAX_ADDRESSES], relay, server, unknown)


def _look_up(host: str, port: int) -> list[Address]:
    try:
        return [entry[4] for entry in socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)]
    except (socket.gaierror, UnicodeError):
        return []


def bind(host: str | None, port: int) -> socket.socket:
    """With no host, it listens on every interface, by IPv4 and IPv6 where there are both."""
    host = host or ("::" if socket.has_dualstack_ipv6() else "0.0.0.0")
    address = min(resolve(Invite((host,), port)), key=family_of)
    try:
        bound = open_udp(family_of(address))
    except OSError as error:
        raise BadInputError(f"cannot listen on {host}: {bind_failure(error)}") from error
    try:
        bound.bind(address)
    except OSError as error:
        bound.close()
        cause = f"cannot listen on UDP {format_address(address)}: {bind_failure(error)}"
        raise BadInputError(f"{cause}; choose another --host or --port") from error
    return bound


def open_udp(family: socket.AddressFamily) -> socket.socket:
    """A socket to listen on, which does not block. One for IPv6 can also take IPv4."""
    opened = socket.socket(family, socket.SOCK_DGRAM)
    opened.setblocking(False)
    if family == socket.AF_INET6:
        with suppress(OSError):
            opened.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    with suppress(OSError):
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
    return opened


def read_waiting(opened: socket.socket, max_bytes: int = MAX_DATAGRAM_BYTES) -> Iterator[Datagram]:
    """What has come to a socket that does not block. What is too long comes cut, one byte over."""
    for _ in range(MAX_READS):
        try:
            yield opened.recvfrom(max_bytes + 1)
        except BlockingIOError:
            return
        except OSError:  # Windows reports an earlier send's failure here, and an oversize datagram
            continue


def send_or_drop(opened: socket.socket, data: bytes, address: Address) -> None:
    """A datagram that cannot be sent is a lost one, which the protocol expects."""
    with suppress(OSError):
        opened.sendto(data, address)
