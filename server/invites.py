"""The line that a host gives to friends."""

import ipaddress
import socket
from dataclasses import replace

import psutil

from jetfall.shared.net.address import Address
from jetfall.shared.net.invite import Endpoint, Invite, pin_of

_MAX_HOSTS = 4  # keeps the line short


def make_invite(
    bound: Address, advertised: Invite | None, public_key: bytes, password: str
) -> Invite:
    host, port = bound[:2]
    invite = advertised or Invite(listening_hosts(host, with_ipv6=":" in host), port)
    return replace(invite, key_pin=pin_of(public_key), password=password)


def with_outside_address(invite: Invite, outside: Endpoint | None) -> Invite:
    """Adds the address that a router forwards to the server."""
    if outside and outside[1] == invite.port:
        return replace(invite, hosts=tuple(dict.fromkeys((*invite.hosts, outside[0]))))
    return replace(invite, mapped=outside)


def listening_hosts(host: str, with_ipv6: bool) -> tuple[str, ...]:
    """The addresses of a socket that is bound to this host."""
    return interface_addresses(with_ipv6) if ipaddress.ip_address(host).is_unspecified else (host,)


def interface_addresses(with_ipv6: bool) -> tuple[str, ...]:
    """Read from the system, with no traffic. Loopback is named only if there is nothing else."""
    families = (socket.AF_INET, socket.AF_INET6) if with_ipv6 else (socket.AF_INET,)
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family in families
    ]
    reachable = [each for each in found if not (each.is_loopback or each.is_link_local)]
    reachable.sort(key=lambda each: (each.version, not each.is_global))
    return tuple(dict.fromkeys(map(str, reachable)))[:_MAX_HOSTS] or ("127.0.0.1",)
