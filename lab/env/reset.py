"""Begins an episode. Nothing but the plan, the map and the seed decides how."""

from jetfall.bots.nav.flow_fields import stand_field
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import flat_distance, on_floor
from jetfall.bots.state import BotState
from jetfall.lab.env.state import ANY_FRAME, EpisodePlan, EpisodeState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import FRAMES, Phase
from jetfall.shared.sim.math.angles import HALF_TURN, TURN, heading
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import HISTORY_RING, World
from jetfall.shared.sim.step import begin_phase
from jetfall.shared.sim.weapons.definitions import WEAPONS, Weapon
from jetfall.shared.sim.weapons.hitboxes import hitbox_at
from jetfall.shared.sim.world import seat_player

_REACH_SHARE = 0.85  # of a flag's reach, to leave room for error
_YARD_M = 300.0  # duellists spawn at bases that are this close, and otherwise in the middle
_NEAREST_M, _FARTHEST_M = 60.0, 130.0  # from each other
_ABOVE_ALL_M = 1000.0
# Random streams, apart from those of the simulation, which count from 0.
_PERSONA, _FRAME, _WEAPONS, _PLACE, _BEARING, _RANGE = range(-6, 0)


@kernel
def _reset_bots(bots: BotState, fresh: BotState, players: int) -> None:
    """Only the seats in use: all of `BotState` would take longer than an episode."""
    for team in range(TEAMS):
        clear(bots.perceptions.teams[team])
        clear(bots.decisions.teams[team])
    for seat in range(players):
        copy_into(bots.profiles.seats[seat], fresh.profiles.seats[seat])
        copy_into(bots.wingmen[seat], fresh.wingmen[seat])
        copy_into(bots.agents[seat], fresh.agents[seat])
        copy_into(bots.policy_states[seat], fresh.policy_states[seat])
        clear(bots.schedules[seat])
        clear(bots.perceptions.seats[seat])
        clear(bots.decisions.seats[seat])
    bots.bot_count = players


@kernel
def _reset_world(world: World, arena: Arena, plan: EpisodePlan, side: int) -> None:
    world.tick = world.events.count = 0
    world.authoritative = world.lag_compensation = world.input_repair = True
    copy_into(world.tuning, plan.tuning)
    clear(world.match_state)
    for seat in range(plan.players):
        clear(world.players[seat])
        for tick in range(HISTORY_RING):
            clear(hitbox_at(world, tick, seat))
    begin_phase(world, arena, Phase.PLAYING)
    for seat in range(plan.players):
        seat_player(world, seat, side if seat < plan.team_size else 1 - side)


@kernel
def _outfit(world: World, plan: EpisodePlan, seat: int) -> None:
    loadout = world.players[seat].loadout
    if plan.frame == ANY_FRAME:
        loadout.frame = int(hash_random(world.seed, seat, _FRAME) * FRAMES)
        loadout.weapons = int(hash_random(world.seed, seat, _WEAPONS) * (1 << WEAPONS))
        loadout.weapons |= 1 << Weapon.IMPULSE
    elif plan.frame >= 0:
        loadout.frame, loadout.weapons = plan.frame, plan.weapons


@kernel
def _place_duellists(world: World, arena: Arena) -> None:
    first, second, seed = arena.bases[0].stand, arena.bases[1].stand, world.seed
    if flat_distance(first, second) < _YARD_M:
        return
    middle = lerp(first, second, 0.35 + 0.3 * hash_random(seed, 0, _PLACE)) + UP * _ABOVE_ALL_M
    apart_m = _NEAREST_M + (_FARTHEST_M - _NEAREST_M) * hash_random(seed, 0, _RANGE)
    for seat in range(TEAMS):
        player = world.players[seat]
        yaw = (int(hash_random(seed, 0, _BEARING) * TURN) + seat * HALF_TURN) % TURN
        player.next_spawn.position = on_floor(arena, middle - heading(yaw) * (0.5 * apart_m))
        player.next_spawn.yaw, player.has_next_spawn = yaw, True


@kernel
def begin_episode(episode: EpisodeState, plan: EpisodePlan, arena: Arena, side: int) -> None:
    """`side` is the team of the first seats. Everybody spawns in the next tick."""
    world, bots = episode.world, episode.bots
    episode.needs_reset = episode.is_terminated = False
    world.seed = bots.seed = episode.seed % 2**32
    _reset_world(world, arena, plan, side)
    _reset_bots(bots, plan.bots, plan.players)
    for seat in range(plan.players):
        profile = bots.profiles.seats[seat]
        clear(episode.inputs.seats[seat])
        clear(episode.progress[seat])
        _outfit(world, plan, seat)
        player, wingman = world.players[seat], bots.wingmen[seat]
        player.has_leader, player.leader = wingman.following, wingman.leader
        if seat >= plan.agents:
            persona = int(hash_random(world.seed, seat, _PERSONA) * len(plan.personas))
            copy_into(profile.persona, plan.personas[persona])
        if plan.is_race:
            reach_m = world.tuning.match.flag_touch * _REACH_SHARE
            stand = arena.bases[1 - side].stand
            set_goal(profile.ordered_goal, stand_field(1 - side, 0), stand, reach_m)
    if plan.is_duel:
        _place_duellists(world, arena)
