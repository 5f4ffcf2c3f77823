"""Stuck detection and recovery."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.decision.zones import is_in_zone
from jetfall.bots.enums import Intention
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import is_reachable, on_ground
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.angles import TURN, heading
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in

_STUCK_M = 6.0
_STUCK_S = 2.5
_STUCK_NEAR_GOAL_S = 4.5  # it may be gathering the energy for a climb
_DETOUR_S = 1.5
_DETOUR_M = 25.0
_DETOUR_ATTEMPTS = 6


@kernel
def unstick(decision: Decision, profile: Profile, world: World, arena: Arena, body: Body) -> None:
    """A bot that has got nowhere lately makes a short detour, wherever there is room."""
    stuck, tick = decision.stuck, world.tick
    holding = decision.intention == Intention.HOLD and decision.goal.field == NO_FIELD
    holding |= is_in_zone(profile.zone, body)
    patience_s = _STUCK_S if decision.goal.touch_m == 0.0 else _STUCK_NEAR_GOAL_S
    if length(body.position - stuck.anchor) > _STUCK_M or decision.trajectory.active or holding:
        stuck.anchor, stuck.anchor_tick = body.position, tick
    elif tick - stuck.anchor_tick > ticks_in(patience_s):
        stuck.anchor_tick, stuck.detour_until = tick, tick + ticks_in(_DETOUR_S)
        for attempt in range(_DETOUR_ATTEMPTS):
            way = heading(int(hash_random(profile.rng_seed, tick, attempt) * TURN)) * _DETOUR_M
            stuck.detour = body.position + way
            if is_reachable(arena, body.position, stuck.detour):
                break
        stuck.detour = on_ground(arena, stuck.detour)
    if tick < stuck.detour_until:
        set_goal(decision.goal, NO_FIELD, stuck.detour, 0.0)
