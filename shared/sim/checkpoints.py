"""Which of a player's ticks ran on repeated inputs, and may yet be repaired."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import MAX_REPAIR_TICKS, TICK_S
from jetfall.shared.sim.state import Input, Player

# Repairs move a player at a stroke. Beyond this budget there are none, until it has refilled.
MAX_REPAIRED_M = 40.0
REPAIRED_M_PER_S = 1.0


@kernel
def commit(player: Player) -> None:
    """Make every tick so far final. Whatever comes of a player's place must call this."""
    checkpoint = player.checkpoint
    checkpoint.ticks, checkpoint.own_damage, checkpoint.damage_credit = 0, 0.0, 0.0


@kernel
def update_checkpoint(player: Player, may_be_repaired: bool) -> None:
    """Call before the player moves."""
    checkpoint = player.checkpoint
    if not may_be_repaired or checkpoint.repaired_m > MAX_REPAIRED_M:
        checkpoint.ticks, checkpoint.own_damage = 0, 0.0
        return
    if checkpoint.ticks >= MAX_REPAIR_TICKS:
        commit(player)
    if checkpoint.ticks == 0:
        copy_into(checkpoint.body, player.pawn.body)
    checkpoint.ticks += 1


@kernel
def end_tick(player: Player, input: Input) -> None:
    checkpoint = player.checkpoint
    checkpoint.repaired_m = max(0.0, checkpoint.repaired_m - REPAIRED_M_PER_S * TICK_S)
    player.silent_ticks = player.silent_ticks + 1 if input.is_repeated else 0
    if player.silent_ticks > MAX_REPAIR_TICKS:  # the trigger is let go, with the other keys
        player.buttons = player.pawn.arms.spin_ticks = 0
