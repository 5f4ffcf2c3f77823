"""The plugins in examples/."""

import pytest

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.commands import result_of, run_here
from tests.support.plugins import KING_OF_THE_HILL, MID_AIR, plugin_file, with_plugins
from tests.support.scenarios import UNPROTECTED, aim_at


def test_the_examples_are_short():
    assert len(MID_AIR.read_text().splitlines()) <= 15
    assert len(KING_OF_THE_HILL.read_text().splitlines()) <= 120


@pytest.mark.parametrize(("height_m", "bonus"), [(0, 0), (80, 2)])
def test_only_a_kill_in_the_air_earns_the_bonus(height_m, bonus):
    net = with_plugins(MID_AIR, tuning=UNPROTECTED | {"impulse.damage": 5})
    ada, bo = net.enter("Ada"), net.enter("Bo")
    shooter, victim, centre = net.player(ada), net.player(bo), net.api.centre
    ada.controls.weapon = Weapon.IMPULSE
    net.api.move(shooter, centre + Vec3(0, 0, height_m))
    net.api.move(victim, centre + Vec3(15, 0, height_m))
    net.run(1.2)

    def shoot(peer, scene):
        aim_at(peer, scene, victim.position + Vec3(0, 0, 1))
        peer.controls.buttons = Button.FIRE

    ada.player = shoot
    net.run_until(lambda: shooter.kills, 2)
    net.run(0.3)
    assert shooter.score == net.world.tuning.points.kill + bonus
    assert [banner.heading for banner in net.banners(ada)] == ["Mid-air"] * bool(bonus)
    assert net.banners(bo) == []


@pytest.mark.parametrize("map", ["highland", "random:3"])
def test_bots_contest_the_hill(map):
    net = with_plugins(KING_OF_THE_HILL, map=map, bots=6)
    king, contested = net.host.plugins[0].plugin, 0
    for _ in range(150):
        net.run(1)
        contested += len({each.team for each in net.api.players if king.is_on_hill(each)}) == 2
    assert king.number == 1
    assert min(net.api.team_score("red"), net.api.team_score("blue")) >= 10
    assert contested >= 10
    assert sum(each.kills for each in net.api.players) >= 5


def test_holding_the_hill_wins_the_match():
    net = with_plugins(KING_OF_THE_HILL)
    ada = net.enter("Ada")
    net.api.add_team_score("red", 147)
    net.api.move(net.player(ada), net.api.centre)
    net.run(2)
    assert [zone.colour for zone in net.display(ada).zones] == ["red"]
    net.run(3)
    assert (net.api.phase, net.api.team_score("red")) == ("over", 150)


def test_a_headless_match_runs_plugins_alike_each_time_and_names_one_that_fails(tmp_path):
    short = ["match", "--bots", 4, "--duration", 20, "--workers", 1]
    plain, hill, again = (
        result_of(*short, *plugin)["runs"][0]
        for plugin in ([], *[["--plugin", KING_OF_THE_HILL]] * 2)
    )
    assert plain["state_hash"] != hill["state_hash"] == again["state_hash"]
    assert sum(hill["team_scores"]) > 0
    brief = """
        def on_load(self): self.server.after(1, self.server.end_match)
        def on_match_end(self): print(f"ended at {self.server.time_s:.0f} s")
    """
    said = run_here(*short, "--plugin", plugin_file(tmp_path / "brief.py", brief)).said
    assert "brief: ended at 1 s" in said
    faulty = plugin_file(tmp_path / "faulty.py", "def on_spawn(self, player): 1 / 0")
    [run] = result_of(*short, "--plugin", faulty)["runs"]
    assert run["state_hash"] == plain["state_hash"]
    assert run["failed_plugins"] == {"faulty": "line 3: ZeroDivisionError: division by zero"}
    status, _, said = run_here(*short, "--plugin", tmp_path / "missing.py")
    assert status == 2 and "no such file" in said
