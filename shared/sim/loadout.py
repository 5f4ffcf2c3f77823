"""Loadouts: which weapons a frame may carry, and which it is given."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.state import Loadout, Player
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import DEFINITIONS, WEAPONS
from jetfall.shared.sim.weapons.firing import carries

# Free slots fill in this order.
DEFAULT_WEAPONS = tuple(sorted(range(WEAPONS), key=lambda weapon: DEFINITIONS[weapon].priority))
_FRAME_BITS = tuple(sum(1 << frame for frame in each.frames) for each in DEFINITIONS)


@kernel
def may_carry(frame: int, weapon: int) -> bool:
    return _FRAME_BITS[weapon] >> frame & 1 == 1


@kernel
def weapons_for(loadout: Loadout, tuning: Tuning) -> int:
    """The chosen weapons that the frame can take, then the usual ones in any slots left."""
    carried, free_slots = 0, tuning.frames[loadout.frame].weapon_slots
    for wanted in (loadout.weapons, -1):
        for weapon in DEFAULT_WEAPONS:
            if (
                free_slots
                and (wanted & ~carried) >> weapon & 1
                and may_carry(loadout.frame, weapon)
            ):
                carried |= 1 << weapon
                free_slots -= 1
    return carried


@kernel
def apply_loadout(player: Player, tuning: Tuning) -> None:
    arms = player.pawn.arms
    player.pawn.body.frame = player.loadout.frame
    arms.carried = weapons_for(player.loadout, tuning)
    for weapon in range(WEAPONS):
        arms.ammo[weapon] = tuning.frames[player.loadout.frame].ammo[weapon]
    for weapon in DEFAULT_WEAPONS:
        if not carries(arms, arms.weapon):
            arms.weapon = weapon
