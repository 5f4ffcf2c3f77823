"""Whatever befalls a connection, and whenever, play is soon exact again or the player is told."""

import os
from random import Random

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.disconnect import DisconnectKind
from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.net.packets import RESET
from jetfall.shared.sim.enums import Button, Frame
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import ChooseLoadout, ChooseSide
from tests.support.scenarios import Corrections, Wanderer, enter, network, queue_over, stage

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "400"))
RECONNECT_FOR_S = 180
TOUGH = {f"{frame.name.lower()}.health": 20 for frame in Frame}
SPANS_S = (0.05, 0.15, 0.2, 0.5, 1.2, 2.2, 5.0, 12.0)
STAGES_OF_JOINING = ("Connection interrupted", "Calling", "Downloading", "Joining")
GAPS_S = (0.0, 0.0, 0.01, 0.04, 0.1, 0.2, 0.5, 1.5)


class Mishaps:
    """Each method starts one. `over_at` is when link, client and server all work again."""

    KINDS = ("stall", "lose", "freeze", "freeze_server", "pause", "retune", "change_map", "restart")

    def __init__(self, net, peer, rng):
        self.net, self.peer, self.rng = net, peer, rng
        self.over_at, self.story = 0.0, []
        self._back_at = 0.0

    def start_one(self):
        kind, seconds = self.rng.choice(self.KINDS), self.rng.choice(SPANS_S)
        self.story.append((round(self.net.now, 3), kind, seconds))
        lasts_s = getattr(self, kind)(seconds) or 0.0
        self.over_at = max(self.over_at, self.net.now + lasts_s)

    def _ways(self):
        return self.rng.choice([{True}, {False}, {True, False}])

    def stall(self, seconds):
        ways = self._ways()
        self.peer.stall(seconds, True in ways, False in ways)
        return seconds

    def lose(self, seconds):
        ways, share, end = self._ways(), self.rng.choice([0.5, 1]), self.net.now + seconds
        self.net.taps.append(
            lambda it: it.time > end or it.is_up not in ways or self.rng.random() > share
        )
        return seconds

    def freeze(self, seconds):
        self.peer.freeze(seconds)
        return seconds

    def freeze_server(self, seconds):
        self.net.freeze_server(seconds)
        return seconds

    def pause(self, seconds):
        self.net.server.set_paused(True)
        self.net.scheduler.after(seconds, self.net.server.set_paused, False)
        return seconds

    def retune(self, seconds):
        for _ in range(self.rng.choice([1, 10])):
            self.net.server.game.retune(TOUGH | {"movement.gravity": self.rng.uniform(10, 40)})

    def change_map(self, seconds):
        self.net.server.game.start_match(stage(self.rng.choice(["flat", "rise"])))

    def restart(self, seconds):
        if self.net.now < self._back_at:
            return None
        self._back_at = self.net.now + seconds
        self.net.stop_server(crashes=self.rng.random() < 0.5)
        self.net.scheduler.at(self._back_at, self.net.start_server)
        return seconds


def assert_in_control(net, peer, seconds=2):
    """Its inputs are all on time, are the ones that the server runs, and need no correction."""
    assert peer.core.notice(peer.local_time) == ""
    corrections, session = Corrections(peer), peer.session
    run_before = session.client.queue.counts.run
    assert queue_over(net, peer, seconds)[1] == 0
    assert session.client.queue.counts.run - run_before >= int(seconds / TICK_S)
    assert len(corrections) > 25 * seconds
    assert max(corrections) == 0


@pytest.mark.parametrize("first_seed", range(0, RUNS, 50))
def test_any_run_of_mishaps_ends_in_exact_play_or_a_notice(first_seed):
    for seed in range(first_seed, first_seed + 50):
        check_recovery(seed)


def check_recovery(seed):
    rng, net = Random(seed), network(seed=seed, tuning=TOUGH)
    link = Link.of(rng.choice([0, 30, 100]), rng.choice([0, 5]))
    player = Wanderer(seed, [Weapon.IMPULSE])
    peer = net.join(
        "Ada", link, player, reconnect_for_s=RECONNECT_FOR_S, has_maps=rng.random() < 0.5
    )
    mishaps = Mishaps(net, peer, rng)
    net.run(rng.choice([0, 0.1, 0.25, 0.4, 0.6, 2]) * rng.uniform(0.5, 1))
    for _ in range(rng.randint(1, 6)):
        mishaps.start_one()
        # Often just before or after the end of what is going on.
        to_end_s = mishaps.over_at - net.now - rng.choice(GAPS_S)
        net.run(rng.choice([max(0.0, to_end_s), rng.choice(GAPS_S)]))
    net.run(max(0.0, mishaps.over_at - net.now) + 1.0)
    try:
        if peer.core.disconnect:  # only a first join is ever given up
            assert peer.core.disconnect.kind is DisconnectKind.UNREACHABLE
            assert peer.core.game_map is None
            assert net.now > TIMEOUT_S
            return
        if notice := peer.core.notice(peer.local_time):  # it had to dial or load a map anew
            assert notice.endswith("Reconnecting") or notice.startswith(STAGES_OF_JOINING)
            net.run_until(lambda: not peer.core.notice(peer.local_time), 4)
            net.run(link.up.delay_ms / 1000 + 3 * TICK_S)  # its first inputs are on their way
        assert_in_control(net, peer)
    except (AssertionError, TimeoutError, LookupError) as error:
        raise AssertionError(f"seed {seed}, {mishaps.story}") from error


@pytest.mark.parametrize("hitch_s", [0.15, 0.2, 0.6, 2.2])
@pytest.mark.parametrize("after_s", [0.0, 0.02, 0.05, 0.08])
@pytest.mark.parametrize("hitch", ["stall", "freeze"])
@pytest.mark.parametrize("cause", ["resume", "new match"])
def test_a_hitch_just_as_the_clock_starts_costs_under_a_second(cause, hitch, after_s, hitch_s):
    net = network()
    peer = enter(net, link=Link.of(40), player=Wanderer())
    if cause == "resume":
        net.server.set_paused(True)
        net.run(1)
        net.server.set_paused(False)
    else:
        net.server.game.start_match(stage("flat"))
    net.run(after_s)
    getattr(peer, hitch)(hitch_s)
    net.run(hitch_s + 1)
    assert_in_control(net, peer)


@pytest.mark.parametrize("ticks_apart", [0, 1])
def test_any_number_of_tuning_changes_needs_no_correction(ticks_apart):
    net = network()
    peer = enter(net, link=Link.of(100), player=Wanderer())
    corrections = Corrections(peer)
    net.server.set_paused(not ticks_apart)
    for change in range(200):
        net.server.game.retune({"movement.gravity": 10 + change / 10})
        net.run(TICK_S)
    net.server.set_paused(False)
    if not ticks_apart:  # repeated inputs run until the inputs are back in step
        net.run(0.5)
        corrections.clear()
    net.run(3)
    assert max(corrections) == 0


def test_a_round_fired_in_an_outage_is_predicted_when_it_lands():
    net = network(tuning=TOUGH | {"grenade.arming": 5, "grenade.speed": 10})
    peer = enter(net, link=Link.of(60))
    peer.core.send(ChooseLoadout(Frame.STRIDER.value, 1 << Weapon.GRENADE))
    net.run(0.5)
    net.server.game.move_to_team(peer.session.member, 0)
    peer.controls.weapon, peer.controls.pitch = Weapon.GRENADE, -16384
    net.run(1)
    end = net.now + 3
    net.taps.append(lambda it: it.is_up or it.time > end)
    peer.controls.buttons = Button.FIRE
    net.run(0.1)
    peer.controls.buttons = 0
    net.run(4)
    assert_in_control(net, peer)
    assert peer.on_server.pawn.health < 20


@pytest.mark.parametrize("down_s", [0.1, 3, 15, 120])
@pytest.mark.parametrize("crashes", [False, True])
def test_players_are_back_soon_after_the_server_is(crashes, down_s):
    net = network(password="secret")
    peers = [
        enter(net, name, Link.of(150, 20, 3), reconnect_for_s=RECONNECT_FOR_S) for name in "ABCD"
    ]
    net.stop_server(crashes)
    net.run(down_s)
    assert down_s < 1 or all(peer.core.notice(peer.local_time) for peer in peers)
    net.start_server()
    net.run_until(lambda: len(net.server.game.roster.people) == 4, 5)
    assert net.run_until(lambda: all(peer.is_playing for peer in peers)) < 2
    assert net.world.tick * TICK_S < 5


def test_one_who_was_watching_comes_back_to_watch():
    net = network(allow_spectators=True)
    peer = enter(net, reconnect_for_s=RECONNECT_FOR_S)
    peer.core.send(ChooseSide(-1))
    net.run(1)
    net.stop_server()
    net.start_server()
    net.run(2)
    assert peer.session.member is None


def test_one_who_is_kicked_stays_out():
    net = network()
    peer = enter(net, reconnect_for_s=RECONNECT_FOR_S)
    net.server.session_manager.kick(peer.session, "the host kicked you")
    net.run(3)
    assert peer.core.disconnect.kind is DisconnectKind.CLOSED_BY_SERVER
    assert not net.server.session_manager.sessions


def test_a_server_that_stays_away_is_given_up_with_the_reason():
    net = network()
    peer = enter(net, reconnect_for_s=RECONNECT_FOR_S)
    net.stop_server()
    net.run(RECONNECT_FOR_S - 1)
    assert peer.core.notice(peer.local_time).endswith("stopped the server. Reconnecting")
    net.run(TIMEOUT_S + 2)
    assert "stopped the server" in peer.core.disconnect.reason


def test_a_forged_reset_cannot_end_a_working_connection():
    net = network()
    peer = enter(net, player=Wanderer())
    connection = peer.core.dialer.connection
    for _ in range(100):
        peer.receive(bytes([RESET]) + connection.id.to_bytes(4, "little"), connection.address)
        net.run(TICK_S)
    assert_in_control(net, peer)


def test_a_player_whose_inputs_do_not_arrive_is_told():
    net = network()
    peer = enter(net)
    net.taps.append(lambda it: not it.is_up)
    net.run(1.2)
    assert "not receiving your input" in peer.core.notice(peer.local_time)


@pytest.mark.parametrize("seed", range(8))
def test_a_join_that_loses_its_ready_message_needs_no_correction(seed):
    net = network(seed=seed)
    peer = net.join("Ada", Link.of(100, 20), Wanderer(seed))
    net.taps.append(lambda it: not (it.is_up and peer.core.match_client and net.now < loses_until))
    loses_until = 10.0
    net.run_until(lambda: peer.core.match_client)
    loses_until, corrections = net.now + 0.1, Corrections(peer)
    net.run(3)
    assert max(corrections) == 0
