"""The parts of making a kit that need no download. tests/e2e/kits has the rest."""

import re
from importlib.metadata import version

import pytest

from jetfall.kit.make import write_game
from jetfall.kit.wheels import UNUSED_SCIPY
from jetfall.server.updates import find_update
from jetfall.shared.builds.installed import BUILD_VARIABLE, KIT_VARIABLE, Kit
from jetfall.shared.builds.libraries import player_libraries
from jetfall.shared.builds.signed import SignedBuild, verify_archive, verify_manifest
from jetfall.shared.builds.signing_key import signing_key_path
from jetfall.shared.builds.version import build_version, read_files, version_of
from tests.support.commands import run_here
from tests.unit.shared.net.helpers import Harness


def offers(warnings):
    harness = Harness()
    if update := find_update(warnings.append):
        update.offer_on(harness.listener)
    player = harness.dial(version="update/1")
    harness.run(1)
    return "refused" in player.dialer.disconnect.reason


def test_a_kit_holds_this_build_signed_and_its_maker_and_the_kit_both_offer_it(
    tmp_path, monkeypatch
):
    folder, warnings = tmp_path / "kit", []
    assert not offers(warnings) and not signing_key_path().exists()
    manifest = write_game(folder, "an invite")
    kit, build = Kit.read(folder), SignedBuild.read(folder / "game")
    assert verify_manifest(kit.maker_key, build.packed_manifest, build.signature) == manifest
    verify_archive(manifest, build.archive)
    assert version_of(read_files(folder / "game/jetfall")) == manifest.version == build_version()
    assert offers(warnings)

    signing_key_path().write_text("not a key")
    assert not offers(warnings) and "is damaged" in warnings.pop()
    monkeypatch.setenv(KIT_VARIABLE, str(folder))
    monkeypatch.setenv(BUILD_VARIABLE, str(folder / "game"))
    monkeypatch.syspath_prepend(folder / "game")
    assert offers(warnings) and warnings == []
    assert version("jetfall") == manifest.version


def test_playing_and_hosting_import_no_part_of_scipy_that_a_kit_leaves_out():
    unused = re.compile(rf"scipy(\.| import .*)({UNUSED_SCIPY})\b".encode())
    in_play = ("bots/", "client/", "server/", "shared/")
    sources = {name: data for name, data in read_files().items() if name.startswith(in_play)}
    users = [name for name, data in sources.items() if unused.search(data)]
    assert [name for name in users if not name.startswith("server/reports/")] == []
    assert not re.search("matplotlib|rasterio", " ".join(player_libraries()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--for=amiga", "--out=a.zip"], "amiga"),
        (["--for=linux", f"--out={__file__}"], "is not a kit"),
        (["--for=linux", "--out=a.zip", "--invite=jetfall://host:1/cut"], "invite"),
    ],
)
def test_bad_options_are_refused_before_any_download(options, cause):
    status, _, said = run_here("kit", *options)
    assert status == 2 and cause in said
