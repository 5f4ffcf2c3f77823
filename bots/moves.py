"""The moves of a fight: which fit the moment, how a persona likes each, and where each leads."""

from jetfall.bots.codes import MOVES, Move, Nerve
from jetfall.bots.mind import Bot, Contact
from jetfall.bots.temper import Persona
from jetfall.bots.ways import left_of
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.terrain import normal_at
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import dot, length, level, unit

_CONTENDER_SHARE = 0.5  # of the best score; any move that reaches it may be drawn
_SHORTEST_S = (1.2, 1.0, 1.5, 2.0, 0.6)  # by move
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
_DRAWS = 16  # where this file's draws start


@kernel
def held_range_m(bot: Bot) -> float:
    if bot.gunner.waits:
        return _WAITING_RANGE_M
    persona = bot.persona
    return persona.fight_range_m * (1.0 + _RANGE_SPREAD * (persona.wariness - persona.aggression))


@kernel
def _appetite(persona: Persona, move: int) -> float:
    bold, wary, quick = persona.aggression, persona.wariness, persona.mobility
    return (
        1.0 - 0.4 * quick,
        0.8 + 1.2 * bold + 0.4 * quick,
        1.2 * bold + 0.4 * quick,
        2.4 * wary**3 + 0.1 * quick,
        2.4 * bold**2 + 0.4 * quick,
    )[move]


@kernel
def score_move(bot: Bot, body: Body, foe: Contact, move: int) -> float:
    """Zero for a move that does not fit the moment."""
    offset, range_m = level(foe.position - body.position), held_range_m(bot)
    distance, toward = length(offset), unit(offset)
    coming = -dot(foe.velocity, toward)
    if bot.gunner.waits or move == Move.STRAFE:
        fits = move == Move.STRAFE
    elif move == Move.RUN_DOWN:
        fits = distance > _OUT_OF_RANGE * range_m
    elif move == Move.TAIL:
        moving = length(level(foe.velocity)) > _MOVING_SPEED
        fits = distance < _TAIL_FROM_M and moving and coming < _MOVING_SPEED
    elif move == Move.EXTEND:
        fits = distance < range_m and bot.footwork.move != Move.EXTEND  # it comes back to fight
    else:
        fits = distance < _KICKSTOP_M and min(coming, -dot(body.velocity, toward)) > _MOVING_SPEED
    return _appetite(bot.persona, move) if fits else 0.0


@kernel
def draw_move(bot: Bot, body: Body, foe: Contact, luck: int, tick: int) -> int:
    """One of those that score at least half of the best, with odds by its score."""
    best, total, chosen = 0.0, 0.0, 0
    for move in range(MOVES):
        best = max(best, score_move(bot, body, foe, move))
    for move in range(MOVES):
        score = score_move(bot, body, foe, move)
        if score >= _CONTENDER_SHARE * best:
            total += score
            if draw(luck, tick, _DRAWS + move) * total < score:
                chosen = move
    return chosen


@kernel
def choose_move(bot: Bot, body: Body, foe: Contact, luck: int, tick: int) -> bool:
    """A move lasts a drawn time, or until it no longer fits. Returns whether a new one began."""
    footwork = bot.footwork
    if bot.gunner.nerve != Nerve.ENGAGE:
        footwork.move, footwork.move_until = Move.EXTEND, tick
        return False
    spent = footwork.move == Move.RUN_DOWN and score_move(bot, body, foe, Move.RUN_DOWN) == 0.0
    called_for = score_move(bot, body, foe, Move.KICKSTOP) * _CONTENDER_SHARE > _appetite(
        bot.persona, footwork.move
    )
    if tick < footwork.move_until and not spent and not called_for:
        return False
    move = footwork.move = draw_move(bot, body, foe, luck, tick)
    spread_s = (_LONGEST_S[move] - _SHORTEST_S[move]) * draw(luck, tick, _DRAWS + MOVES)
    footwork.move_until = tick + ticks_in(_SHORTEST_S[move] + spread_s)
    return True


@kernel
def way_of_move(bot: Bot, body: Body, foe: Contact, arena: Arena) -> Vec3:
    """The level direction of any move but a strafe."""
    move, offset = bot.footwork.move, level(foe.position - body.position)
    if move == Move.RUN_DOWN:
        return unit(offset + level(foe.velocity) * _LEAD_S)
    if move == Move.TAIL:
        behind = unit(level(foe.velocity)) * -_TAIL_M
        return unit(offset + behind + level(foe.velocity) * (2.0 * _LEAD_S))
    if move == Move.KICKSTOP:  # back toward the chaser and out of its line, so that it overshoots
        aside = left_of(offset)
        return unit(offset + (aside if dot(aside, foe.velocity) < 0.0 else aside * -1.0))
    downhill = level(normal_at(arena, body.position.x, body.position.y))
    return unit(downhill * _DOWNHILL_PULL + unit(level(body.velocity)) - unit(offset))
