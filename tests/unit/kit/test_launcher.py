"""The launcher, with a stand-in for the game that does what each test says."""

import os
from pathlib import Path
from unittest.mock import patch

import pytest

from jetfall.kit import launcher
from jetfall.shared.builds.installed import WARNING_VARIABLE, Kit, request_restart, running_kit


@pytest.fixture
def kit(tmp_path):
    made = Kit(tmp_path / "Jetfall", "abc", bytes(32), "jetfall://invite")
    made.save()
    return made


@pytest.fixture
def play(kit, monkeypatch):
    """Each start of the game does the next action. Returns the builds, arguments and warnings."""

    def launch(*actions, arguments=(), status=0):
        starts, left = [], list(actions)

        def run(arguments, environment):
            with patch.dict(os.environ, environment, clear=True):
                build = running_kit().running_build
                starts.append((build.name, list(arguments), bool(environment[WARNING_VARIABLE])))
                return left.pop(0)() or 0

        monkeypatch.setattr(launcher, "_run", run)
        assert launcher.launch(kit, arguments) == status and not left
        return starts

    return launch


def update_to(name):
    def act():
        folder = running_kit().updates / name
        Path(folder, "jetfall").mkdir(parents=True)
        request_restart(folder, ["join", "again"])

    return act


def get_into_the_match():
    running_kit().keep_running_build()


def crash():
    return 1


def test_it_joins_the_invite_unless_it_is_given_a_command(play):
    assert play(get_into_the_match) == [("game", ["join", "jetfall://invite"], False)]
    assert play(crash, arguments=["serve"], status=1) == [("game", ["serve"], False)]


def test_an_update_rejoins_and_is_kept(play):
    assert play(update_to("1"), get_into_the_match)[1] == ("1", ["join", "again"], False)
    assert play(get_into_the_match)[0][0] == "1"


def test_an_update_that_crashes_gives_way_to_the_build_that_worked(play):
    play(update_to("1"), get_into_the_match)
    assert play(update_to("2"), crash, get_into_the_match)[2] == ("1", [], True)
    assert play(get_into_the_match)[0][0] == "1"


def test_an_update_that_never_reached_a_match_is_not_used_again(play):
    play(update_to("1"), lambda: None)
    assert play(get_into_the_match)[0][0] == "game"


def test_old_updates_are_removed(play, kit):
    for name in "12345":
        play(update_to(name), get_into_the_match)
    assert sorted(each.name for each in kit.updates.iterdir()) == ["3", "4", "5", "working"]
