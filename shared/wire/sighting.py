"""What others may see of a player."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.codes import Button
from jetfall.shared.sim.state import COARSE_POSITION_STEPS, COARSE_VELOCITY_STEPS, Player
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import rounded
from jetfall.shared.wire.records import (
    AIM_SHIFT,
    HEALTH_LEVELS,
    SNAPSHOT_RING,
    Sighting,
    Sightings,
    Stance,
)


@kernel
def sighting_at(sightings: Sightings, seat: int, tick: int) -> Sighting:
    return sightings.ring[(tick & (SNAPSHOT_RING - 1)) * MAX_PLAYERS + seat]


@kernel
def _stance(player: Player, tuning: Tuning) -> int:
    body, arms = player.pawn.body, player.pawn.arms
    spin_up = ticks_in(tuning.weapons[arms.weapon].spin_up)
    streams = tuning.weapons[arms.weapon].spread > 0.0 and arms.spin_ticks >= spin_up
    firing = streams and player.buttons & Button.FIRE != 0 and arms.ammo[arms.weapon] > 0
    moving = Stance.GROUNDED * body.grounded + Stance.JETTING * body.jetting
    return moving + Stance.GLIDING * body.jump_held + Stance.FIRING * firing


@kernel
def sight_player(sighting: Sighting, player: Player, tuning: Tuning, tick: int) -> None:
    pawn = player.pawn
    clear(sighting)
    sighting.tick = tick
    if not pawn.alive:
        return
    sighting.shown, sighting.life, sighting.team = True, pawn.life, player.team
    sighting.frame, sighting.weapon = pawn.body.frame, pawn.arms.weapon
    health = pawn.health / tuning.frames[pawn.body.frame].health
    sighting.health = min(HEALTH_LEVELS, int(health * HEALTH_LEVELS + 0.99))
    sighting.protected, sighting.marked = tick < pawn.protected_until, tick < player.marked_until
    sighting.stance = _stance(player, tuning)
    sighting.yaw, sighting.pitch = player.yaw >> AIM_SHIFT, player.pitch >> AIM_SHIFT
    sighting.position = rounded(pawn.body.position, COARSE_POSITION_STEPS)
    sighting.velocity = rounded(pawn.body.velocity, COARSE_VELOCITY_STEPS)
