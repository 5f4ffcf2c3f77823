from collections import Counter

import numpy as np
import pytest

from jetfall.bots.manager import Crew
from jetfall.bots.state import bot_at
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Frame, Phase
from jetfall.shared.sim.match import Retune, Seat, StartPhase, Vacate
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.world import state_hash
from tests.unit.bots.helpers import Field, nav_of


def played(seed):
    field = Field(nav_of("highland"), range(8), seed=seed)
    field.run(25)
    return state_hash(field.world)


def assert_inputs_are_legal(field):
    for seat in field.crew.seats:
        input = field.match.inputs.seats[seat]
        assert abs(input.forward) <= 1 and abs(input.right) <= 1
        assert 0 <= input.yaw < 65536 and abs(input.pitch) <= 16384
        assert 0 <= input.weapon < 6 and 0 <= input.buttons < 64


def test_a_seed_replays_and_another_differs():
    assert played(1) == played(1) != played(2)


def test_thinking_writes_neither_the_world_nor_a_persons_input():
    field = Field(nav_of("highland"), range(1, 16), people=[0])
    field.run(22)
    for _ in range(30):
        before = state_hash(field.world)
        field.crew.think(field.world, field.match.inputs)
        assert state_hash(field.world) == before
        field.match.step()
    assert not any(bytes(field.match.inputs.seats[0]))


def test_roles_are_dealt_per_team_and_heavy_frames_defend():
    field = Field(nav_of("highland"), range(16))
    field.tick()
    for team in (0, 1):
        frames = [field.pawn(seat).body.frame for seat in range(team, 16, 2)]
        assert Counter(zip(field.described("role", team), frames, strict=True)) == {
            ("defender", Frame.BULWARK): 1,
            ("defender", Frame.RANGER): 1,
            ("chaser", Frame.STRIDER): 1,
            ("attacker", Frame.STRIDER): 5,
        }
    assert field.crew.think(field.world, field.match.inputs) == ()


def test_seats_phases_and_tuning_may_change_at_any_tick():
    field, rng = Field(nav_of("tallow"), range(12)), np.random.default_rng(1)
    for _ in range(150):
        field.run(rng.integers(1, 25) * 0.032)
        seat = int(rng.integers(24))
        if field.world.players[seat].seated:
            field.match.apply(Vacate(seat))
            field.crew.remove(seat)
        if rng.random() < 0.7:
            field.match.apply(Seat(seat, int(rng.integers(2))))
            field.crew.add(seat)
        if rng.random() < 0.02:
            field.match.apply(StartPhase(int(rng.choice(list(Phase)))))
        variable = TUNING_VARS[rng.choice(list(TUNING_VARS))]
        field.match.apply(
            Retune({variable.name: variable.low if rng.random() < 0.5 else variable.high})
        )
        assert_inputs_are_legal(field)


def test_bots_still_capture_under_other_physics():
    field = Field(nav_of("highland"), [0])
    field.match.apply(Retune({"movement.gravity": 12, "strider.run_speed": 22}))
    assert field.run(150, lambda: field.world.match_state.captures[0])


def test_the_budget_of_each_bot_shrinks_in_a_crowd():
    def steps_per_bot_tick(count):
        field = Field(nav_of("highland"), range(count))
        field.run(200 * 0.032)
        return (
            sum(bot_at(field.crew.state, seat).motion.steps for seat in range(count)) / count / 200
        )

    assert 0 < steps_per_bot_tick(64) < 0.7 * steps_per_bot_tick(16) < 0.7 * 60


def test_an_unknown_difficulty_is_refused():
    with pytest.raises(BadInputError, match="easy, normal, hard"):
        Crew(nav_of("highland"), 1, "brutal")
