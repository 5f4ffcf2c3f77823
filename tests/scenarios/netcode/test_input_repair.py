"""Late inputs cost an honest player no correction, and gain a cheat little."""

import pytest

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REPAIR_TICKS, TICK_S
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.checkpoints import MAX_REPAIRED_M, REPAIRED_M_PER_S
from jetfall.shared.sim.enums import Button, EventKind, Frame
from jetfall.shared.sim.math.angles import HALF_TURN, QUARTER_TURN
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.arenas import MIDDLE_M, STANDS
from tests.support.recordings import Recorded
from tests.support.scenarios import (
    UNPROTECTED,
    Corrections,
    ServerLog,
    Wanderer,
    aim_at,
    enter,
    forge,
    network,
    place,
)

TOUGH = UNPROTECTED | {f"{frame.name.lower()}.health": 20 for frame in Frame}
LONGEST_S = (MAX_REPAIR_TICKS - 2) * TICK_S


def hold_back(net, peer, seconds, every_s, until_s):
    for turn in range(int(until_s / every_s)):
        net.scheduler.after(turn * every_s, peer.stall, seconds, True, False)


@pytest.mark.parametrize("stall_s", [0.05, 0.3, LONGEST_S])
@pytest.mark.parametrize("is_lost", [False, True], ids=["held", "lost"])
@pytest.mark.parametrize("repairs", [True, False])
def test_a_stall_needs_no_correction_even_in_an_impulse_jump(repairs, is_lost, stall_s):
    net = network("highland", tuning=TOUGH, input_repair=repairs)
    peer = enter(net, link=Link.of(60, 3), player=Wanderer(4, [Weapon.IMPULSE, Weapon.LANCE]))
    corrections, log = Corrections(peer), ServerLog(net)
    if is_lost:
        net.taps.append(lambda it: not it.is_up or it.time % 5 < 5 - stall_s)
    else:
        hold_back(net, peer, stall_s, 5, 60)
    net.run(60)
    assert (max(corrections) == 0) == repairs
    if repairs and stall_s == LONGEST_S:
        assert any(shot.tick > shot.shot_tick for shot in log.of(EventKind.SHOT))
        assert any(hit.detail == Weapon.IMPULSE for hit in log.of(EventKind.HIT))


def outcome_of_one_script(stall_s):
    """Keys by the tick alone, so that both runs send the same inputs."""
    net = network(tuning=TOUGH, seed=2)
    peer, log = enter(net, link=Link.of(40), phase_s=0), ServerLog(net)

    def play(peer, scene):
        tick, controls = peer.core.match_client.replica.world.tick, peer.controls
        controls.forward, controls.yaw, controls.pitch = 1, tick * 90, -15000
        controls.buttons = Button.FIRE | Button.JET * (tick % 40 < 15)

    peer.player = play
    net.run(1)
    hold_back(net, peer, stall_s, 1.1, 12)
    net.run(14)
    pawn = peer.on_server.pawn
    shots = [shot.shot_tick for shot in log.of(EventKind.SHOT)]
    return bytes(pawn.body), bytes(pawn.arms), shots, pawn.health


def test_holding_inputs_back_gains_no_speed_shot_or_health():
    *honest, honest_health = outcome_of_one_script(0)
    *held, held_health = outcome_of_one_script(0.4)
    assert held == honest
    assert len(honest[2]) > 5
    assert held_health <= honest_health < 20


def test_damage_that_was_taken_meanwhile_stands():
    net = network(tuning=UNPROTECTED)
    cheat, enemy = enter(net), enter(net, "Bo")
    place(net, cheat, 500, 500)
    place(net, enemy, 500, 450)
    enemy.controls.weapon = Weapon.LANCE
    net.run(1)
    body = cheat.on_server.pawn.body
    cheat.stall(LONGEST_S, down=False)
    cheat.controls.forward = 1
    net.run(0.4)
    aim_at(enemy, enemy.scene, body.position + Vec3(0, 0, 1))
    enemy.controls.buttons = Button.FIRE
    net.run(0.2)
    health = cheat.on_server.pawn.health
    net.run(0.3)
    assert body.position.x > 508
    assert cheat.on_server.pawn.health == health < 0.3


def test_a_flag_cannot_be_taken_by_one_path_and_kept_on_another():
    net = network()
    cheat = enter(net)
    x, y = STANDS[1]
    place(net, cheat, x - 20, y)
    cheat.controls.forward = 1
    body = cheat.on_server.pawn.body
    net.run_until(lambda: x - 8 < body.position.x < x)
    cheat.stall(LONGEST_S, down=False)
    cheat.controls.yaw = HALF_TURN
    flag = net.world.match_state.flags[1]
    net.run_until(lambda: flag.carrier == cheat.seat)
    taken_at = body.position.x
    net.run(0.4)
    assert flag.carrier == cheat.seat
    assert body.position.x > taken_at  # it had to brake from there


@pytest.mark.parametrize("is_watched", [True, False])
def test_nobody_steps_out_of_cover_unseen(is_watched):
    net = network("rise", tuning=UNPROTECTED)
    cheat, enemy = enter(net), enter(net, "Bo")
    place(net, cheat, MIDDLE_M - 12, 500)
    place(net, enemy, MIDDLE_M + 31 if is_watched else MIDDLE_M - 60, 500)
    cheat.controls.weapon = Weapon.LANCE
    net.run(1)
    log, body = ServerLog(net), cheat.on_server.pawn.body
    start_x = body.position.x
    cheat.stall(LONGEST_S, down=False)
    cheat.controls.forward, cheat.controls.buttons = 1, Button.JET | Button.JUMP
    net.run(LONGEST_S - 0.1)
    cheat.controls.buttons = Button.FIRE
    net.run(2 * TICK_S)
    cheat.controls.buttons = 0
    net.run(0.1)
    was_repaired = abs(body.position.x - start_x) + body.position.z > 9
    assert (was_repaired, bool(log.of(EventKind.BEAM))) == (not is_watched, not is_watched)


def test_repairs_move_a_player_only_within_their_budget():
    net = network()
    cheat = enter(net)
    place(net, cheat, 500, 500)
    cheat.controls.forward, body = 1, cheat.on_server.pawn.body
    net.run(1)
    warps = []
    for _ in range(60):
        cheat.stall(LONGEST_S, down=False)
        cheat.controls.yaw += HALF_TURN - QUARTER_TURN // 8
        for _ in range(31):
            before = body.position
            net.run(TICK_S)
            warps.append(max(0.0, sum(d * d for d in body.position - before) ** 0.5 - 15 * TICK_S))
    assert MAX_REPAIRED_M < sum(warps) < MAX_REPAIRED_M + 60 * REPAIRED_M_PER_S + max(warps) + 1


@pytest.mark.parametrize("is_watched", [True, False])
def test_nor_by_leaving_the_inputs_out_for_the_ticks_in_the_open(is_watched):
    net = network("rise")
    cheat, enemy = enter(net), enter(net, "Bo")
    place(net, cheat, MIDDLE_M - 12, 500)
    place(net, enemy, MIDDLE_M + 31 if is_watched else MIDDLE_M - 60, 500)
    net.run(1)
    cheat.core.paused = True  # its own inputs stop
    net.run(LONGEST_S)
    body, first_tick = cheat.on_server.pawn.body, cheat.session.client.queue.last_real_tick + 1
    start_x = body.position.x
    forge(cheat, first_tick, Input(forward=1, buttons=Button.JET | Button.JUMP))
    net.run(2 * TICK_S)
    assert (abs(body.position.x - start_x) + body.position.z > 9) != is_watched


def test_a_recording_with_repairs_and_compensated_shots_verifies(tmp_path):
    net = Recorded(tmp_path, bots=6)
    link = Link.of(120, 30, 5, stall_ms=400, stall_every_s=3)
    for seed in range(4):
        net.enter(f"P{seed}", link, Fighter(seed))
    log = ServerLog(net)
    net.run(40)
    shots = log.of(EventKind.SHOT)
    assert any(shot.lag and shot.tick > shot.shot_tick for shot in shots)
    (path,) = net.finish()
    with Recording(path) as recording:
        assert verify(recording) == (net.world.tick, None)
