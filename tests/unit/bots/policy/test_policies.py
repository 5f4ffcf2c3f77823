import json
import os

import numpy as np
import pytest

from jetfall.bots.orders import assign_policies
from jetfall.bots.policy.mlp import forward
from jetfall.bots.policy.observations import NEAR_M
from jetfall.bots.policy.registry import (
    SHIPPED_POLICIES,
    PolicyAssignment,
    PolicySet,
    load_policies,
)
from jetfall.bots.policy.spaces import (
    Activations,
    Observation,
    Output,
    PolicyKind,
)
from jetfall.bots.policy.weights_file import (
    MAX_FILE_BYTES,
    blank_adjuster,
    layers_of,
    load_policy,
    new_policy,
    policy_text,
    untrained_policy,
)
from jetfall.bots.state import BotState, bot_at
from jetfall.lab.duels import Combatant, Duel, DuelJob
from jetfall.lab.gauntlets.gauntlet import Gauntlet
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.lab.matches.run import MatchJob, new_game, play, run_match
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.commands import result_of
from tests.support.manual import ROOT

TEXT = policy_text(untrained_policy(3), "a test")


def constant_policy(**outputs):
    policy = blank_adjuster()
    for name, value in outputs.items():
        layers_of(policy)[-1][1][Output[name.upper()]] = value
    return policy


def duel_with(policy, seed=2):
    duel = Duel(DuelJob(opponent=Combatant(), seed=seed))
    assign_policies(duel.crew.state, 0, PolicySet(solo=policy))
    return duel, duel.world.players[0], bot_at(duel.crew.state, 0)


def random_pilot(inputs=(5, 0, 70), hidden=(128, 70)):
    policy, rng = new_policy(PolicyKind.PILOT, inputs, hidden), np.random.default_rng(2)
    for weights, biases in layers_of(policy):
        weights[:], biases[:] = rng.normal(size=weights.shape), rng.normal(size=biases.shape)
    return policy


@pytest.mark.parametrize(
    "policy", [untrained_policy(1), random_pilot(range(90))], ids=["narrow", "wide"]
)
def test_a_net_gives_the_very_bits_of_sums_made_in_order(policy):
    observations, outputs = Activations(), Activations()
    activations = np.random.default_rng(1).normal(size=policy.widths[0]).astype(np.float32)
    observations.values[: len(activations)] = activations
    forward(policy, observations, outputs)
    for depth, (weights, biases) in enumerate(layers_of(policy)):
        sums = biases.copy()
        for activation, row in zip(activations, weights, strict=True):
            sums += activation * row
        activations = sums.clip(0, None) if depth < 2 else sums
    assert outputs.values[: len(activations)] == activations.tolist() and activations.any()


def test_the_heads_choose_the_weapon_and_hold_the_trigger():
    (eager, shooter, _), (shy, holder, _) = (
        duel_with(constant_policy(grenade=1, fire=fire)) for fire in (1, -1)
    )
    eager.run(120)
    shy.run(120)
    assert shooter.pawn.arms.weapon == holder.pawn.arms.weapon == Weapon.GRENADE
    assert shooter.tally.shots > 0 == holder.tally.shots


def test_an_eager_net_still_waits_out_the_reaction_time_and_keeps_its_persona():
    duel, player, bot = duel_with(constant_policy(impulse=1, fire=4, caution=2, nerve=2))
    persona, seen_ticks = bytes(bot.profile.persona), 0
    for _ in range(600):
        duel.run(1)
        seen_ticks = seen_ticks + 1 if bot.perception.target != NOBODY else 0
        if player.tally.shots:
            break
    assert player.tally.shots and seen_ticks * TICK_S >= bot.profile.skill.reaction_s
    assert bytes(bot.profile.persona) == persona


def test_a_net_senses_nothing_of_an_enemy_that_it_has_not_seen():
    perceived = []
    for east_m in (900.0, 1200.0):
        duel, _, bot = duel_with(untrained_policy())
        duel.run(1)
        enemy = duel.world.players[1].pawn.body
        enemy.position = enemy.position._replace(x=east_m)
        duel.run(9)
        perceived.append(bot.policy_state.observations.values[:])
    assert perceived[0] == perceived[1] and perceived[0][Observation.HEALTH] == pytest.approx(
        1, abs=0.01
    )


def test_the_heads_place_the_station_beside_a_skiing_leader():
    def median_gap_m(out_m):
        gauntlet = Gauntlet(load_scene("keep-station"))
        assign_policies(
            gauntlet.first_state, SUBJECT, PolicySet(constant_policy(station_out=out_m / NEAR_M))
        )
        return np.median([gauntlet.run(seed)["median_gap_m"] for seed in range(5)])

    assert median_gap_m(5) < 20 < 30 < median_gap_m(45)


def test_a_head_moves_the_station_along_a_skiing_leaders_course():
    def median_lead_m(ahead_m):
        gauntlet, leads_m = Gauntlet(load_scene("keep-station")), []
        policy = constant_policy(station_ahead=ahead_m / NEAR_M)
        assign_policies(gauntlet.first_state, SUBJECT, PolicySet(policy))
        gauntlet.begin(1)
        for tick in range(100, 600, 25):
            gauntlet.play_until(tick)
            bot, leader = bot_at(gauntlet.state, SUBJECT), gauntlet.world.players[1].pawn.body
            station = bot.decision.trajectory.points[0].position
            leads_m.append(np.dot(np.subtract(station, leader.position), bot.wingman.sight.heading))
        return np.median(leads_m)

    assert median_lead_m(30) - median_lead_m(0) == pytest.approx(30, abs=8)


def test_bots_with_the_same_net_share_one_copy():
    state = BotState()
    for seat in range(20):
        assign_policies(state, seat, load_policies("trained"))
    assert state.policy_count == 3


def test_by_default_only_a_wingman_has_a_policy():
    assert PolicyAssignment().policies_of("Alder") == load_policies("wingman")


def test_trained_bots_play_a_match_with_no_rollouts_and_it_replays():
    job = MatchJob(duration_s=90, brains=("trained",))
    game = new_game(job)
    result = play(job, game)
    assert not any(motion.steps for motion in game.crew.state.motions)
    assert result["grabs"] > 1 and result["kills"] > 5 and result["stuck_share"] < 0.03
    assert run_match(job)["state_hash"] == result["state_hash"]


def test_a_version_1_net_still_loads_and_plays():
    net = ROOT / "tests" / "fixtures" / "release-0.1.0" / "duellist-net.json"
    assert json.loads(net.read_text())["version"] == 1
    words = ("duel", "--runs=2", "--opponent=scripted")
    adjusted, scripted = result_of(*words, "--brain", net), result_of(*words)
    assert adjusted != scripted and adjusted["dealt_per_min"] > 0.8 * scripted["dealt_per_min"]


def test_one_bot_may_have_another_brain_than_the_rest(tmp_path):
    (path := tmp_path / "mine.json").write_text(TEXT)
    assignment = PolicyAssignment([f"ALDER={path}", "trained"])
    assert (assignment.brain_of("Alder"), assignment.brain_of("Basalt")) == (str(path), "trained")
    with pytest.raises(BadInputError, match="given to --brain"):
        assignment.choose(str(tmp_path / "other.json"))


@pytest.mark.parametrize("name", ["wingman", "duellist", "pilot"])
def test_a_shipped_net_names_the_command_that_made_it(name):
    made_by = json.loads((SHIPPED_POLICIES / f"{name}.json").read_text())["made_by"]
    assert made_by.startswith("jetfall train --")


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_saved_net_comes_back_bit_for_bit(tmp_path, start):
    (path := tmp_path / "net.json").write_bytes(start + TEXT.encode() + b"\r\n")
    assert bytes(load_policy(path)) == bytes(untrained_policy(3))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda policy: policy.update(version=3, layers=None), "newer"),
        (lambda policy: policy.update(format="map"), "not a jetfall net"),
        (lambda policy: policy["senses"].reverse(), "sense 1 is 'mobility'"),
        (lambda policy: policy["heads"].pop(), "heads, not"),
        (lambda policy: policy["layers"][1]["weights"].pop(), "layers must have"),
        (lambda policy: policy["layers"][0].update(biases=[float("nan")]), "layers.0.biases.0"),
        (lambda policy: policy.update(made_by="x" * MAX_FILE_BYTES), "bytes"),
    ],
)
def test_a_net_that_does_not_fit_is_refused_with_the_cause(tmp_path, change, cause):
    policy = json.loads(TEXT)
    change(policy)
    (path := tmp_path / "net.json").write_text(json.dumps(policy))
    with pytest.raises(BadInputError, match=cause):
        load_policy(path)


def test_a_key_pressing_net_goes_by_the_names_in_its_file(tmp_path):
    pilot, path = random_pilot(), tmp_path / "net.json"
    path.write_text(policy_text(pilot, "a test"))
    assert bytes(load_policy(path)) == bytes(pilot)
    assert load_policies(str(path))[:2] == (None, None)
    file = json.loads(path.read_text())
    assert file["senses"][:2] == ["grounded", "alive"] and file["heads"].pop(0) == "forward_back"
    weights, biases = layers_of(pilot)[-1]
    file["layers"][-1] = {"weights": weights[:, 1:].ravel().tolist(), "biases": biases[1:].tolist()}
    path.write_text(json.dumps(file))
    loaded_weights, loaded_biases = layers_of(load_policy(path))[-1]
    assert np.array_equal(loaded_weights[:, 1:], weights[:, 1:]) and loaded_biases[0] < -1000


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda policy: policy.update(kind="sniper"), "its kind must be"),
        (lambda policy: policy["senses"].append("luck"), "no sense 'luck'"),
        (lambda policy: policy["senses"].append("alive"), "only once"),
        (lambda policy: policy["senses"].pop(), "layers must have 2 inputs"),
        (lambda policy: policy["layers"].pop(), "layers must have"),
    ],
)
def test_a_key_pressing_net_that_does_not_fit_is_refused(tmp_path, change, cause):
    policy = json.loads(policy_text(random_pilot(), "a test"))
    change(policy)
    (path := tmp_path / "net.json").write_text(json.dumps(policy))
    with pytest.raises(BadInputError, match=cause):
        load_policy(path)


def test_fuzzed_net_files_load_soundly_or_are_refused_in_one_line(tmp_path):
    rng, path, refused = np.random.default_rng(1), tmp_path / "net.json", 0
    junk = [b"", b"[" * 5000, b"1e999", b"NaN", b"\xff", b'"', b"null", b"-", b"7", b"\n"]
    for _ in range(int(os.environ.get("JETFALL_FUZZ_RUNS", 150))):
        at = int(rng.integers(rng.choice([1200, len(TEXT)])))
        cut = at + int(rng.choice([0, 1, 9, len(TEXT)]))
        path.write_bytes(TEXT[:at].encode() + junk[rng.integers(len(junk))] + TEXT[cut:].encode())
        try:
            assert all(np.isfinite(weights).all() for weights, _ in layers_of(load_policy(path)))
        except BadInputError as error:
            refused += 1
            assert "\n" not in str(error) and len(str(error)) <= 400
    assert refused
