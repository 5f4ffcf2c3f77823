"""Registers a server with a relay, and tells its host how that goes."""

import logging
import os
import socket

from jetfall.server.admin.log import log_event
from jetfall.server.udp import UdpServer
from jetfall.shared.net.address import Address, format_address
from jetfall.shared.net.invite import format_pin, pin_of
from jetfall.shared.net.relay.packets import RelayRefusal, RelayState
from jetfall.shared.net.relay.server_link import ServerRelayLink

_PROBLEMS: dict[RelayState | RelayRefusal, str] = {
    RelayState.SILENT: "does not answer. Check that it runs, and that its UDP port is open",
    RelayRefusal.NOT_ALLOWED: "does not allow this server. Its owner must add --allow {pin}",
    RelayRefusal.FULL: "already has as many servers with this key as it takes",
}
_OTHER_VERSION = "runs another release of Jetfall. Its owner must upgrade it, or you this server"


def register(
    server: UdpServer, bound: socket.socket, relay: Address, private_key: bytes, invite_port: int
) -> None:
    pin = format_pin(pin_of(server.core.listener.public_key))

    def log(state: RelayState | RelayRefusal) -> None:
        name = f"The relay {format_address(relay)}"
        if state is RelayState.READY:
            log_event("notice", f"{name} has accepted this server", route="relay")
        else:
            problem = _PROBLEMS.get(state, _OTHER_VERSION).format(pin=pin)
            log_event("warning", f"{name} {problem}", logging.WARNING, route="relay")

    is_dual_stack = bound.family == socket.AF_INET6
    server.relay_link = ServerRelayLink(
        relay, private_key, invite_port, server.core.receive, os.urandom, is_dual_stack
    )
    server.relay_link.on_change = log
