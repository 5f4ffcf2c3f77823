"""The servers that a player joined last, each listed once."""

from collections.abc import Iterable
from contextlib import suppress

from jetfall.client.settings import MAX_RECENT_SERVERS, PlayerSettings
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import Invite, format_invite, parse_address
from jetfall.shared.util.keys import known_pin


def recent_servers(settings: PlayerSettings) -> list[Invite]:
    """The latest first."""
    invites = []
    for address in settings.recent:
        with suppress(BadInputError):
            invites.append(parse_address(address))
    return _distinct(invites)


def record_joined(settings: PlayerSettings, invite: Invite) -> None:
    invites = _distinct([invite, *recent_servers(settings)])
    settings.recent = [format_invite(each) for each in invites[:MAX_RECENT_SERVERS]]


def _distinct(invites: Iterable[Invite]) -> list[Invite]:
    kept: list[Invite] = []
    for invite in invites:
        if not any(_is_same_server(invite, other) for other in kept):
            kept.append(invite)
    return kept


def _is_same_server(one: Invite, other: Invite) -> bool:
    """Servers that share a key differ by port. Two hosts may share a private address."""
    if one.port != other.port:
        return False
    pin, other_pin = _pin_of(one), _pin_of(other)
    hosts, other_hosts = ({host.lower() for host in each.hosts} for each in (one, other))
    if pin and other_pin:
        return pin == other_pin or hosts == other_hosts
    return bool(hosts & other_hosts)


def _pin_of(invite: Invite) -> bytes | None:
    with suppress(BadInputError):  # joining reports a damaged file of keys
        return invite.key_pin or known_pin(invite.hosts[0], invite.port)
    return None
