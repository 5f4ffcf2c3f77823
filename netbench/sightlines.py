"""Compares the players that a client draws with those truly in its line of sight."""

from jetfall.client.core.scene import Figure, Scene
from jetfall.netbench.histogram import add_sample
from jetfall.netbench.totals import Totals, Watch, count
from jetfall.netbench.truth import Truth, instant_at, knows
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import DRAW_DELAY_TICKS, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.collision import line_is_clear
from jetfall.shared.sim.movement import EYE_SHARE, eye_of
from jetfall.shared.sim.vectors import UP, length, lerp

NEAR_M = 150.0
_UNDRAWN_ERROR_M = 150.0
_LONG_HIDDEN_TICKS = round(2.0 / TICK_S)
_SAMPLES_PER_FRAME = 4  # each takes a ray, so the players take turns
_EVERY_FRAME_UP_TO_SEATS = 32  # in a larger match, undrawn players take turns too


@kernel
def _note_error(totals: Totals, figure: Figure, feet: Vec3, distance_m: float) -> None:
    error_m = length(figure.position - feet) if figure.shown else _UNDRAWN_ERROR_M
    if distance_m <= NEAR_M:
        add_sample(totals.near_error_m, error_m)
    else:
        add_sample(totals.far_error_mrad, 1000 * error_m / distance_m)


@kernel
def _note_hidden(totals: Totals, figure: Figure, hidden_ticks: int, distance_m: float) -> None:
    count(totals.withheld, not figure.shown)
    if hidden_ticks >= _LONG_HIDDEN_TICKS and distance_m > NEAR_M:
        count(totals.withheld_long, not figure.shown)


@kernel
def _note_missing(totals: Totals, watch: Watch, seat: int, turns: int) -> None:
    """A spell of being undrawn counts once."""
    totals.pop_ins += watch.frames > watch.missing_frame[seat] + turns
    watch.missing_frame[seat] = watch.frames


@kernel
def _compare_seat(
    totals: Totals, watch: Watch, truth: Truth, scene: Scene, arena: Arena, seat: int
) -> None:
    tick, figure = int(scene.tick), scene.figures[seat]
    instant = instant_at(truth, tick)
    pose, next_pose = instant.facts[seat].pose, instant_at(truth, tick + 1).facts[seat].pose
    if pose.life == 0 or pose.life != next_pose.life:
        watch.in_sight_tick[seat] = tick
        return
    turns = (instant.seat_limit + _SAMPLES_PER_FRAME - 1) // _SAMPLES_PER_FRAME
    is_sampled = (watch.frames + seat) % turns == 0
    is_enemy = pose.team != instant.facts[scene.seat].pose.team
    may_pop = is_enemy and not figure.shown
    if not is_sampled and not (may_pop and instant.seat_limit <= _EVERY_FRAME_UP_TO_SEATS):
        return
    feet = lerp(pose.position, next_pose.position, scene.tick - tick)
    head = feet + UP * (scene.tuning.frames[pose.frame].height * EYE_SHARE)
    eye = eye_of(scene.own.body, scene.tuning)
    if line_is_clear(arena, eye, head):
        watch.in_sight_tick[seat] = tick
        if is_sampled:
            _note_error(totals, figure, feet, length(head - eye))
        earlier_life = instant_at(truth, tick - DRAW_DELAY_TICKS).facts[seat].pose.life
        if may_pop and earlier_life == pose.life:
            _note_missing(totals, watch, seat, turns)
    elif is_sampled and is_enemy:
        _note_hidden(totals, figure, tick - watch.in_sight_tick[seat], length(head - eye))


@kernel
def compare_pictures(
    totals: Totals, watch: Watch, truth: Truth, scene: Scene, arena: Arena
) -> None:
    tick = int(scene.tick)
    earlier_tick = tick - DRAW_DELAY_TICKS
    # Until the drawn time reaches its first snapshot, a client is still entering the match.
    if earlier_tick >= watch.entered_tick and knows(truth, earlier_tick) and knows(truth, tick + 1):
        for seat in range(instant_at(truth, tick).seat_limit):
            if seat != scene.seat:
                _compare_seat(totals, watch, truth, scene, arena, seat)
