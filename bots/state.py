"""All bot state. A copy of `BotState` with a copy of the world replays exactly.

It has a table for each stage, by seat. A stage is handed its own record and those that it reads.
"""

from typing import NamedTuple

from jetfall.bots.agent.spaces import AgentState, Senses
from jetfall.bots.aim.state import AimState
from jetfall.bots.decision.state import Decision, Decisions
from jetfall.bots.motion.state import MotionState
from jetfall.bots.nav.pathfinding import NavPath
from jetfall.bots.perception.state import Perception, Perceptions
from jetfall.bots.policy.spaces import MAX_POLICIES, Policy, PolicyState
from jetfall.bots.profiles import Profile, Profiles
from jetfall.bots.wingman.state import WingmanState
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS


class Schedule(Record):
    life: int  # that the bot's records were last reset for
    route_tick: int  # when it next chooses a goal and finds a path
    plan_tick: int  # when it next runs the planner


class BotState(Record):
    seed: int
    bot_count: int
    profiles: Profiles
    schedules: Array[Schedule] = array(MAX_PLAYERS)
    perceptions: Perceptions
    decisions: Decisions
    wingmen: Array[WingmanState] = array(MAX_PLAYERS)
    paths: Array[NavPath] = array(MAX_PLAYERS)
    aims: Array[AimState] = array(MAX_PLAYERS)
    motions: Array[MotionState] = array(MAX_PLAYERS)
    agents: Array[AgentState] = array(MAX_PLAYERS)
    senses: Senses  # of whichever bot's policy ran last
    policy_states: Array[PolicyState] = array(MAX_PLAYERS)
    policy_count: int
    policies: Array[Policy] = array(MAX_POLICIES)


class Bot(NamedTuple):
    """References to one seat's records, for Python code that sets up or inspects a bot."""

    profile: Profile
    schedule: Schedule
    perception: Perception
    decision: Decision
    wingman: WingmanState
    path: NavPath
    aim: AimState
    motion: MotionState
    agent: AgentState
    policy_state: PolicyState


def bot_at(state: BotState, seat: int) -> Bot:
    return Bot(
        state.profiles.seats[seat],
        state.schedules[seat],
        state.perceptions.seats[seat],
        state.decisions.seats[seat],
        state.wingmen[seat],
        state.paths[seat],
        state.aims[seat],
        state.motions[seat],
        state.agents[seat],
        state.policy_states[seat],
    )
