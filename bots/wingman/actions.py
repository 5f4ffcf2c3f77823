"""The formation pilot's actions: a way of working the keys, and whether to make an impulse jump."""

from jetfall.bots.aim.impulse_jump import aim_at_blast
from jetfall.bots.aim.state import AimState
from jetfall.bots.enums import Primitive
from jetfall.bots.motion.state import Steering
from jetfall.bots.nav.reachability import on_floor
from jetfall.bots.profiles import Skill
from jetfall.bots.wingman.leader import LeaderView
from jetfall.bots.wingman.observations import axes_of
from jetfall.bots.wingman.state import Jump, PilotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.angles import TURN, heading, yaw_of
from jetfall.shared.sim.math.vectors import clamp_length, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning import Tuning

_DIRECTIONS = ("ahead", "ahead_in", "in", "back_in", "back", "back_out", "out", "ahead_out")
_STEERED = (Primitive.RUN, Primitive.BURN, Primitive.CARVE)
MOVE_NAMES = (
    *(f"{each.name.lower()}_{keys}" for each in _STEERED for keys in (*_DIRECTIONS, "no_key")),
    "glide",
)
JUMP_NAMES = ("no_impulse_jump", "impulse_jump", "strong_impulse_jump")
MOVES, JUMPS = len(MOVE_NAMES), len(JUMP_NAMES)

_PRIMITIVES = tuple(int(each) for each in (*_STEERED, Primitive.GLIDE))
_NO_KEY = len(_DIRECTIONS)
_JUMP_TICKS = 45  # for which it tries to make a jump, once it has chosen to
_CLOSING_PER_S, _MOST_CLOSING = 0.35, 45.0


@kernel
def take_action(
    pilot: PilotState,
    steering: Steering,
    leader: LeaderView,
    body: Body,
    tuning: Tuning,
    tick: int,
    move: int,
    jump: int,
) -> None:
    axes, keys = axes_of(body, leader), move % (_NO_KEY + 1)
    way = heading(keys * (TURN // _NO_KEY))
    steering.primitive, steering.resting = _PRIMITIVES[move // (_NO_KEY + 1)], keys == _NO_KEY
    if move == 0 and length(horizontal(body.velocity)) > tuning.frames[body.frame].run_speed:
        # Running on would only brake. Without this, training may never discover skiing.
        steering.primitive = Primitive.GLIDE
    steering.bearing = yaw_of(axes.ahead * way.x + axes.inward * way.y)
    pilot.view_yaw = yaw_of(axes.ahead)
    if jump != Jump.NONE and tick >= pilot.jump_until:
        pilot.jump_until, pilot.jump_kind = tick + _JUMP_TICKS, jump
    closing = horizontal(leader.body.position - body.position) * _CLOSING_PER_S
    slip = horizontal(leader.body.velocity - body.velocity)
    pilot.jump_way = normalise(slip + clamp_length(closing, _MOST_CLOSING))


@kernel
def aim_jump(
    aim: AimState,
    pilot: PilotState,
    skill: Skill,
    tuning: Tuning,
    arena: Arena,
    body: Body,
    cmd: Input,
    blast_m: float,
) -> bool:
    """Look at the ground opposite `jump_way`. Returns whether a shot now would make the jump."""
    eye = eye_of(body, tuning) + body.velocity * TICK_S
    point = on_floor(arena, eye - pilot.jump_way * blast_m)
    return aim_at_blast(aim, skill, tuning, arena, body, cmd, point)
