from jetfall.bots.state import bot_at
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, FlagState, Frame
from jetfall.shared.sim.match import Outfit
from tests.unit.bots.helpers import AWAY, HOME, Field, box, plain

TEAM = range(0, 16, 2)


def drop_our_flag(field, position):
    flag = field.world.match_state.flags[0]
    flag.state, flag.position, flag.return_tick = FlagState.DROPPED, Vec3(*position), 10**6
    return flag


def test_a_wave_has_a_runner_a_breaker_and_escorts():
    field = Field(plain(), TEAM)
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
        return bot_at(field.crew.state, 0).decision.carrier.lane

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


def test_only_two_attackers_join_the_hunt_when_both_flags_are_out():
    field = standoff(range(2, 16, 2), [0, 1], (900, 750), (700, 50))
    field.run(1)
    parts = list(zip(field.described("role"), field.described("intention"), strict=True))
    assert parts.count(("attacker", "chase")) == 2
    assert ("attacker", "rally") in parts
