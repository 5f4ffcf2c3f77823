import numpy as np
import pytest

from tests.unit.bots.helpers import AWAY, HOME, Field, box, nav_of, plain


def direct_route(nav):
    return nav.routes()[0][1]


def length_of(route):
    return np.linalg.norm(np.diff(route, axis=0), axis=1).sum()


def test_on_a_plain_the_direct_route_is_nearly_straight():
    route = direct_route(plain())
    assert tuple(route[0]) == HOME and tuple(route[-1]) == AWAY
    assert length_of(route) < 700 * 1.03


def test_each_team_has_a_lane_to_either_side():
    for team in (0, 1):
        bows = sorted((r[:, 1] - 400).mean() for each, r in plain().routes() if each == team)
        assert bows[0] < -30 and abs(bows[1]) < 15 and bows[2] > 30


def test_a_route_finds_the_gate_in_a_high_wall():
    route = direct_route(plain(box(500, 225, (4, 450, 90)), box(500, 630, (4, 340, 90))))
    assert 450 < np.interp(500, route[:, 0], route[:, 1]) < 460
    assert route[:, 2].max() < 1


def test_a_route_goes_round_a_mountain():
    north, east = np.mgrid[:101, :126] * 8.0
    heights = 160 * np.exp(-((east - 500) ** 2 + (north - 400) ** 2) / 60**2)
    assert direct_route(plain(heights=heights.astype(np.float32)))[:, 2].max() < 30


@pytest.mark.parametrize("name", ["highland", "tallow"])
def test_each_rally_lies_behind_the_enemy_stand_and_off_the_route(name):
    nav = nav_of(name)
    route = direct_route(nav)[:, :2]
    rallies = nav.flow_fields.as_numpy()["rallies"][:, :2]
    for rally, stand in zip(rallies, route[[-1, 0]], strict=True):
        assert 175 < np.linalg.norm(rally - stand) < 260
        assert np.linalg.norm(route - rally, axis=1).min() > 150


def test_both_teams_keep_right_on_the_way_to_their_rallies():
    field = Field(plain(), [0, 1])
    field.tick()
    for seat in (0, 1):
        field.crew.state.decisions.seats[seat].raids = False
    assert field.run(30, lambda: field.pawn(0).body.position.x > field.pawn(1).body.position.x)
    assert field.pawn(0).body.position.y < 340 and field.pawn(1).body.position.y > 460


def test_a_flag_on_a_roof_is_fetched():
    field = Field(plain(box(850, 400, (20, 20, 18)), away=(850.0, 400.0, 18.0)), [0])
    assert field.run(120, lambda: field.world.match_state.captures[0])


def test_a_bot_climbs_out_of_a_pit():
    walls = [box(300 + x, 400 + y, (2 if x else 14, 2 if y else 14, 12)) for x, y in
             ((6, 0), (-6, 0), (0, 6), (0, -6))]  # fmt: skip
    field = Field(plain(*walls), [0])
    field.tick()
    field.put(0, 300, 400)
    field.pawn(0).body.energy = 0.0
    assert field.run(20, lambda: field.distance(0, (300, 400, 0)) > 50)


def test_a_flag_that_is_walled_in_does_no_harm():
    field = Field(plain(box(850, 400, (20, 20, 18), z=-1.0)), [0])
    field.run(60)
    assert field.world.players[0].tally.grabs == 0
    assert field.distance(0, AWAY) < 300
