import pytest

from jetfall.bots.enums import WaveStage
from jetfall.bots.state import bot_at
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, FlagState, Frame
from jetfall.shared.sim.match import Outfit
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.unit.bots.helpers import AWAY, HOME, Field, box, plain

TEAM = range(0, 16, 2)


def drop_our_flag(field, position):
    flag = field.world.match_state.flags[0]
    flag.state, flag.position, flag.return_tick = FlagState.DROPPED, Vec3(*position), 10**6
    return flag


def decision_of(field, seat):
    return bot_at(field.crew.state, seat).decision


def lone_attacker(raids, people=()):
    field = Field(plain(), [0], people)
    field.tick()
    decision_of(field, 0).raids = raids
    return field


def test_a_wave_has_a_runner_a_breaker_and_escorts():
    field = Field(plain(), TEAM)
    field.tick()
    for seat in TEAM:
        decision_of(field, seat).raids = False
    assert field.run(60, lambda: {"grab", "break", "escort"} <= set(field.described("intention")))
    assert field.described("intention").count("grab") == 1


def test_a_person_who_carries_the_flag_gets_two_escorts():
    field = Field(plain(), range(2, 16, 2), people=[0])
    field.tick()
    field.put(0, *AWAY)
    field.tick()
    field.put(0, 350, 400)
    field.run(1)
    assert field.described("intention").count("escort") == 2


def test_a_person_who_defends_frees_a_bot_to_attack():
    field = Field(plain(), [], people=range(0, 16, 2))
    field.match.apply(Outfit(0, Frame.BULWARK, 0))
    field.tick()
    for seat in range(2, 16, 2):
        field.crew.add(seat)
    field.tick()
    assert field.described("role").count("defender") == 1


def test_a_dropped_flag_is_returned_even_from_a_roof():
    field = Field(plain(box(250, 400, (16, 16, 14))), TEAM)
    field.tick()
    flag = drop_our_flag(field, (250, 400, 14.01))
    assert field.run(25, lambda: flag.state == FlagState.HOME)


def test_a_carrier_is_chased_down():
    field = Field(plain(), TEAM, people=[1])
    field.tick()
    field.put(1, *HOME)
    field.tick()
    field.put(1, 400, 100)
    field.run(1)
    assert "chase" in field.described("intention")
    assert field.run(40, lambda: field.world.players[1].tally.deaths)


def test_a_carrier_keeps_out_of_a_lane_that_is_known_to_be_held():
    def lane_home(ambush):
        field = Field(plain(), [0], people=[1, 3, 5])
        field.tick()
        for seat in (1, 3, 5):
            field.put(seat, *ambush)
            field.world.players[seat].marked_until = 10**6
        field.put(0, *AWAY)
        field.run(6)
        return decision_of(field, 0).carrier.lane

    assert lane_home((500, 30)) == 0
    assert lane_home((500, 400)) != 0


def test_a_hurt_defender_refits():
    field = Field(plain(), TEAM)
    field.run(1)
    field.pawn(0).health = 0.25
    assert field.run(25, lambda: field.pawn(0).health > 1.2)


def test_defenders_keep_moving_and_stay_home():
    field = Field(plain(), TEAM)
    field.run(5)
    for _ in range(8):
        before = field.pawn(0).body.position
        field.run(4)
        assert field.distance(0, before) > 10 and field.distance(0, HOME) < 100


def standoff(bots, people, ours_at, theirs_at):
    """Seats 0 and 1 each carry the other's flag."""
    field = Field(plain(), bots, people)
    field.tick()
    field.put(0, *AWAY)
    field.put(1, *HOME)
    field.tick()
    field.put(0, *ours_at)
    field.put(1, *theirs_at)
    return field


def test_a_waiting_carrier_captures_as_soon_as_its_flag_is_returned():
    field = standoff([0], [1], (300, 400), (600, 50))
    field.run(15)
    assert field.described("intention") == ["hold"] and field.distance(0, HOME) < 14
    drop_our_flag(field, (600, 700, 0.01)).carrier = NOBODY
    field.run(3)
    field.world.match_state.flags[0].return_tick = 0
    assert field.run(0.5, lambda: field.world.match_state.captures[0])


def test_enemies_beside_its_stand_do_not_keep_a_carrier_from_capturing():
    field = Field(plain(), [0], people=[1, 3])
    field.tick()
    field.put(0, *AWAY)
    field.tick()
    field.put(0, 230, 400)
    field.put(1, 160, 405)
    field.put(3, 160, 395)
    assert field.run(6, lambda: field.world.match_state.captures[0])


def test_a_carrier_jumps_for_speed_but_keeps_some_health():
    field = Field(plain(), [0])
    field.tick()
    field.put(0, *AWAY)
    assert field.run(4, lambda: field.pawn(0).body.velocity.x < -35)
    assert field.run(25, lambda: field.world.match_state.captures[0])
    assert 0.2 < field.pawn(0).health < 0.45


def test_the_two_attackers_nearest_the_enemy_stand_meet_its_carrier_there():
    def hunters(carrier_at):
        field = standoff(range(2, 16, 2), [0, 1], (200, 750), carrier_at)
        for seat, x in ((12, 700), (14, 900)):
            field.put(seat, x, 250)
        field.run(1)
        hunt = {"role": "attacker", "intention": "chase"}
        return {seat for seat in field.crew.seats if field.crew.describe(seat) == hunt}

    assert hunters((400, 700)) == set()
    assert hunters((700, 600)) == {12, 14}


def test_an_attacker_at_speed_does_not_turn_back_to_escort():
    def intention(speed):
        field = Field(plain(), [2], people=[0])
        field.tick()
        field.put(0, *AWAY)
        field.tick()
        field.put(0, 600, 400)
        field.put(2, 500, 400)
        field.pawn(2).body.velocity = Vec3(speed, 0, 0)
        field.run(0.3)
        return field.described("intention")

    assert (intention(0), intention(45)) == (["escort"], ["rally"])


def test_some_attackers_raid_from_the_front_and_the_rest_come_from_behind():
    field = Field(plain(), TEAM)
    field.tick()
    attackers = [seat for seat in TEAM if field.crew.describe(seat)["role"] == "attacker"]
    assert {decision_of(field, seat).raids for seat in attackers} == {False, True}
    for raids in (False, True):
        field = lone_attacker(raids)
        assert field.run(80, lambda field=field: field.world.players[0].tally.grabs)
        assert (field.pawn(0).body.velocity.x > 0) == raids


def test_a_runner_comes_in_with_its_launcher_drawn_and_unfired():
    field = lone_attacker(True, people=[1])
    field.put(0, 650, 400)
    field.put(1, 780, 430)
    assert field.run(20, lambda: field.world.players[0].tally.grabs)
    assert field.pawn(0).arms.weapon == Weapon.IMPULSE and field.world.players[0].tally.shots == 0


@pytest.mark.parametrize("enemy_y", [440, 750])
def test_a_wounded_carrier_spends_its_last_health_on_a_jump_only_among_enemies(enemy_y):
    field = lone_attacker(True, people=[1])
    field.put(0, *AWAY)
    field.put(1, 830, enemy_y)
    field.pawn(0).health = 0.35
    field.run(3)
    assert field.pawn(0).alive and (field.pawn(0).health < 0.2) == (enemy_y == 440)


@pytest.mark.parametrize(
    ("size", "defence"), [(8, (2, 1, 0)), (16, (3, 1, 2)), (32, (4, 2, 6)), (64, (6, 2, 16))]
)
def test_a_large_team_defends_in_depth(size, defence):
    field = Field(plain(), range(0, 2 * size, 2))
    field.tick()
    roles = field.described("role")
    assert tuple(map(roles.count, ("defender", "chaser", "sweeper"))) == defence


def test_a_large_team_attacks_in_a_mass_and_sweeps_the_enemy_rally():
    seats = range(0, 64, 2)
    field = Field(plain(), seats)
    field.tick()
    for seat in seats:
        decision_of(field, seat).raids = False

    def launched():
        return sum(decision_of(field, seat).wave == WaveStage.LAUNCHED for seat in seats)

    assert field.run(70, launched) and launched() >= 6
    sweepers = [seat for seat in seats if field.crew.describe(seat)["role"] == "sweeper"]
    rally = field.crew.nav.flow_fields.as_numpy()["rallies"][1]
    assert max(field.distance(seat, rally) for seat in sweepers) < 120
