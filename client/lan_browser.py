"""Finds the servers that are announced on the local network, by mDNS."""

import threading
from typing import NamedTuple

from zeroconf import Error, IPVersion, ServiceBrowser, ServiceStateChange, Zeroconf

from jetfall.shared.errors import RunFailedError
from jetfall.shared.net import lan
from jetfall.shared.net.invite import MAX_HOSTS, Invite
from jetfall.shared.util.text import clean_text

MAX_SERVERS = 64
_RESOLVE_MS = 1000


class LanServer(NamedTuple):
    name: str
    invite: Invite  # a bare address: anybody can announce, so a pin from there would prove nothing
    needs_password: bool


class LanBrowser:
    """Looks from when it is made until it is closed, on threads of its own."""

    def __init__(self) -> None:
        self._found: dict[str, LanServer] = {}  # replaced whole, so that reading needs no lock
        try:
            self._zeroconf = Zeroconf(ip_version=IPVersion.V4Only)
        except (OSError, RuntimeError) as error:
            raise RunFailedError(f"cannot search the local network: {error}") from error
        self._browser = ServiceBrowser(self._zeroconf, lan.SERVICE_TYPE, [self._on_change])

    def servers(self) -> list[LanServer]:
        return sorted(self._found.values(), key=lambda each: (each.name, each.invite.port))

    def close(self) -> None:
        threading.Thread(target=self._stop, name="lan", daemon=True).start()

    def _stop(self) -> None:
        self._browser.cancel()
        self._zeroconf.close()

    def _on_change(
        self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange
    ) -> None:
        others = {key: server for key, server in self._found.items() if key != name}
        if state_change is ServiceStateChange.Removed:
            self._found = others
        elif len(others) < MAX_SERVERS and (server := self._resolve(name)):
            self._found = others | {name: server}

    def _resolve(self, name: str) -> LanServer | None:
        try:
            info = self._zeroconf.get_service_info(lan.SERVICE_TYPE, name, _RESOLVE_MS)
        except Error:  # a name that breaks the rules must not end the search
            return None
        if not (info and info.port and (hosts := info.parsed_addresses(IPVersion.V4Only))):
            return None
        stated = info.decoded_properties
        shown = clean_text(stated.get(lan.NAME_KEY) or "", lan.MAX_NAME_CHARACTERS)
        invite = Invite(tuple(hosts[:MAX_HOSTS]), info.port)
        return LanServer(shown or hosts[0], invite, stated.get(lan.PASSWORD_KEY) == "1")
