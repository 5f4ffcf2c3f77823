"""The player of a headless client. It fights on what its own screen shows, and nothing else."""

from jetfall.client.core.scene import Scene
from jetfall.netbench.clients.fighter_ai import FighterState, fight
from jetfall.netbench.clients.peer import Peer
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import ChooseLoadout


def _loadout(frame: Frame, *weapons: Weapon) -> ChooseLoadout:
    return ChooseLoadout(int(frame), sum(1 << weapon for weapon in weapons))


_DUELLIST = _loadout(Frame.STRIDER, Weapon.IMPULSE, Weapon.LANCE, Weapon.SHOCK)
_SNIPER = _loadout(Frame.STRIDER, Weapon.IMPULSE, Weapon.LANCE, Weapon.GRENADE)
_GUNNER = _loadout(Frame.RANGER, Weapon.IMPULSE, Weapon.CANNON, Weapon.GRENADE, Weapon.SHOCK)
_HEAVY = _loadout(
    Frame.BULWARK, Weapon.IMPULSE, Weapon.MORTAR, Weapon.CANNON, Weapon.GRENADE, Weapon.SHOCK
)
# Taken in turn, life after life. Only the heavy frame carries the Mortar, which fires slowly.
_USUAL = (_DUELLIST, _HEAVY, _SNIPER, _HEAVY, _DUELLIST, _HEAVY, _GUNNER)
# A weapon that none of those has gets a turn of its own, so that every weapon is measured.
_LOADOUTS = _USUAL + tuple(
    _loadout(weapon.definition.frames[0], weapon)
    for weapon in Weapon
    if not any(each.weapons >> weapon & 1 for each in _USUAL)
)


class Fighter:
    def __init__(self, seed: int) -> None:
        self._state = FighterState(seed=seed % 2**31)
        self._turn = seed

    def __call__(self, peer: Peer, scene: Scene) -> None:
        match_client = peer.core.match_client
        if match_client and fight(self._state, scene, match_client.arena, peer.controls):
            self._turn += 1
            peer.core.send(_LOADOUTS[self._turn % len(_LOADOUTS)])
