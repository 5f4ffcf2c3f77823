"""A client's last frame, kept so that the motion between two frames can be measured."""

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.sim.math.vectors import lerp


class LastFrame(Record):
    drawn_at: float
    tick: float
    own_tick: float
    figures: Array[RenderPlayer] = array(MAX_PLAYERS)


@kernel
def keep_frame(last: LastFrame, scene: Scene, now: float) -> None:
    last.drawn_at, last.tick, last.own_tick = now, scene.tick, scene.own_tick
    for seat in range(scene.seat_limit):
        copy_into(last.figures[seat], scene.figures[seat])


@kernel
def is_in_both(last: LastFrame, scene: Scene, seat: int) -> bool:
    before, now = last.figures[seat], scene.figures[seat]
    return before.shown and now.shown and before.life == now.life


@kernel
def newest_figure(last: LastFrame, scene: Scene, seat: int) -> RenderPlayer:
    """A player who has just vanished was there for some of the time between the frames."""
    if last.figures[seat].shown and not scene.figures[seat].shown:
        return last.figures[seat]
    return scene.figures[seat]


@kernel
def drawn_feet(last: LastFrame, scene: Scene, seat: int, own_tick: float) -> Vec3:
    """Where the screen has a player at a moment between the two frames, or close to them."""
    before, now = last.figures[seat], scene.figures[seat]
    is_in_last = is_in_both(last, scene, seat)
    if is_in_last and last.own_tick < own_tick < scene.own_tick:
        share = (own_tick - last.own_tick) / (scene.own_tick - last.own_tick)
        return lerp(before.position, now.position, share)
    if (is_in_last and own_tick <= last.own_tick) or (before.shown and not now.shown):
        return before.position + before.velocity * ((own_tick - last.own_tick) * TICK_S)
    return now.position + now.velocity * ((own_tick - scene.own_tick) * TICK_S)
