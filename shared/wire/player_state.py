"""The replicated state of a player: what other clients may know of it."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.vectors import quantise
from jetfall.shared.sim.state import COARSE_POSITION_STEPS, COARSE_VELOCITY_STEPS, Player
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import is_bullet
from jetfall.shared.wire.records import (
    AIM_SHIFT,
    HEALTH_LEVELS,
    SNAPSHOT_RING,
    MoveFlags,
    PlayerStateRing,
    RemotePlayerState,
)


@kernel
def player_state_at(player_states: PlayerStateRing, seat: int, tick: int) -> RemotePlayerState:
    return player_states.ring[(tick & (SNAPSHOT_RING - 1)) * MAX_PLAYERS + seat]


@kernel
def _move_flags(player: Player, tuning: Tuning) -> int:
    body, arms = player.pawn.body, player.pawn.arms
    spin_up = ticks_in(tuning.weapons[arms.weapon].spin_up)
    streams = is_bullet(arms.weapon) and arms.spin_ticks >= spin_up
    firing = streams and player.buttons & Button.FIRE != 0 and arms.ammo[arms.weapon] > 0
    moving = MoveFlags.GROUNDED * body.grounded + MoveFlags.JETTING * body.jetting
    return moving + MoveFlags.GLIDING * body.jump_held + MoveFlags.FIRING * firing


@kernel
def capture_player_state(
    state: RemotePlayerState, player: Player, tuning: Tuning, tick: int
) -> None:
    pawn = player.pawn
    clear(state)
    state.tick = tick
    if not pawn.alive:
        return
    state.shown, state.life, state.team = True, pawn.life, player.team
    state.frame, state.weapon = pawn.body.frame, pawn.arms.weapon
    health = pawn.health / tuning.frames[pawn.body.frame].health
    state.health = min(HEALTH_LEVELS, int(health * HEALTH_LEVELS + 0.99))
    state.protected, state.marked = tick < pawn.protected_until, tick < player.marked_until
    state.move_flags = _move_flags(player, tuning)
    state.yaw, state.pitch = player.yaw >> AIM_SHIFT, player.pitch >> AIM_SHIFT
    state.position = quantise(pawn.body.position, COARSE_POSITION_STEPS)
    state.velocity = quantise(pawn.body.velocity, COARSE_VELOCITY_STEPS)
