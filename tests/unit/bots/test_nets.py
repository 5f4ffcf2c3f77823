import json
import os

import numpy as np
import pytest

from jetfall.bots.brains import SHIPPED_NETS, Casting, Nets, give_brain, load_brain
from jetfall.bots.mind import Minds
from jetfall.bots.net import run_net
from jetfall.bots.net_file import MAX_FILE_BYTES, layers_of, load_net, net_text, untrained_net
from jetfall.bots.net_mind import HEADS, SENSE_LIMIT, SENSES, Head, Net, Sense, Signals
from jetfall.bots.net_senses import NEAR_M
from jetfall.lab.gauntlets.gauntlet import Gauntlet
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.lab.training.trials import DuelTrial
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.codes import NOBODY, Weapon

TEXT = net_text(untrained_net(3), "a test")


def constant_net(**heads):
    net = Net()
    for name, value in heads.items():
        layers_of(net)[-1][1][Head[name.upper()]] = value
    return net


def duel_with(net, seed=2):
    duel = DuelTrial(seed)
    give_brain(duel.minds, 0, Nets(solo=net))
    return duel, duel.duel.world.players[0], duel.minds.bots[0]


def test_a_net_gives_the_very_bits_of_sums_made_in_order():
    net, senses, heads = untrained_net(1), Signals(), Signals()
    signals = np.random.default_rng(1).normal(size=SENSES).astype(np.float32)
    senses.values[:SENSES] = signals
    run_net(net, senses, heads)
    for depth, (weights, biases) in enumerate(layers_of(net)):
        sums = biases.copy()
        for signal, row in zip(signals, weights, strict=True):
            sums += signal * row
        signals = sums.clip(0, None) if depth < 2 else sums.clip(-SENSE_LIMIT, SENSE_LIMIT)
    assert heads.values[:HEADS] == signals.tolist() and signals.any()


def test_the_heads_choose_the_weapon_and_hold_the_trigger():
    (eager, shooter, _), (shy, holder, _) = (
        duel_with(constant_net(grenade=1, fire=fire)) for fire in (1, -1)
    )
    eager.play(120)
    shy.play(120)
    assert shooter.pawn.arms.weapon == holder.pawn.arms.weapon == Weapon.GRENADE
    assert shooter.tally.shots > 0 == holder.tally.shots


def test_an_eager_net_still_waits_out_the_reaction_time_and_keeps_its_persona():
    duel, player, bot = duel_with(constant_net(impulse=1, fire=4, caution=2, nerve=2))
    persona, seen_ticks = bytes(bot.persona), 0
    for _ in range(600):
        duel.play(1)
        seen_ticks = seen_ticks + 1 if bot.gunner.target != NOBODY else 0
        if player.tally.shots:
            break
    assert player.tally.shots and seen_ticks * TICK_S >= bot.skill.reaction_s
    assert bytes(bot.persona) == persona


def test_a_net_senses_nothing_of_an_enemy_that_it_has_not_seen():
    sensed = []
    for east_m in (900.0, 1200.0):
        duel, _, bot = duel_with(untrained_net())
        duel.play(1)
        enemy = duel.duel.world.players[1].pawn.body
        enemy.position = enemy.position._replace(x=east_m)
        duel.play(9)
        sensed.append(bot.advice.senses.values[:])
    assert sensed[0] == sensed[1] and sensed[0][Sense.HEALTH] == pytest.approx(1, abs=0.01)


def test_the_heads_place_the_station_beside_a_skiing_leader():
    def median_gap_m(out_m):
        gauntlet = Gauntlet(load_scene("keep-station"))
        give_brain(gauntlet.first_minds, SUBJECT, Nets(constant_net(station_out=out_m / NEAR_M)))
        return np.median([gauntlet.run(seed)["median_gap_m"] for seed in range(5)])

    assert median_gap_m(5) < 20 < 30 < median_gap_m(45)


def test_a_head_moves_the_station_along_a_skiing_leaders_course():
    def median_lead_m(ahead_m):
        gauntlet, leads_m = Gauntlet(load_scene("keep-station")), []
        net = constant_net(station_ahead=ahead_m / NEAR_M)
        give_brain(gauntlet.first_minds, SUBJECT, Nets(net))
        gauntlet.begin(1)
        for tick in range(100, 600, 25):
            gauntlet.play_until(tick)
            bot, leader = gauntlet.minds.bots[SUBJECT], gauntlet.world.players[1].pawn.body
            station = bot.pilot.formation.slots[0].position
            leads_m.append(np.dot(np.subtract(station, leader.position), bot.wing.heading))
        return np.median(leads_m)

    assert median_lead_m(30) - median_lead_m(0) == pytest.approx(30, abs=8)


def test_bots_with_the_same_net_share_one_copy():
    minds = Minds()
    for seat in range(20):
        give_brain(minds, seat, load_brain("trained"))
    assert minds.net_count == 2


def test_one_bot_may_have_another_brain_than_the_rest(tmp_path):
    (path := tmp_path / "mine.json").write_text(TEXT)
    casting = Casting([f"ALDER={path}", "trained"])
    assert (casting.brain_of("Alder"), casting.brain_of("Basalt")) == (str(path), "trained")
    with pytest.raises(BadInputError, match="given to --brain"):
        casting.choose(str(tmp_path / "other.json"))


@pytest.mark.parametrize("name", ["wingman", "duellist"])
def test_a_shipped_net_names_the_command_that_made_it(name):
    made_by = json.loads((SHIPPED_NETS / f"{name}.json").read_text())["made_by"]
    assert made_by.startswith("jetfall train --seed")


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_saved_net_comes_back_bit_for_bit(tmp_path, start):
    (path := tmp_path / "net.json").write_bytes(start + TEXT.encode() + b"\r\n")
    assert bytes(load_net(path)) == bytes(untrained_net(3))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda net: net.update(version=2, layers=None), "newer"),
        (lambda net: net.update(format="map"), "not a jetfall net"),
        (lambda net: net["senses"].reverse(), "sense 1 is 'mobility'"),
        (lambda net: net["heads"].pop(), "heads, not"),
        (lambda net: net["layers"][1]["weights"].pop(), "layers must have"),
        (lambda net: net["layers"][0].update(biases=[float("nan")]), "layers.0.biases.0"),
        (lambda net: net.update(made_by="x" * MAX_FILE_BYTES), "bytes"),
    ],
)
def test_a_net_that_does_not_fit_is_refused_with_the_cause(tmp_path, change, cause):
    net = json.loads(TEXT)
    change(net)
    (path := tmp_path / "net.json").write_text(json.dumps(net))
    with pytest.raises(BadInputError, match=cause):
        load_net(path)


def test_fuzzed_net_files_load_soundly_or_are_refused_in_one_line(tmp_path):
    chance, path, refused = np.random.default_rng(1), tmp_path / "net.json", 0
    junk = [b"", b"[" * 5000, b"1e999", b"NaN", b"\xff", b'"', b"null", b"-", b"7", b"\n"]
    for _ in range(int(os.environ.get("JETFALL_FUZZ_RUNS", 150))):
        at = int(chance.integers(chance.choice([1200, len(TEXT)])))
        cut = at + int(chance.choice([0, 1, 9, len(TEXT)]))
        path.write_bytes(
            TEXT[:at].encode() + junk[chance.integers(len(junk))] + TEXT[cut:].encode()
        )
        try:
            assert all(np.isfinite(weights).all() for weights, _ in layers_of(load_net(path)))
        except BadInputError as error:
            refused += 1
            assert "\n" not in str(error) and len(str(error)) <= 400
    assert refused
