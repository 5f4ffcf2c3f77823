"""Steps any number of worlds in one compiled call: actions in, observations and rewards out."""

from typing import NamedTuple

import numpy as np

from jetfall.bots.agent.actions import keys_yaw, set_choice
from jetfall.bots.agent.observation import observe_agent
from jetfall.bots.agent.spaces import HEAD_SIZES, SENSES, Head
from jetfall.bots.aim.firing import holds_fire
from jetfall.bots.enums import Controller
from jetfall.bots.motion.primitives import keys_toward
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.think import drive, think_all
from jetfall.bots.timing import DECISION_TICKS
from jetfall.lab.env.reset import begin_episode
from jetfall.lab.env.rewards import Table, measure_rewards
from jetfall.lab.env.state import OWN_LOADOUT, REWARD_PARTS, EpisodePlan, EpisodeState
from jetfall.shared.compiled.addresses import record_at
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.step import step_world

Integers = np.ndarray[tuple[int, int], np.dtype[np.int64]]
Addresses = np.ndarray[tuple[int], np.dtype[np.int64]]
Rewards = np.ndarray[tuple[int], np.dtype[np.float32]]
Endings = np.ndarray[tuple[int, int], np.dtype[np.bool_]]

ALL_VALID = -1
_HEADS = len(Head)  # a loop over a constant number is unrolled
_WARM_UP_TICKS = DECISION_TICKS  # in which everybody spawns and finds a path
_SETTLED_TICKS = 16  # by which a bot's team has given it an intention


class StepArrays(NamedTuple):
    """Each has a row for every agent of every world."""

    observations: Table
    parts: Table
    rewards: Rewards
    endings: Endings  # but this has a column: terminated in its first row, and truncated below


@kernel
def _read_actions(episode: EpisodeState, plan: EpisodePlan, actions: Integers, row: int) -> None:
    for seat in range(plan.agents):
        for head in range(_HEADS):
            if head < plan.heads:
                set_choice(episode.bots.agents[seat].action, head, actions[row + seat, head])


@kernel
def _write_actions(episode: EpisodeState, plan: EpisodePlan, actions: Integers, row: int) -> None:
    """What bots in the agents' seats have just done, as the nearest actions."""
    for seat in range(plan.agents):
        cmd, ahead_yaw = episode.inputs.seats[seat], episode.bots.agents[seat].ahead_yaw
        forward, right = keys_toward(cmd.yaw + keys_yaw(cmd.forward, cmd.right), ahead_yaw)
        moves, pawn = cmd.forward != 0 or cmd.right != 0, episode.world.players[seat].pawn
        actions[row + seat, Head.FORWARD] = 1 + forward * moves
        actions[row + seat, Head.RIGHT] = 1 + right * moves
        actions[row + seat, Head.JUMP] = cmd.buttons & Button.JUMP != 0
        actions[row + seat, Head.JET] = cmd.buttons & Button.JET != 0
        actions[row + seat, Head.FIRE] = not holds_fire(episode.bots.decisions.seats[seat], pawn)
        actions[row + seat, Head.WEAPON] = 1 + cmd.weapon


@kernel
def _tick(episode: EpisodeState, plan: EpisodePlan, fields: FlowFields, arena: Arena) -> None:
    world, bots = episode.world, episode.bots
    if plan.is_race and world.tick >= _SETTLED_TICKS:  # with nobody to perceive or plan for
        drive(bots, fields, world, arena, 0, episode.inputs.seats[0])
    elif think_all(bots, fields, world, arena, episode.inputs) and plan.frame == OWN_LOADOUT:
        for seat in range(plan.players):
            copy_into(world.players[seat].loadout, bots.decisions.seats[seat].loadout)
    step_world(world, arena, episode.inputs)
    if plan.is_race or plan.is_duel:
        for seat in range(plan.players):
            tally = world.players[seat].tally
            episode.is_terminated |= tally.deaths > 0 or (plan.is_race and tally.grabs > 0)


@kernel
def _is_over(episode: EpisodeState, plan: EpisodePlan) -> bool:
    return episode.is_terminated or episode.world.tick >= episode.first_tick + plan.episode_ticks


@kernel
def _report(
    episode: EpisodeState, plan: EpisodePlan, arena: Arena, out: StepArrays, first_row: int
) -> None:
    senses, is_over = plan.bots.senses, _is_over(episode, plan)
    for seat in range(plan.agents):
        row, reward = first_row + seat, 0.0
        observe_agent(episode.bots, episode.world, arena, seat, senses)
        for index in range(SENSES):
            out.observations[row, index] = senses.values[index]
        measure_rewards(episode, seat, out.parts, row)
        for part in range(REWARD_PARTS):
            reward += plan.weights[part] * out.parts[row, part]
        out.rewards[row] = reward
        out.endings[0, row] = episode.is_terminated
        out.endings[1, row] = is_over and not episode.is_terminated
    episode.scored_tick = episode.world.tick
    if is_over:
        episode.seed, episode.needs_reset = episode.seed + plan.seed_step, True


@kernel
def _first_invalid(plan: EpisodePlan, actions: Integers) -> int:
    for row in range(len(actions)):
        lowest = 0  # negative once a choice is below or above its range
        for head in range(_HEADS):
            choice = actions[row, head] if head < plan.heads else 0
            lowest |= choice | (HEAD_SIZES[head] - 1 - choice)
        if lowest < 0:
            return row
    return ALL_VALID


@entry
def step_worlds(
    plan: EpisodePlan,
    episodes: Addresses,
    maps: Integers,
    any_episode: EpisodeState,
    any_arena: Arena,
    any_fields: FlowFields,
    actions: Integers,
    out: StepArrays,
    first_tick: int,
    end_tick: int,
) -> int:
    """Run these ticks of a step. A world whose episode has ended begins its next one instead.

    `maps` has the addresses of an arena and its flow fields in each row. Returns ALL_VALID, or
    the row of an action that is out of range, in which case no world has changed.
    """
    is_scripted = plan.bots.profiles.seats[0].controller == Controller.SCRIPTED
    invalid = _first_invalid(plan, actions)
    if invalid != ALL_VALID:
        return invalid
    for index in range(len(episodes)):
        episode, row = record_at(episodes[index], any_episode), index * plan.agents
        begins = episode.needs_reset
        if begins:
            episode.map_index = episode.seed % len(maps)
        arena = record_at(maps[episode.map_index, 0], any_arena)
        fields = record_at(maps[episode.map_index, 1], any_fields)
        if begins:
            begin_episode(episode, plan, arena, episode.seed // len(maps) % TEAMS)
            episode.first_tick = episode.scored_tick = _WARM_UP_TICKS
        elif first_tick == 0 and not is_scripted:
            _read_actions(episode, plan, actions, row)
        for tick in range(first_tick, _WARM_UP_TICKS if begins else end_tick):
            _tick(episode, plan, fields, arena)
            if is_scripted and tick == 0:
                _write_actions(episode, plan, actions, row)
            if _is_over(episode, plan):
                break
    for index in range(len(episodes)):
        episode, row = record_at(episodes[index], any_episode), index * plan.agents
        arena = record_at(maps[episode.map_index, 0], any_arena)
        if end_tick == plan.ticks_per_step or _is_over(episode, plan):
            _report(episode, plan, arena, out, row)
    return ALL_VALID
