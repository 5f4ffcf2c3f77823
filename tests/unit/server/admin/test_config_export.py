import shutil

import pytest

from jetfall.bots.policy.registry import SHIPPED_POLICIES, PolicyAssignment
from jetfall.server.admin.config_export import current_config
from jetfall.shared.config import config_text, load_config
from jetfall.shared.sim.tuning_vars import make_tuning
from tests.support.hosted import Hosted, stage


@pytest.fixture
def saved(tmp_path):
    def saved(net):
        (tmp_path / "saved.toml").write_text(net.admin.current_config())
        return load_config(tmp_path / "saved.toml")

    return saved


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [("variant", "B")],
        [("variant", "B"), ("tune", {"movement.gravity": 12.5})],
        [("tune", {"strider.lateral_jet_control": 0.5}), ("rotate", True)],
        [("untune",)],
    ],
)
def test_the_file_has_the_variants_and_begins_with_what_is_in_force(saved, steps):
    net = Hosted(rotate=True)
    for action, *arguments in steps:
        getattr(net.admin, action)(*arguments)
    config, playtest = saved(net), net.playtest
    net.run(2)
    assert config.start_on().variant == playtest.variant
    assert bytes(make_tuning(config.start_on().tuning)) == bytes(net.world.tuning)
    assert [config.start_on(name).tuning for name in "AB"] == list(map(playtest.values_of, "AB"))
    assert config.server.rotate_variants == playtest.rotate


@pytest.mark.parametrize(
    ("chosen", "maps"),
    [
        ("tallow", ["tallow", "random:1", "highland"]),
        ("random:2", ["random:2", "tallow", "random:1", "highland"]),
    ],
)
def test_the_rotation_begins_with_the_map_in_play(saved, chosen, maps):
    net = Hosted()
    net.admin.maps = ["highland", "tallow", "random:1"]
    net.admin.play_on(stage("tallow"), chosen)
    assert saved(net).server.maps == maps


def test_a_map_file_is_saved_by_its_whole_path(saved, tmp_path, monkeypatch):
    net = Hosted()
    net.admin.play_on(stage("tallow"), "hills")
    monkeypatch.chdir(tmp_path)
    assert saved(net).server.maps == [str(tmp_path / "hills")]


def test_with_no_variants_the_values_are_the_files_own(saved):
    net = Hosted()
    net.playtest.variants = {}
    net.admin.tune({"movement.gravity": 12.5})
    assert (saved(net).tuning["movement.gravity"], saved(net).start) == (12.5, None)


def test_the_file_has_each_bots_brain_and_the_nets_on_offer(saved, tmp_path):
    mine = str(shutil.copy(SHIPPED_POLICIES / "duellist.json", tmp_path / "mine.json"))
    net = Hosted(bots=4, brains=(mine,))
    net.admin.brain("scripted")
    net.admin.brain("trained", "Basalt")
    assignment = PolicyAssignment(saved(net).server.brains)
    assert [assignment.brain_of(bot) for bot in ("Alder", "Basalt")] == ["scripted", "trained"]
    assert mine in assignment.brains
    net.admin.brain(mine, "Alder")
    text = config_text(
        current_config(
            net.game, net.playtest, ["highland"], net.game.modes, net.admin.plugins.setup.settings
        ),
        tmp_path,
    )
    assert '"Alder=./mine.json"' in text
