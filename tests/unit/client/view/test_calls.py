from itertools import combinations
from random import Random
from types import SimpleNamespace

import pytest

from jetfall.client.settings import PlayerSettings
from jetfall.client.sources.match_source import LinkMetrics
from jetfall.client.view.hud.feed import MAX_PINGS, PING_S, Feed
from jetfall.client.view.hud.markers import make_room
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.screens.team.calls import Calls
from jetfall.client.view.screens.team.quick_menu import OPEN_S, QuickMenu
from jetfall.client.view.screens.team.squad_orders import SquadOrders
from jetfall.client.view.sound.synth import call_sound, signal_sounds
from jetfall.shared.calls import CALLS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState, Mode
from jetfall.shared.sim.state import Event
from jetfall.shared.wire.messages import (
    Autopilot,
    Chat,
    MakeCall,
    MateRow,
    Order,
    PlanSquad,
    TeamReport,
)
from tests.support.arenas import MIDDLE_M as M
from tests.unit.client.view.helpers import Played, facing_east, view_of


class Caller:
    """The parts of a match screen that calls need. It looks down at the ground, 10 m ahead."""

    def __init__(self, mode=Mode.CTF, **settings):
        view = view_of(mode, Ada=0, Bo=0, Cy=0, Dee=0, Bot=0)
        view.roster[4] = view.roster[4]._replace(is_bot=True)
        self.view, self.sent, self.played = view._replace(link=LinkMetrics(*[0] * 8)), [], Played()
        self.feed, self.settings, camera = Feed(), PlayerSettings(**settings), facing_east()
        camera.aim(Vec3(M, M, 10.0), 0.0, -0.7854)
        context = SimpleNamespace(
            settings=self.settings, mixer=self.played, pages=[], label_for=str
        )
        source, self.menu = SimpleNamespace(send=self.sent.append), QuickMenu(self.feed)
        controller = SimpleNamespace(camera=camera)
        self.orders = SquadOrders(context, source, controller, self.feed, self.menu)
        self.calls = Calls(context, source, self.feed, self.menu, self.orders)

    def press(self, *actions):
        for action in actions:
            if not self.menu.take(action, self.view) and action == "calls":
                self.calls.open_menu(self.view)

    def hear(self, seat, call="", position=None):
        name = self.view.roster[seat].name if seat != NOBODY else ""
        self.calls.hear(Chat(seat, name, "words", True, call, position), self.view)


def test_every_call_takes_at_most_three_keys():
    caller = Caller()
    for first in range(1, 6):
        for second in range(1, 5):
            caller.press("calls", f"weapon_{first}", f"weapon_{second}")
    assert {each.call for each in caller.sent} == set(CALLS) - {"enemy_here"}


def test_the_menu_leaves_other_keys_alone_and_closes_by_itself():
    caller = Caller()
    caller.press("calls")
    assert not any(caller.menu.take(key, caller.view) for key in ("forward", "jump", "fire"))
    caller.feed.now += OPEN_S
    assert not caller.menu.take("weapon_1", caller.view)


def test_the_menu_works_with_no_number_keys():
    caller = Caller()
    caller.press("calls", "calls")
    assert (caller.menu.is_open, caller.sent) == (False, [])
    caller.press("calls", *["next_weapon"] * 3, "calls", "previous_weapon", "calls")
    assert caller.sent == [MakeCall("on_my_way")]


def test_without_teams_only_the_calls_to_everybody_are_offered():
    caller = Caller(Mode.RABBIT)
    caller.calls.ping(caller.view)
    caller.press("calls", "weapon_1")
    assert caller.sent == [MakeCall("nice_shot")]


def test_a_ping_names_the_place_or_the_enemy_and_sends_wingmen():
    caller = Caller()
    caller.calls.ping(caller.view)
    assert caller.sent == [MakeCall("look_here", pytest.approx((M + 10, M, 0), abs=0.1))]
    scene, caller.feed.now = caller.view.scene, 5.0
    enemy, scene.seat_limit = scene.figures[1], 2
    enemy.shown, enemy.team, enemy.position = True, 1, Vec3(M + 9, M, 0.0)
    caller.orders.take_report(TeamReport([MateRow(4, "wingman", "station", 0)], 0, False))
    caller.calls.ping(caller.view)
    assert caller.sent[1:] == [Order(2, enemy.position, 1), MakeCall("enemy_here", enemy.position)]


def test_each_call_has_a_sound_of_its_own():
    sounds = signal_sounds()
    assert len({wave.tobytes() for wave in sounds.values()}) == len(sounds)
    assert set(map(call_sound, CALLS)) <= set(sounds)


def test_pings_are_few_and_brief():
    caller = Caller()
    for seat in (0, 1, 2, 3, 4, 4):
        caller.hear(seat, "look_here", (1.0, 2.0, 3.0))
    assert [ping.seat for ping in caller.feed.pings] == [0, 1, 2, 3, 4][-MAX_PINGS:]
    caller.feed.now += PING_S
    assert caller.feed.pings == []


@pytest.mark.parametrize(
    ("heard", "seats"), [("all", [0, 2, 4]), ("people", [0, 2]), ("none", [0])]
)
def test_calls_can_be_muted_but_typed_chat_stays(heard, seats):
    caller = Caller(calls_from=heard)
    for seat in (0, 2, 4):
        caller.hear(seat, "look_here", (1.0, 2.0, 3.0))
    caller.hear(2)
    assert [ping.seat for ping in caller.feed.pings] == seats
    assert caller.played == [call_sound("look_here")] * len(seats) + ["chat"]


def test_a_muted_person_is_not_heard_at_all_and_the_server_always_is():
    caller = Caller(calls_from="none")
    caller.calls.mute_page.muted = {"Cy"}
    caller.hear(2), caller.hear(NOBODY)
    assert (caller.played, caller.feed.server_line) == (["chat"], "Words")


@pytest.mark.parametrize(("is_private", "count"), [(True, 2), (False, 0)])
def test_saved_wingmen_are_called_only_in_a_private_match(is_private, count):
    caller = Caller(wingmen=2)
    if is_private:
        caller.orders.page.use_saved_count(caller.settings)
    caller.orders.update(caller.view, 1.0)
    assert [len(each.sides) for each in caller.sent if isinstance(each, PlanSquad)] == [count]


@pytest.mark.parametrize("seed", range(20))
def test_markers_never_overlap(seed):
    rng, placed = Random(seed), []
    for _ in range(8):
        way = rng.choice([(0, -1), (1, 0), (-1, 0)])
        make_room((rng.uniform(0, 120), rng.uniform(0, 120)), way, placed)
    assert all(
        abs(a - c) >= 47.9 or abs(b - d) >= 61.9 for (a, b), (c, d) in combinations(placed, 2)
    )


def test_a_carrier_has_one_marker_for_home():
    view = view_of(Mode.CTF, Ada=0)
    flags, hud = view.scene.standing.flags, hud_of(view.scene)
    flags[1].state, flags[1].carrier = FlagState.CARRIED, 0
    assert len(hud.markers(view)) == 1
    flags[0].state = FlagState.DROPPED
    assert len(hud.markers(view)) == 2


@pytest.mark.parametrize("mode", [Mode.CTF, Mode.RABBIT])
def test_a_flag_lost_at_the_edge_says_why(mode):
    feed, view, shown = Feed(), view_of(mode, Ada=0), []
    feed.show_banner = lambda heading, detail, colour: shown.append(detail)
    feed.add_flag_event(Event(kind=EventKind.FLAG_DROPPED, detail=DropReason.OUT_OF_AREA), view)
    if mode == Mode.RABBIT:
        feed.add_flag_event(Event(kind=EventKind.FLAG_RETURNED, actor=NOBODY), view)
    assert shown == ["You left the play area"]


@pytest.mark.parametrize(
    ("action", "takes_control"),
    [("forward", True), ("weapon_2", True), ("", False), ("vote_yes", False), ("preset_1", False)],
)
def test_only_a_key_that_plays_ends_the_autopilot(action, takes_control):
    caller = Caller()
    caller.view.scene.on_autopilot = True
    caller.orders.notice_key(action, caller.view)
    assert caller.sent == [Autopilot(False)] * takes_control
