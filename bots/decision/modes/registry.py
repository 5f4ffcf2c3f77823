"""The one place where bots ask which mode they play. Goals given from outside come first."""

from jetfall.bots.decision.goals import fight_or_search, refit
from jetfall.bots.decision.loadout import choose_frame, choose_loadout
from jetfall.bots.decision.modes.ctf.coordinator import choose_ctf_intention
from jetfall.bots.decision.modes.ctf.goals import choose_ctf_goal
from jetfall.bots.decision.modes.ctf.roles import assign_ctf_role
from jetfall.bots.decision.modes.ctf.waves import run_waves
from jetfall.bots.decision.modes.deathmatch import assign_fighter_role, last_sighting
from jetfall.bots.decision.modes.rabbit import (
    choose_rabbit_goal,
    choose_rabbit_intention,
    redeploy_button,
)
from jetfall.bots.decision.state import Decision, Decisions
from jetfall.bots.decision.zones import hold_zone
from jetfall.bots.enums import Intention
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.profiles import Profile, Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World


@kernel
def assign_role(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> None:
    """And a loadout for it."""
    decision, profile, tuning = decisions.seats[seat], profiles.seats[seat], world.tuning
    if world.match_state.mode == Mode.CTF:
        usual_frame = assign_ctf_role(decisions, profiles, world, arena, seat)
    else:
        usual_frame = assign_fighter_role(decision)
    frame = choose_frame(tuning, profile.skill, decision.role, usual_frame)
    choose_loadout(decision, profile, tuning, frame, world.players[seat].pawn.life)


@kernel
def plan_team(
    decisions: Decisions,
    profiles: Profiles,
    fields: FlowFields,
    world: World,
    arena: Arena,
    side: int,
) -> None:
    if world.match_state.mode == Mode.CTF:
        run_waves(decisions, profiles, fields, world, arena, side)


@kernel
def choose_intention(
    decisions: Decisions,
    profiles: Profiles,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
) -> int:
    profile, mode = profiles.seats[seat], world.match_state.mode
    if profile.ordered or profile.duels:
        return Intention.OBEY if profile.ordered else Intention.DUEL
    if profile.zone.radius_m > 0.0:
        return Intention.CONTEST
    if mode == Mode.CTF:
        return choose_ctf_intention(decisions, profiles, team, world, arena, seat)
    return choose_rabbit_intention(world, seat) if mode == Mode.RABBIT else Intention.HUNT


@kernel
def choose_goal(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    fields: FlowFields,
    world: World,
    arena: Arena,
    seat: int,
) -> None:
    player, body, intention = world.players[seat], world.players[seat].pawn.body, decision.intention
    if profile.ordered:
        copy_into(decision.goal, profile.ordered_goal)
    elif intention == Intention.CONTEST and profile.zone.radius_m > 0.0:
        hold_zone(decision, profile, arena, body)
    elif intention == Intention.DUEL:
        middle = (arena.area.low + arena.area.high) * 0.5
        fight_or_search(decision, perception, profile, team, world, arena, body, middle)
    elif intention == Intention.REFIT:
        refit(decision, world, arena, player)
    elif world.match_state.mode == Mode.RABBIT:
        choose_rabbit_goal(decision, perception, profile, team, world, arena, seat)
    elif intention == Intention.HUNT or intention == Intention.CONTEST:
        place = last_sighting(team, world)
        fight_or_search(decision, perception, profile, team, world, arena, body, place)
    else:  # without flags, that leaves a wingman that was sent home
        choose_ctf_goal(decision, perception, profile, team, fields, world, arena, seat)


@kernel
def mode_buttons(decision: Decision, team: TeamMemory, world: World, seat: int) -> int:
    """Any that the bot presses for the sake of the mode's rules."""
    plays_mode = decision.intention == Intention.CHASE or decision.intention == Intention.GRAB
    is_chaser = plays_mode and world.match_state.mode == Mode.RABBIT
    return redeploy_button(team, world, seat) if is_chaser else 0
