"""Kits that download the server's build while a soak's clients play."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from jetfall.client.updates.download import Download
from jetfall.netbench.clients.linked_client import LinkedClient
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.links import Link
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.updates import UpdateOffer
from jetfall.shared.builds.installed import running_kit
from jetfall.shared.builds.libraries import player_libraries
from jetfall.shared.builds.signed import Manifest, UpdateError, sign_build
from jetfall.shared.builds.signing_key import load_signing_key
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram

LONGEST_DOWNLOAD_S = 600.0  # after which a real kit gives up
_CRASH_EVERY = 4  # kits


def make_maker_key(home: Path) -> bytes:
    """Saves a signing key there, as making a kit does, and returns its public half."""
    if running_kit():
        raise BadInputError("a kit cannot sign a build, so it cannot soak updates")
    return load_signing_key(home).public_key().public_bytes_raw()


def sign_offer(home: Path) -> UpdateOffer:
    return UpdateOffer(sign_build(load_signing_key(home), player_libraries()), make_maker_key(home))


class KitSwarm:
    def __init__(
        self,
        network: VirtualNetwork | UdpNetwork,
        link: Link,
        seed: int,
        maker_key: bytes,
        report: Callable[[str], None],
    ) -> None:
        self.network, self.link, self.maker_key, self.report = network, link, maker_key, report
        self.oldest_build = Manifest("", 0, player_libraries(), "", 0, "")
        self.completed = 0
        self.stopped_at: list[float] = []
        self._rng, self._started = Random(f"{seed} kits"), 0

    def recent(self, seconds: float) -> int:
        """How many are running, or stopped within that time."""
        since = self.network.scheduler.now - seconds
        return self._started - len(self.stopped_at) + sum(at > since for at in self.stopped_at)

    def add(self) -> None:
        self._started += 1
        crashes_at = self._rng.random() if self._started % _CRASH_EVERY == 0 else None
        kit = _KitClient(self, f"Kit {self._started}", self._rng.getrandbits(64), crashes_at)
        self.network.attach(kit)


class _KitClient(LinkedClient):
    """`Download` checks the signature and the hash, as for a real kit."""

    def __init__(self, swarm: KitSwarm, name: str, seed: int, crashes_at: float | None) -> None:
        """`crashes_at` is a share of the archive."""
        environment, to = swarm.network.environment, swarm.network.destination(name)
        super().__init__(environment, to, swarm.link, seed)
        self._swarm, self._crashes_at = swarm, crashes_at
        self._give_up_at = self.local_time + LONGEST_DOWNLOAD_S
        self._download = Download(
            to.addresses,
            (to.password, to.key_pin),
            swarm.maker_key,
            swarm.oldest_build,
            True,
            environment.entropy,
            self.local_time,
        )

    def wake(self) -> None:
        if self.is_running:
            self._scheduler.after(TICK_S / 2, self.wake)
            self._step(self._download.dialer.poll)

    def goodbye(self) -> Sequence[Datagram]:
        return self._download.dialer.close("done")

    def _take(self, data: bytes, source: Address) -> None:
        self._step(lambda now: self._download.dialer.receive(data, source, now))

    def _step(self, drive: Callable[[float], Sequence[Datagram]]) -> None:
        try:
            self.send(drive(self.local_time))
            if self._download.is_done():
                self._swarm.completed += 1
                self.leave()
            elif self.local_time > self._give_up_at:
                raise UpdateError("It took too long.")
            elif self._crashes_at is not None and self._download.share_received > self._crashes_at:
                self.vanish()
        except UpdateError as error:
            self._swarm.report(f"an update failed: {error}")
            self.leave()
        if not self.is_running:
            self._swarm.stopped_at.append(self._scheduler.now)
