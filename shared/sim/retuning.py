"""A change of tuning in a running match."""

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.state import World
from jetfall.shared.sim.step import phase_seconds
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.damage import set_health


@kernel
def _rescheduled(world: World, end_tick: int, old_s: float, new_s: float) -> int:
    """A timer that is running ends as if it had been started with the new length."""
    if end_tick <= world.tick:
        return end_tick
    return max(world.tick, end_tick + ticks_in(new_s) - ticks_in(old_s))


@entry
def retune(world: World, tuning: Tuning) -> None:
    """Weapon timers are left to run out, since clients predict them."""
    old, new, match_state = world.tuning.match, tuning.match, world.match_state
    old_s, new_s = phase_seconds(old, match_state), phase_seconds(new, match_state)
    match_state.phase_end_tick = _rescheduled(world, match_state.phase_end_tick, old_s, new_s)
    for flag in match_state.flags:
        flag.return_tick = _rescheduled(world, flag.return_tick, old.flag_return, new.flag_return)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        pawn = player.pawn
        commit(player)  # a repair would run earlier ticks on the new values
        pawn.respawn_tick = _rescheduled(world, pawn.respawn_tick, old.respawn, new.respawn)
        pawn.protected_until = _rescheduled(
            world, pawn.protected_until, old.protection, new.protection
        )
        player.marked_until = _rescheduled(world, player.marked_until, old.spot_time, new.spot_time)
        set_health(player, min(pawn.health, tuning.frames[pawn.body.frame].health))
    copy_into(world.tuning, tuning)
