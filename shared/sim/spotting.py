"""The spot key, which marks an enemy in view for the whole team."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import look_direction
from jetfall.shared.sim.math.vectors import dot, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import ticks_in

_CONE_COSINE = 0.985  # 10° from the crosshair
_SPOT_EVERY_S = 0.5


@kernel
def spot(world: World, arena: Arena, seat: int) -> None:
    spotter, tuning = world.players[seat], world.tuning
    if world.tick < spotter.next_spot_tick:
        return
    spotter.next_spot_tick = world.tick + ticks_in(_SPOT_EVERY_S)
    eye, aim = eye_of(spotter.pawn.body, tuning), look_direction(spotter.yaw, spotter.pitch)
    chosen, straightest = NOBODY, _CONE_COSINE
    for other in range(world.seat_limit):
        enemy = world.players[other]
        if not enemy.pawn.alive or enemy.team == spotter.team:
            continue
        head = eye_of(enemy.pawn.body, tuning)
        straightness = dot(normalise(head - eye), aim)
        in_reach = length(head - eye) <= tuning.match.spot_reach
        if straightness > straightest and in_reach and line_is_clear(arena, eye, head):
            chosen, straightest = other, straightness
    if chosen != NOBODY:
        world.players[chosen].marked_until = world.tick + ticks_in(tuning.match.spot_time)
        emit_event(world, EventKind.SPOT, seat, chosen, 0)
