"""Carries a remote player past the newest snapshot, by the game's own movement code."""

from jetfall.client.core.replica import Replica
from jetfall.client.core.scene import RenderPlayer
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import yaw_of
from jetfall.shared.sim.math.vectors import length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning import MAX_AIR_TICKS, Tuning
from jetfall.shared.wire.records import MoveFlags

_RUNNING_SPEED = 4.0  # any slower, and a player is taken to be stopping


@kernel
def _guess(player: RenderPlayer, tuning: Tuning, body: Body, input: Input) -> None:
    """Snapshots carry no keys, so the player is taken to go on as it was."""
    flags = player.move_flags
    body.position, body.velocity, body.frame = player.position, player.velocity, player.frame
    body.grounded, body.jetting = flags & MoveFlags.GROUNDED != 0, flags & MoveFlags.JETTING != 0
    body.jump_held, body.energy = flags & MoveFlags.GLIDING != 0, tuning.frames[player.frame].energy
    body.air_ticks = 0 if body.grounded else MAX_AIR_TICKS
    input.buttons = Button.JET * body.jetting + Button.JUMP * body.jump_held
    input.forward = int(not body.jetting and length(body.velocity) > _RUNNING_SPEED)
    input.yaw = yaw_of(body.velocity)


@kernel
def extrapolate_player(player: RenderPlayer, replica: Replica, arena: Arena, ticks: float) -> None:
    body, input, tuning = replica.guessed_body, replica.guessed_input, replica.world.tuning
    _guess(player, tuning, body, input)
    while ticks > 0.0:
        move_body(body, input, tuning, arena)
        player.position = lerp(player.position, body.position, min(1.0, ticks))
        player.velocity = body.velocity
        ticks -= 1.0
