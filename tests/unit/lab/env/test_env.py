import copy
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import parallel_api_test, parallel_seed_test

from jetfall.bots.agent.spaces import TURN_DEGREES
from jetfall.bots.policy.registry import PolicySet
from jetfall.bots.profiles import skill_for
from jetfall.lab.env import Head, Sense, parallel_env, single_env, vector_env
from jetfall.lab.env.tasks import TASKS, EnvOptions
from jetfall.lab.env.worlds import Worlds
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import TURN
from tests.support.commands import result_of

STILL = np.array([1, 1, 0, 0, 0, 0, TURN_DEGREES.index(0), TURN_DEGREES.index(0), 0, 0])


def pressing(**choices):
    action = STILL.copy()
    for head, choice in choices.items():
        action[Head[head.upper()]] = choice
    return action


def random_play(worlds, steps, seed=0):
    rng, shape = np.random.default_rng(seed), worlds.blank_actions().shape
    return [worlds.step(rng.integers(worlds.head_sizes, size=shape)) for _ in range(steps)]


def degrees(angle):
    return ((angle + TURN // 2) % TURN - TURN // 2) * 360 / TURN


@pytest.mark.parametrize("task", TASKS)
def test_the_checks_of_pettingzoo_and_gymnasium_pass(task):
    with warnings.catch_warnings(action="error"):
        parallel_api_test(parallel_env(task=task, seconds=3), num_cycles=200)
        parallel_seed_test(lambda: parallel_env(task=task, seconds=3), num_cycles=200)
        check_env(single_env(task, seconds=3), skip_render_check=True)


def test_the_vector_form_resets_itself_as_gymnasiums_wrappers_expect():
    env = RecordEpisodeStatistics(vector_env("duel", worlds=3, seconds=1, ticks_per_step=8))
    env.reset(seed=10)
    env.action_space.seed(1)
    lengths, seeds = [], []
    for _ in range(9):
        observations, _, _, truncated, info = env.step(env.action_space.sample())
        assert observations in env.observation_space and len(observations) == 6
        if truncated.all():
            lengths.append(info["episode"]["l"].tolist())
            seeds.append(env.unwrapped.seeds)
    assert lengths == [[4] * 6] * 2 and seeds == [[10, 11, 12], [13, 14, 15]]


@pytest.mark.parametrize("task", TASKS)
def test_an_episode_depends_on_its_seed_and_actions_and_on_nothing_before_it(task):
    options = EnvOptions(task, ticks_per_step=4, assist=True, maps="cinder")
    used, fresh = Worlds(options, 1), Worlds(options, 1)
    used.reset(1)
    other = random_play(used, 250)
    assert np.array_equal(used.reset(2), fresh.reset(2))
    first, second = random_play(used, 250), random_play(fresh, 250)
    for part in (0, 1):
        assert np.array_equal([step[part] for step in first], [step[part] for step in second])
    assert not np.array_equal([step[0] for step in first], [step[0] for step in other])


def test_a_world_plays_the_same_alone_and_among_others():
    options = EnvOptions("duel", maps=["yard", "cinder"])
    many, one = Worlds(options, 3), Worlds(options, 1)
    many.reset(4), one.reset(5)
    for actions in np.random.default_rng(1).integers(many.head_sizes, size=(100, 6, len(Head))):
        assert np.array_equal(many.step(actions)[0][2:4], one.step(actions[2:4])[0])
    assert [each.map_index for each in many.episodes] == [0, 1, 0]


def test_the_reward_is_the_weighted_sum_of_its_parts_and_progress_is_in_metres():
    env = single_env("cross", assist=True, rewards={"progress": 2.0, "time": -1.0})
    env.reset(seed=1)
    body = env._world.worlds.episodes[0].world.players[0].pawn.body
    start, progress_m = np.array(body.position), 0.0
    for _ in range(300):
        _, reward, _, _, info = env.step(pressing(forward=2)[: Head.TURN])
        parts = info["reward_parts"]
        assert reward == pytest.approx(2 * parts["progress"] - TICK_S, abs=1e-4)
        progress_m += parts["progress"]
    assert progress_m == pytest.approx(np.linalg.norm(start - body.position), rel=0.25)
    assert progress_m > 80


def test_the_script_ends_cross_with_the_flag_and_a_duel_with_a_death():
    for task, part in (("cross", "grabs"), ("duel", "deaths")):
        worlds = Worlds(EnvOptions(task, assist=True, ticks_per_step=8), 1, PolicySet())
        worlds.reset(3)
        terminated = truncated = np.zeros(1, bool)
        while not (terminated.any() or truncated.any()):
            _, _, terminated, truncated, info = worlds.step(worlds.blank_actions())
        assert terminated.all() and info["reward_parts"][part].sum() == 1


def test_an_escort_is_paid_only_near_its_leader():
    worlds = Worlds(EnvOptions("escort", agents=1, players=2, ticks_per_step=4), 1)
    worlds.reset(1)
    own, leader = (worlds.episodes[0].world.players[seat].pawn.body for seat in (0, 1))
    own.position = leader.position
    steps = [worlds.step([STILL]) for _ in range(100)]
    assert steps[0][4]["reward_parts"]["station"][0] == pytest.approx(4 * TICK_S)
    assert steps[-1][4]["reward_parts"]["station"][0] == 0 and steps[-1][0][0, Sense.LEADER] == 1


def test_the_terrain_ahead_is_observed():
    worlds = Worlds(EnvOptions("cross"), 1)
    worlds.reset(1)
    body = worlds.episodes[0].world.players[0].pawn.body
    body.position = body.position._replace(x=1000.0, y=900.0, z=200.0)
    observed = worlds.step([STILL])[0][0]
    yaw = np.radians(degrees(worlds.episodes[0].inputs.seats[0].yaw))
    heights = worlds.stages[0].game_map.heights
    here, ahead = (
        heights[round((900 + m * np.sin(yaw)) / 8), round((1000 + m * np.cos(yaw)) / 8)]
        for m in (0, 140)
    )
    assert observed[Sense.AHEAD_RISE_3] * 140 / 3 == pytest.approx(ahead - here, abs=3)
    assert abs(ahead - here) > 6


@pytest.mark.parametrize("assist", [False, True])
def test_nothing_is_observed_of_an_enemy_who_has_not_been_seen(assist):
    observed = []
    for east_m in (1500.0, 1700.0):
        worlds = Worlds(EnvOptions("ctf", agents=1, players=2, assist=assist), 1)
        worlds.reset(0)
        enemy = worlds.episodes[0].world.players[1].pawn.body
        enemy.position = enemy.position._replace(x=east_m, z=300.0)
        observed.append([step[0] for step in random_play(worlds, 40)])
    assert np.array_equal(*observed) and np.any(observed)


@pytest.mark.parametrize("difficulty", ["easy", "hard"])
def test_an_agent_has_a_bots_limits_on_turning_aim_and_reaction(difficulty):
    worlds, skill = Worlds(EnvOptions("duel", difficulty=difficulty), 1), skill_for(difficulty)
    worlds.reset(0)
    episode, errors, held_fire = worlds.episodes[0], [], 0
    cmd, perception = episode.inputs.seats[0], episode.bots.perceptions.seats[0]
    own, enemy = (episode.world.players[seat].pawn.body for seat in (0, 1))
    enemy.position = own.position._replace(y=own.position.y + 25, z=own.position.z + 3)
    for _ in range(60):
        before = cmd.yaw
        worlds.step([pressing(turn=len(TURN_DEGREES) - 1, fire=1, weapon=2), STILL])
        assert 0 < degrees(cmd.yaw - before) <= skill.turn_degrees_per_s * TICK_S
        seen_s = (episode.world.tick - perception.acquired_tick) * TICK_S
        if perception.target != NOBODY and seen_s < skill.reaction_s:
            assert not cmd.buttons & Button.FIRE
            held_fire += 1
    assert held_fire and cmd.buttons & Button.FIRE
    for _ in range(200):
        worlds.step([STILL, STILL])
        errors.append(abs(degrees(cmd.yaw - episode.bots.agents[0].view_yaw)))
    assert 0.5 < max(errors[20:]) / skill.aim_error_degrees < 1.5


@pytest.mark.parametrize("task", ["duel", "ctf"])
def test_an_episode_is_saved_as_a_recording_that_verifies(task, tmp_path):
    env = parallel_env(task=task, maps="cinder", seconds=12, ticks_per_step=4, assist=True)
    env.reset(seed=7)
    steps, rng = 0, np.random.default_rng(1)
    while env.agents:
        env.step({name: rng.integers(env.action_space(name).nvec) for name in env.agents})
        steps += 1
    env.save_recording(tmp_path / "episode.jfr")
    verified = result_of("replay", tmp_path / "episode.jfr", "--verify")
    assert 4 * steps - 4 < verified["ticks"] <= 4 * steps


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "golf"}, "task must be cross, duel, escort, ctf"),
        ({"task": "duel", "agents": 3}, "agents in duel"),
        ({"task": "ctf", "players": 500}, "players in ctf"),
        ({"ticks_per_step": 0}, "ticks_per_step"),
        ({"seconds": float("nan")}, "seconds"),
        ({"maps": []}, "number of maps"),
        ({"maps": "atlantis"}, "no map"),
        ({"frame": "tank"}, "frame must be"),
        ({"rewards": {"style": 1}}, "part must be"),
        ({"rewards": {"time": "much"}}, "must be a number"),
        ({"bot_brain": "clever"}, "no brain"),
        ({"worlds": 10**6}, "worlds"),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, cause):
    with pytest.raises(BadInputError, match=cause):
        vector_env(**options)


def test_a_bad_step_is_refused_and_changes_nothing():
    env = single_env("cross", seconds=1, ticks_per_step=32)
    with pytest.raises(BadInputError, match="reset"):
        env.step(STILL)
    with pytest.raises(BadInputError, match="seed"):
        env.reset(seed=-1)
    env.reset(seed=1)
    for action in (pressing(weapon=99), pressing(turn=-1), STILL[:3], STILL + 0.5):
        with pytest.raises(BadInputError, match=r"actions? must be"):
            env.step(action)
    assert env.step(STILL)[3]
    with pytest.raises(BadInputError, match="call reset"):
        env.step(STILL)
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(env)
