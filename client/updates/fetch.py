"""Runs a download on a socket, and unpacks what it brings beside the build that is running."""

import os
import shutil
import time
from contextlib import closing
from pathlib import Path

from jetfall.client.transport import Transport
from jetfall.client.updates.download import Download
from jetfall.shared.builds.installed import Kit
from jetfall.shared.builds.signed import Manifest, SignedBuild, UpdateError, read_manifest
from jetfall.shared.net.invite import Invite
from jetfall.shared.util.keys import known_pin
from jetfall.shared.util.sockets import resolve_routes

_POLL_S = 0.016
_MAX_S = 600.0


class UpdateFetcher:
    """Its two calls block, and raise `UpdateError`. Another thread may watch and cancel them."""

    def __init__(self, kit: Kit, invite: Invite) -> None:
        self.is_cancelled = False
        self.share_received = 0.0
        self._kit, self._invite = kit, invite

    def check(self) -> Manifest:
        """The server's build, if this kit may take it."""
        manifest = self._run(wants_archive=False).manifest
        assert manifest
        return manifest

    def fetch(self) -> Path:
        """The folder of the new build. Nothing in it has been run."""
        build = self._run(wants_archive=True).build
        assert build
        return _install(build, self._kit.updates)

    def _run(self, wants_archive: bool) -> Download:
        invite, kit, started = self._invite, self._kit, time.perf_counter()
        routes = resolve_routes(invite)
        login = invite.password, invite.key_pin or known_pin(invite.hosts[0], invite.port)
        current = read_manifest(kit.running_build)
        download = Download(
            routes.addresses, login, kit.maker_key, current, wants_archive, os.urandom, started
        )
        dialer = download.dialer
        with closing(Transport(routes.addresses, routes)) as transport:
            try:
                while not download.is_done():
                    if self.is_cancelled or time.perf_counter() - started > _MAX_S:
                        raise UpdateError("The update took too long, and was given up.")
                    transport.wait(_POLL_S)
                    now = time.perf_counter()
                    for data, address in transport.receive():
                        transport.send(dialer.receive(data, address, now))
                    transport.send(dialer.poll(now))
                    self.share_received = download.share_received
            finally:
                transport.send(dialer.close("done"))
        return download


def _install(build: SignedBuild, updates: Path) -> Path:
    """Each try has a new folder, and the names sort by age."""
    folder = updates / f"{build.manifest.changed_at_ns // 10**9:011}-{os.urandom(3).hex()}"
    try:
        build.unpack(folder)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise UpdateError(f"The update could not be saved in {updates}: {error.strerror}") from None
    return folder
