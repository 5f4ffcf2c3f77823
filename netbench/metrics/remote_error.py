"""Remote error and pop-in: the players that a client draws, against those truly in sight."""

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.netbench.metrics.ground_truth import GroundTruth, has_tick, tick_sample_at
from jetfall.netbench.metrics.histogram import add_sample
from jetfall.netbench.metrics.totals import ClientSampler, Totals, count
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import UP, length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import EYE_SHARE, eye_of

NEAR_M = 150.0
_UNDRAWN_ERROR_M = 150.0
_LONG_HIDDEN_TICKS = round(2.0 / TICK_S)
_SPAWN_GRACE_TICKS = 4  # one who has only just spawned, or joined, need not be drawn yet
_SAMPLES_PER_FRAME = 4  # each takes a raycast, so the players take turns
_EVERY_FRAME_UP_TO_SEATS = 32  # in a larger match, undrawn players take turns too


@kernel
def _sample_error(totals: Totals, player: RenderPlayer, feet: Vec3, distance_m: float) -> None:
    error_m = length(player.position - feet) if player.shown else _UNDRAWN_ERROR_M
    if distance_m <= NEAR_M:
        add_sample(totals.near_error_m, error_m)
    else:
        add_sample(totals.far_error_mrad, 1000 * error_m / distance_m)


@kernel
def _sample_hidden(
    totals: Totals, player: RenderPlayer, hidden_ticks: int, distance_m: float
) -> None:
    count(totals.culled, not player.shown)
    if hidden_ticks >= _LONG_HIDDEN_TICKS and distance_m > NEAR_M:
        count(totals.culled_long, not player.shown)


@kernel
def _count_pop_in(totals: Totals, sampler: ClientSampler, seat: int, turns: int) -> None:
    """An unbroken time of being undrawn counts once."""
    totals.pop_ins += sampler.frames > sampler.missing_frame[seat] + turns
    sampler.missing_frame[seat] = sampler.frames


@kernel
def _compare_seat(
    totals: Totals,
    sampler: ClientSampler,
    truth: GroundTruth,
    scene: Scene,
    arena: Arena,
    seat: int,
) -> None:
    tick, player = int(scene.tick), scene.figures[seat]
    tick_sample = tick_sample_at(truth, tick)
    hitbox = tick_sample.players[seat].hitbox
    next_hitbox = tick_sample_at(truth, tick + 1).players[seat].hitbox
    if hitbox.life == 0 or hitbox.life != next_hitbox.life:
        sampler.in_sight_tick[seat] = tick
        return
    turns = (tick_sample.seat_limit + _SAMPLES_PER_FRAME - 1) // _SAMPLES_PER_FRAME
    is_sampled = (sampler.frames + seat) % turns == 0
    is_enemy = hitbox.team != tick_sample.players[scene.seat].hitbox.team
    may_pop = is_enemy and not player.shown
    if not is_sampled and not (may_pop and tick_sample.seat_limit <= _EVERY_FRAME_UP_TO_SEATS):
        return
    feet = lerp(hitbox.position, next_hitbox.position, scene.tick - tick)
    head = feet + UP * (scene.tuning.frames[hitbox.frame].height * EYE_SHARE)
    eye = eye_of(scene.own.body, scene.tuning)
    if line_is_clear(arena, eye, head):
        sampler.in_sight_tick[seat] = tick
        if is_sampled:
            _sample_error(totals, player, feet, length(head - eye))
        earlier_life = tick_sample_at(truth, tick - _SPAWN_GRACE_TICKS).players[seat].hitbox.life
        if may_pop and earlier_life == hitbox.life:
            _count_pop_in(totals, sampler, seat, turns)
    elif is_sampled and is_enemy:
        _sample_hidden(totals, player, tick - sampler.in_sight_tick[seat], length(head - eye))


@kernel
def compare_with_truth(
    totals: Totals, sampler: ClientSampler, truth: GroundTruth, scene: Scene, arena: Arena
) -> None:
    tick = int(scene.tick)
    earlier_tick = tick - _SPAWN_GRACE_TICKS
    # Until the drawn time reaches its first snapshot, a client is still entering the match.
    if (
        earlier_tick >= sampler.entered_tick
        and has_tick(truth, earlier_tick)
        and has_tick(truth, tick + 1)
    ):
        for seat in range(tick_sample_at(truth, tick).seat_limit):
            if seat != scene.seat:
                _compare_seat(totals, sampler, truth, scene, arena, seat)
