import pytest

from jetfall.lab.duels import Combatant, Duel, DuelJob, run_duel, summarise_duels
from jetfall.lab.duels.escapes import escape_starts, run_escape, summarise_escapes
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.world import state_hash


def figures(**bot):
    return summarise_duels([run_duel(DuelJob(Combatant(**bot), seed=seed)) for seed in range(40)])


def test_a_bout_replays_whether_it_is_run_whole_or_in_parts():
    whole, parts = Duel(DuelJob()), Duel(DuelJob())
    whole.run(300)
    for _ in range(3):
        parts.run(100)
    assert state_hash(whole.world) == state_hash(parts.world)
    assert run_duel(DuelJob(seed=1)) != run_duel(DuelJob(seed=2))


def test_dodging_spares_a_bot_impulse_damage_and_keeps_it_off_walls():
    dodging, plain = figures(), figures(dodges=False)
    assert dodging["impulse_taken_per_min"] < 0.6 * plain["impulse_taken_per_min"]
    assert dodging["near_wall_share"] < 0.02
    assert dodging["reversal_entropy_bits"] > 5


def test_the_aggressive_persona_deals_more_and_is_chased_less_than_the_cautious():
    bold, wary = figures(persona="aggressive"), figures(persona="cautious")
    assert bold["dealt_per_min"] > 2 * wary["dealt_per_min"] > 0
    assert bold["chased_share"] < 0.5 * wary["chased_share"]


def test_an_idle_brain_deals_nothing():
    idle = summarise_duels([run_duel(DuelJob(Combatant("idle"), duration_s=20))])
    assert idle["dealt_per_min"] == 0 < idle["taken_per_min"]


def test_an_escape_never_gives_up_room_and_no_corner_holds_it():
    starts = escape_starts()
    sample = summarise_escapes([run_escape(start, 1) for start in starts[::37]])
    assert len(starts) >= 3500
    assert sample["escape_violations"] == 0 < sample["escape_ticks"]
    assert sample["longest_at_wall_s"] < 2.5


@pytest.mark.parametrize("field", ["brain", "persona", "difficulty"])
def test_an_unknown_name_is_refused(field):
    with pytest.raises(BadInputError, match=f"{field}.*'wild'"):
        Combatant(**{field: "wild"})
