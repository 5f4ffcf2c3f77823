"""All that a script needs to put a player of its own on a server. See docs/netbench.md."""

from jetfall.client.core.scene import Scene
from jetfall.netbench.clients.brain_player import BrainPlayer
from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.clients.peer import Peer, PlayerCallback
from jetfall.netbench.harness.udp_network import UdpNetwork, with_known_key
from jetfall.netbench.links import PERFECT, Link
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.disconnect import DisconnectKind
from jetfall.shared.net.invite import Invite, parse_address
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.weapons.definitions import Weapon

__all__ = [
    "RADIANS_PER_STEP",
    "BrainPlayer",
    "Button",
    "Fighter",
    "Link",
    "Peer",
    "Scene",
    "Weapon",
    "play",
]


def play(
    address: str | Invite,
    player: PlayerCallback,
    seconds: float,
    name: str = "Bot",
    link: Link = PERFECT,
) -> Peer:
    """Join by `HOST[:PORT]` or an invite, call `player` once a tick, and leave after `seconds`.

    Raises `RunFailedError` if the join fails or the connection is lost.
    """
    invite = with_known_key(parse_address(address) if isinstance(address, str) else address)
    prepare_entries()
    with UdpNetwork(invite) as network:
        peer = network.join(name, link, player)
        network.enter(peer)
        network.run(seconds, lambda: not peer.is_running)
        if (disconnect := peer.core.disconnect) and disconnect.kind != DisconnectKind.LEFT:
            raise RunFailedError(disconnect.reason)
    return peer
