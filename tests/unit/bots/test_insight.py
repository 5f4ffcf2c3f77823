import msgpack

from tests.unit.bots.rig import Field, atlas_of


def test_insight_is_small_plain_data_and_changes_nothing():
    field, shown = Field(atlas_of("highland"), range(16)), set()
    for _ in range(50):
        field.run(1)
        before = bytes(field.crew.minds), bytes(field.world)
        for seat in range(16):
            insight = field.crew.insight(seat)
            assert len(msgpack.packb(insight)) < 3000
            shown |= {key for key, value in insight.items() if value}
        assert (bytes(field.crew.minds), bytes(field.world)) == before
    assert shown >= {"role", "move", "heat", "candidates", "rollouts", "route"}


def test_a_bot_that_has_yet_to_spawn_has_nothing_to_show():
    insight = Field(atlas_of("highland"), [0]).crew.insight(0)
    assert insight["heat"] == insight["rollouts"] == insight["route"] == []
