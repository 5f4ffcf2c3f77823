"""Picture age: from a player's own screen showing a tick to another's showing that player at it.

All of a run's clients share one process, and so one clock.
"""

from jetfall.client.core.scene import Scene
from jetfall.netbench.metrics.frames import LastFrame
from jetfall.netbench.metrics.histogram import Histogram, add_sample
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS

_RING = 256


class ShownTick(Record):
    tick: int
    life: int
    shown_at: float


class OwnScreens(Record):
    """When each measured client showed its own player at each recent tick."""

    ticks: Array[ShownTick] = array(MAX_PLAYERS * _RING)


@kernel
def _shown_tick(screens: OwnScreens, seat: int, tick: int) -> ShownTick:
    return screens.ticks[(tick & (_RING - 1)) * MAX_PLAYERS + seat]


@kernel
def note_own_screen(screens: OwnScreens, last: LastFrame, scene: Scene, now: float) -> None:
    newest = int(scene.own_tick)
    for tick in range(max(int(last.own_tick), newest - _RING) + 1, newest + 1):
        share = (tick - last.own_tick) / (scene.own_tick - last.own_tick)
        shown = _shown_tick(screens, scene.seat, tick)
        shown.tick, shown.life = tick, scene.own.life if scene.own.alive else 0
        shown.shown_at = last.drawn_at + (now - last.drawn_at) * share


@kernel
def sample_picture_age(ages_ms: Histogram, screens: OwnScreens, scene: Scene, now: float) -> None:
    tick = int(scene.tick)
    for seat in range(scene.seat_limit):
        before, after = _shown_tick(screens, seat, tick), _shown_tick(screens, seat, tick + 1)
        figure = scene.figures[seat]
        is_known = before.tick == tick and after.tick == tick + 1 and before.life == figure.life
        if is_known and figure.shown and seat != scene.seat:
            shown_at = before.shown_at + (after.shown_at - before.shown_at) * (scene.tick - tick)
            add_sample(ages_ms, (now - shown_at) * 1000)
