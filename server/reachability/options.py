"""The routes that a host has asked for, checked against the socket that the server listens on."""

import ipaddress
import socket
from dataclasses import dataclass

from jetfall.server.invites import listening_hosts
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import Address
from jetfall.shared.net.invite import Endpoint, Invite, parse_endpoint
from jetfall.shared.net.relay.limits import DEFAULT_RELAY_PORT
from jetfall.shared.util.sockets import family_of, resolve


@dataclass(frozen=True)
class RouteOptions:
    opens_port: bool = False
    lan_hosts: tuple[str, ...] = ()  # to announce
    relay: Endpoint | None = None  # as the invite names it
    relay_address: Address | None = None


def check_routes(
    bound: socket.socket, opens_port: bool, on_lan: bool, relay: str | None
) -> RouteOptions:
    host = bound.getsockname()[0]
    own = ipaddress.ip_address(host)
    has_ipv4 = own.version == 4 or own.is_unspecified
    if (opens_port or on_lan) and (own.is_loopback or not has_ipv4):
        option = "--open-port" if opens_port else "--lan"
        raise BadInputError(f"{option} needs an IPv4 address on your network, not --host {host}")
    lan_hosts = listening_hosts(host, with_ipv6=False) if on_lan else ()
    if not relay:
        return RouteOptions(opens_port, lan_hosts)
    try:
        named = parse_endpoint(relay, DEFAULT_RELAY_PORT)
        found = resolve(Invite(named[:1], named[1]))
    except BadInputError as error:
        raise BadInputError(f"--relay: {error}") from None
    families = {bound.family, *[socket.AF_INET] * has_ipv4}
    if not (usable := [each for each in found if family_of(each) in families]):
        raise BadInputError(f"--relay: {named[0]} cannot be reached from --host {host}")
    return RouteOptions(opens_port, lan_hosts, named, min(usable, key=family_of))
