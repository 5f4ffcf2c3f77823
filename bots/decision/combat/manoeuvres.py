"""Utility scoring of combat manoeuvres, and the direction in which each leads."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import MANOEUVRES, Engagement, Manoeuvre
from jetfall.bots.nav.reachability import left_of
from jetfall.bots.perception.state import KnownEnemy
from jetfall.bots.profiles import Persona, Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import normal_at
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import ticks_in

_CONTENDER_SHARE = 0.5  # of the best score; any manoeuvre that reaches it may be sampled
_SHORTEST_S = (1.2, 1.0, 1.5, 2.0, 0.6)  # by manoeuvre
_LONGEST_S = (3.0, 2.5, 3.0, 4.0, 1.0)
_RANGE_SPREAD = 0.5  # how far the traits move the range that it holds
_WAITING_RANGE_M = 110.0
_OUT_OF_RANGE = 1.4  # times that range
_TAIL_M = 30.0
_TAIL_FROM_M = 80.0
_KICKSTOP_M = 45.0
_MOVING_SPEED = 6.0
_LEAD_S = 1.0
_DOWNHILL_PULL = 2.0
_RNG_OFFSET = 16  # keeps this file's random numbers apart from others'


@kernel
def held_range_m(decision: Decision, profile: Profile) -> float:
    if decision.slot.waits:
        return _WAITING_RANGE_M
    persona = profile.persona
    return persona.fight_range_m * (1.0 + _RANGE_SPREAD * (persona.wariness - persona.aggression))


@kernel
def _utility(persona: Persona, manoeuvre: int) -> float:
    bold, wary, quick = persona.aggression, persona.wariness, persona.mobility
    return (
        1.0 - 0.4 * quick,
        0.8 + 1.2 * bold + 0.4 * quick,
        1.2 * bold + 0.4 * quick,
        2.4 * wary**3 + 0.1 * quick,
        2.4 * bold**2 + 0.4 * quick,
    )[manoeuvre]


@kernel
def score_manoeuvre(
    decision: Decision, profile: Profile, body: Body, opponent: KnownEnemy, manoeuvre: int
) -> float:
    """Zero for a manoeuvre that does not fit the moment."""
    offset, range_m = horizontal(opponent.position - body.position), held_range_m(decision, profile)
    distance, toward = length(offset), normalise(offset)
    coming = -dot(opponent.velocity, toward)
    if decision.slot.waits or manoeuvre == Manoeuvre.STRAFE:
        fits = manoeuvre == Manoeuvre.STRAFE
    elif manoeuvre == Manoeuvre.RUN_DOWN:
        fits = distance > _OUT_OF_RANGE * range_m
    elif manoeuvre == Manoeuvre.TAIL:
        moving = length(horizontal(opponent.velocity)) > _MOVING_SPEED
        fits = distance < _TAIL_FROM_M and moving and coming < _MOVING_SPEED
    elif manoeuvre == Manoeuvre.EXTEND:
        fits = (
            distance < range_m and decision.combat.manoeuvre != Manoeuvre.EXTEND
        )  # it comes back to fight
    else:
        fits = distance < _KICKSTOP_M and min(coming, -dot(body.velocity, toward)) > _MOVING_SPEED
    return _utility(profile.persona, manoeuvre) if fits else 0.0


@kernel
def sample_manoeuvre(
    decision: Decision, profile: Profile, body: Body, opponent: KnownEnemy, tick: int
) -> int:
    """One of those that score at least half of the best, with odds by its score."""
    best, total, chosen = 0.0, 0.0, 0
    for manoeuvre in range(MANOEUVRES):
        best = max(best, score_manoeuvre(decision, profile, body, opponent, manoeuvre))
    for manoeuvre in range(MANOEUVRES):
        score = score_manoeuvre(decision, profile, body, opponent, manoeuvre)
        if score >= _CONTENDER_SHARE * best:
            total += score
            if hash_random(profile.rng_seed, tick, _RNG_OFFSET + manoeuvre) * total < score:
                chosen = manoeuvre
    return chosen


@kernel
def choose_manoeuvre(
    decision: Decision, profile: Profile, body: Body, opponent: KnownEnemy, tick: int
) -> bool:
    """One lasts a random time, or until it no longer fits. Returns whether a new one began."""
    combat = decision.combat
    if decision.combat.engagement != Engagement.ENGAGE:
        combat.manoeuvre, combat.manoeuvre_until = Manoeuvre.EXTEND, tick
        return False
    spent = (
        combat.manoeuvre == Manoeuvre.RUN_DOWN
        and score_manoeuvre(decision, profile, body, opponent, Manoeuvre.RUN_DOWN) == 0.0
    )
    called_for = score_manoeuvre(
        decision, profile, body, opponent, Manoeuvre.KICKSTOP
    ) * _CONTENDER_SHARE > _utility(profile.persona, combat.manoeuvre)
    if tick < combat.manoeuvre_until and not spent and not called_for:
        return False
    manoeuvre = combat.manoeuvre = sample_manoeuvre(decision, profile, body, opponent, tick)
    spread_s = (_LONGEST_S[manoeuvre] - _SHORTEST_S[manoeuvre]) * hash_random(
        profile.rng_seed, tick, _RNG_OFFSET + MANOEUVRES
    )
    combat.manoeuvre_until = tick + ticks_in(_SHORTEST_S[manoeuvre] + spread_s)
    return True


@kernel
def manoeuvre_direction(decision: Decision, body: Body, opponent: KnownEnemy, arena: Arena) -> Vec3:
    """The level direction of any manoeuvre but a strafe."""
    manoeuvre, offset = decision.combat.manoeuvre, horizontal(opponent.position - body.position)
    if manoeuvre == Manoeuvre.RUN_DOWN:
        return normalise(offset + horizontal(opponent.velocity) * _LEAD_S)
    if manoeuvre == Manoeuvre.TAIL:
        behind = normalise(horizontal(opponent.velocity)) * -_TAIL_M
        return normalise(offset + behind + horizontal(opponent.velocity) * (2.0 * _LEAD_S))
    if (
        manoeuvre == Manoeuvre.KICKSTOP
    ):  # back toward the chaser and out of its line, so that it overshoots
        aside = left_of(offset)
        return normalise(offset + (aside if dot(aside, opponent.velocity) < 0.0 else aside * -1.0))
    downhill = horizontal(normal_at(arena, body.position.x, body.position.y))
    return normalise(
        downhill * _DOWNHILL_PULL + normalise(horizontal(body.velocity)) - normalise(offset)
    )
