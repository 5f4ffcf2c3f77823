"""Runs a relay core on a UDP socket and the real clock."""

import logging
import os
import selectors
import signal
import socket
import time
from collections.abc import Collection
from contextlib import closing
from typing import Any

from jetfall.server.admin.log import log_event
from jetfall.shared.net.address import Address, format_address
from jetfall.shared.net.invite import format_pin
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.relay.core import RelayCore
from jetfall.shared.net.relay.packets import MAX_FORWARD_BYTES, pack_endpoint, unpack_endpoint
from jetfall.shared.net.token_bucket import TokenBucketTable
from jetfall.shared.util.udp_port import LocalAddress, UdpPort

_EXPIRE_EVERY_S = 0.25  # a stop also waits this long
# A wake costs more than a datagram, so a busy relay lets them gather for up to this long.
_MIN_WAKE_INTERVAL_S = 0.0005
_LOGGED_REFUSALS = Rate(1, 1 / 600)  # of one key, whose server asks again every second


class RelayServer:
    def __init__(self, bound: socket.socket, allowed_pins: Collection[bytes]) -> None:
        self._core = RelayCore(allowed_pins, os.urandom)
        self._core.on_server = self._log
        self._port = UdpPort(bound, MAX_FORWARD_BYTES)
        self._logged_refusals = TokenBucketTable(_LOGGED_REFUSALS)
        self._is_stopping = False

    def run(self) -> dict[str, Any]:
        """Until a signal comes. Returns the run's counts."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stop())
        expire_at = 0.0
        with selectors.DefaultSelector() as selector, closing(self._port):
            self._port.open_with(selector)
            while not self._is_stopping:
                ready = selector.select(_EXPIRE_EVERY_S)
                now = time.perf_counter()
                for key, _ in ready:
                    self._serve(key.data, now)
                if now >= expire_at:
                    expire_at = now + _EXPIRE_EVERY_S
                    self._core.expire(now)
                if (rest_s := now + _MIN_WAKE_INTERVAL_S - time.perf_counter()) > 0:
                    time.sleep(rest_s)
        return self._core.summary()

    def _stop(self) -> None:
        self._is_stopping = True

    def _serve(self, local: LocalAddress | None, now: float) -> None:
        port, receive = self._port, self._core.receive
        for data, address in port.read_wildcard() if local is None else port.read_local(local):
            for datagram in receive(data, address, now):
                port.send_or_drop(*datagram)

    def _log(self, event: str, pin: bytes, address: Address) -> None:
        key, where = format_pin(pin), format_address(unpack_endpoint(pack_endpoint(address)))
        if event != "refused":
            log_event(event, f"The server {key} at {where}", pin=key, address=where)
        elif self._logged_refusals[pin].take(time.perf_counter()):
            text = f"A server at {where}. If its host has sent you this key, add --allow {key}"
            log_event(event, text, logging.WARNING, pin=key, address=where)
