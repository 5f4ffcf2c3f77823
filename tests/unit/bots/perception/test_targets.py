import re
from pathlib import Path

import pytest

from jetfall import bots
from tests.unit.bots.helpers import Field, box, plain

SCREEN = box(500, 400, (4, 790, 200))


def inputs_with_enemy_at(x, y, marked=False):
    """Four bots west of a wall that nobody sees over, and a person who stands still."""
    field, seats = Field(plain(SCREEN), [0, 2, 4, 6], people=[1]), (0, 2, 4, 6)
    field.tick()
    for seat in seats:
        field.put(seat, 440, 380 + 10 * seat)
    field.put(1, x, y)
    field.world.players[1].marked_until = 1000 if marked else 0
    pressed = []
    for _ in range(60):
        field.tick()
        pressed += [bytes(field.match.inputs.seats[seat]) for seat in seats]
    return pressed, field


@pytest.mark.parametrize("place", [(506, 400), (520, 430), (700, 100)])
def test_moving_a_hidden_enemy_changes_no_input(place):
    pressed, field = inputs_with_enemy_at(*place)
    usual, usual_field = inputs_with_enemy_at(900, 700)
    assert pressed == usual
    assert bytes(field.crew.state.perceptions.teams[0]) == bytes(
        usual_field.crew.state.perceptions.teams[0]
    )


def test_an_enemy_in_sight_does_change_the_inputs():
    assert inputs_with_enemy_at(480, 400)[0] != inputs_with_enemy_at(900, 700)[0]


def test_a_marked_enemy_is_known_through_a_wall():
    known_enemy = (
        inputs_with_enemy_at(520, 430, marked=True)[1].crew.state.perceptions.teams[0].enemies[1]
    )
    assert known_enemy.position[:2] == (520, 430)


def test_what_a_person_sees_the_team_knows_and_then_forgets():
    field = Field(plain(SCREEN), [0], people=[1, 2])
    field.tick()
    field.put(1, 600, 100)
    field.put(2, 560, 100)
    field.run(1)
    known_enemy = field.crew.state.perceptions.teams[0].enemies[1]
    assert known_enemy.known_until > field.world.tick
    field.put(2, 100, 100)
    field.run(5)
    assert known_enemy.known_until <= field.world.tick


def test_bots_mark_whom_they_fight():
    field = Field(plain(), [0], people=[1])
    field.tick()
    field.put(1, 210, 430)
    assert field.run(4, lambda: field.world.players[1].marked_until > field.world.tick)


def test_only_the_senses_read_shots_marks_and_events():
    readers = [
        path.name
        for path in Path(bots.__file__).parent.rglob("*.py")
        if re.search(r"\.salvo|\.marked_until|world\.(events|history)", path.read_text("utf-8"))
    ]
    assert readers == ["targets.py"]
