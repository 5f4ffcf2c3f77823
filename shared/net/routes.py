"""The routes by which a client may reach a server, and what to say when none of them answers."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass

from jetfall.shared.net.address import Address, format_address, is_internal
from jetfall.shared.net.relay.packets import RelayRefusal, RelayState

_MAX_NAMED = 4  # addresses of each kind
_RELAY_FAULTS: dict[RelayState | RelayRefusal, str] = {
    RelayState.SILENT: (
        "The relay did not answer. The host should check that it runs, with its UDP port open. "
        "If it does, your own network may block UDP."
    ),
    RelayState.READY: (
        "The relay knows the server, which has just stopped or is hung. "
        "The host should start it again."
    ),
    RelayRefusal.NO_SERVER: (
        "The relay answered, but the server is not registered there. The host should check that it "
        "runs with --relay, and that its log says that the relay has accepted it."
    ),
    RelayRefusal.FULL: "The relay carries as many players as it may for this server; try later.",
    RelayRefusal.WRONG_VERSION: (
        "The relay runs another release of Jetfall. The host should have it upgraded."
    ),
}


@dataclass(frozen=True)
class Routes:
    direct: Sequence[Address]
    relay: Address | None = None
    server_id: bytes = b""  # by which the relay knows the server
    unknown_names: Sequence[str] = ()  # in the invite, and not found

    @property
    def addresses(self) -> list[Address]:
        """To dial, in this order."""
        return [*self.direct, *filter(None, [self.relay])]

    def explain_silence(self, relay_state: RelayState | RelayRefusal = RelayState.SILENT) -> str:
        places: dict[str, list[str]] = {}
        for address in self.direct:
            places.setdefault(_place_of(address[0]), []).append(format_address(address))
        tried = [f"{_listed(named)} ({place})" for place, named in places.items()]
        if self.relay:
            tried.append(f"the relay {format_address(self.relay)}")
        sentences = [f"No answer from the server. Tried {'; '.join(tried)}."]
        if self.unknown_names:
            sentences.append(f"Could not find {_listed(self.unknown_names)}.")
        return " ".join([*sentences, self._advice(set(places), relay_state)])

    def _advice(self, places: set[str], relay_state: RelayState | RelayRefusal) -> str:
        if self.relay:
            return _RELAY_FAULTS.get(relay_state, _RELAY_FAULTS[RelayRefusal.WRONG_VERSION])
        if places == {"this machine"}:
            return (
                "Check that the server is running, on that UDP port. If it is on another machine, "
                "its host should send an invite that names that machine."
            )
        check = "The host should check that the server is running, and that its firewall"
        if "internet" in places:
            return (
                f"{check} and router let its UDP port through. --open-port asks the router to; "
                "if the provider shares the host's address, only --relay helps."
            )
        return (
            f"{check} lets its UDP port through. If you are not on the host's network, "
            "the host should serve with --open-port or --relay, and send the new invite."
        )


def _place_of(host: str) -> str:
    if ipaddress.ip_address(host).is_loopback:
        return "this machine"
    return "local network" if is_internal(host) else "internet"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
