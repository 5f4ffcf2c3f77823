import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.recording.blocks import BlockKind
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.resimulation_data import (
    read_resimulation_data,
    resimulation_block,
)
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.state import World
from tests.support.recordings import Recorded, rewrite


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    net = Recorded(tmp_path_factory.mktemp("verify"), bots=4)
    net.run_ticks(200)
    return net.finish()[0]


def verdict_after(path, tmp_path, kind, change):
    def changed(block):
        return change(block) if block.kind == kind else block

    with Recording(rewrite(path, tmp_path / "changed.jfr", changed)) as recording:
        return verify(recording)


def test_an_untouched_copy_verifies(path, tmp_path):
    assert verdict_after(path, tmp_path, BlockKind.PROOF, lambda block: block) == (200, None)


def test_one_altered_input_fails_at_its_tick(path, tmp_path):
    def turn(block):
        proof = read_resimulation_data(block)
        chosen = (proof.inputs["tick"] == 100) & (proof.inputs["seat"] == 2)
        proof.inputs["input"]["yaw"][chosen] ^= 64
        return resimulation_block(block.tick, block.ticks, proof)

    assert verdict_after(path, tmp_path, BlockKind.PROOF, turn) == (
        96,
        "the players differ at tick 100",
    )


def test_a_difference_that_no_table_shows_fails_on_the_hash(path, tmp_path):
    def nudge(block):
        world = World.from_buffer_copy(block.blob)
        world.players[0].tally.damage += 1
        return block._replace(blob=bytes(world))

    assert "hash differs" in verdict_after(path, tmp_path, BlockKind.KEYFRAME, nudge).fault


@pytest.mark.parametrize("kind", [BlockKind.KEYFRAME, BlockKind.PROOF])
def test_missing_inputs_do_not_pass(path, tmp_path, kind):
    assert "missing" in verdict_after(path, tmp_path, kind, lambda block: None).fault


def test_a_recording_without_ticks_does_not_pass(path, tmp_path):
    assert (
        verdict_after(path, tmp_path, BlockKind.STATE, lambda block: None).fault
        == "it holds no tick"
    )


def of_other_rules(path, tmp_path):
    def age(block):
        is_head = block.kind == BlockKind.HEAD
        return block._replace(document=block.document | {"rules": "0ld0ld00"}) if is_head else block

    return rewrite(path, tmp_path / "old.jfr", age)


def test_other_rules_that_give_the_same_match_verify(path, tmp_path):
    with Recording(of_other_rules(path, tmp_path)) as recording:
        assert verify(recording) == (200, None)


@pytest.mark.parametrize("change", [lambda _: None, lambda block: block._replace(blob=b"short")])
def test_other_rules_that_do_not_get_a_clear_message(path, tmp_path, change):
    fault = verdict_after(
        of_other_rules(path, tmp_path), tmp_path, BlockKind.KEYFRAME, change
    ).fault
    assert "rules 0ld0ld00" in fault and "still plays" in fault


def test_a_keyframe_that_would_overrun_an_array_is_refused(path, tmp_path):
    def overrun(block):
        world = World.from_buffer_copy(block.blob)
        world.players[0].projectiles.count = 10**6
        return block._replace(blob=bytes(world))

    with pytest.raises(BadInputError, match="impossible value"):
        verdict_after(path, tmp_path, BlockKind.KEYFRAME, overrun)


def test_a_wingman_whose_leader_is_nobody_is_refused(path, tmp_path):
    def follow_nobody(block):
        world = World.from_buffer_copy(block.blob)
        world.players[0].has_leader, world.players[0].leader = True, NOBODY
        return block._replace(blob=bytes(world))

    with pytest.raises(BadInputError, match="impossible value"):
        verdict_after(path, tmp_path, BlockKind.KEYFRAME, follow_nobody)


@pytest.mark.parametrize("target", [NOBODY, MAX_PLAYERS])
def test_a_claimed_hit_on_no_seat_is_refused(path, tmp_path, target):
    def claim(block):
        proof = read_resimulation_data(block)
        proof.inputs["input"]["has_target"], proof.inputs["input"]["target"] = True, target
        return resimulation_block(block.tick, block.ticks, proof)

    with pytest.raises(BadInputError, match="impossible value"):
        verdict_after(path, tmp_path, BlockKind.PROOF, claim)
