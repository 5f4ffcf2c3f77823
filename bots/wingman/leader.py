"""What a wingman knows of its leader: what a teammate can see, and never a bot's plan."""

from jetfall.bots.nav.reachability import on_ground
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import clamp_length, horizontal, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import wish_direction
from jetfall.shared.sim.state import Body, Input, World

MOVING_SPEED = 4.0  # any slower, and the leader's heading stays as it was
_SMOOTHING = 0.25  # the share of a change that is taken up at each look
_DRIFT_SMOOTHING = 0.04
_WAITING_M, _WAITING_SHARE = 130.0, 0.2  # from the stand, at most, and of the way to the enemy's


class LeaderView(Record):
    alive: bool
    life: int
    team: int
    has_flag: bool
    health: float
    body: Body
    facing: Vec3
    wish: Vec3  # the direction of its movement keys
    recent_velocity: Vec3  # smoothed
    drift: Vec3  # its velocity over a few seconds, which is small while it circles or weaves
    heading: Vec3  # smoothed: the axis that a station is measured along


@kernel
def look_at_leader(view: LeaderView, world: World, seat: int, keys: Input) -> None:
    """Call once in each decision interval."""
    player = world.players[seat]
    pawn, velocity = player.pawn, horizontal(player.pawn.body.velocity)
    if pawn.life != view.life or length(view.heading) == 0.0:
        view.heading, view.recent_velocity = heading(player.yaw), pawn.body.velocity
        view.drift = velocity
    if length(velocity) > MOVING_SPEED:
        view.heading = normalise(lerp(view.heading, normalise(velocity), _SMOOTHING))
    view.recent_velocity = lerp(view.recent_velocity, pawn.body.velocity, _SMOOTHING)
    view.drift = lerp(view.drift, velocity, _DRIFT_SMOOTHING)
    view.alive, view.life, view.team = pawn.alive, pawn.life, player.team
    view.health = pawn.health
    view.has_flag = world.match_state.flags[1 - player.team].carrier == seat
    view.facing, view.wish = heading(player.yaw), wish_direction(keys)
    copy_into(view.body, pawn.body)


@kernel
def nearest_spawn(arena: Arena, team: int, point: Vec3) -> Vec3:
    base = arena.bases[team]
    nearest = base.spawns[0].position
    for index in range(1, base.spawn_count):
        if length(base.spawns[index].position - point) < length(nearest - point):
            nearest = base.spawns[index].position
    return nearest


@kernel
def waiting_post(arena: Arena, team: int) -> Vec3:
    """Where to wait for a dead leader. It is far easier to join one from ahead than from behind."""
    home, away = arena.bases[team].stand, arena.bases[1 - team].stand
    return on_ground(arena, home + clamp_length((away - home) * _WAITING_SHARE, _WAITING_M))
