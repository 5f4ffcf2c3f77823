"""Real kits, from `jetfall kit` to the match and through an update. `-s` prints the times."""

import math
import os
import re
import struct
import subprocess
import time
import zipfile
from contextlib import contextmanager
from typing import Any, NamedTuple

import pytest
from PIL import Image, ImageGrab

from jetfall.client.view.palette import ACCENT
from jetfall.kit.make import is_kit
from tests.support.display import display, xdotool  # noqa: F401
from tests.support.kits import FOLDER_NAME, HostCheckout, playing, unzip
from tests.support.served import jetfall, jetfall_json
from tests.support.wine import wine_prefix, wine_screenshot

pytestmark = pytest.mark.kits
MAX_BYTES = 150_000_000
UPDATE_BUTTON = (848, 441)


class Computer(NamedTuple):
    command: list
    environment: dict
    data: Any
    screenshot: Any


@contextmanager
def linux(kit, folder):
    folder.mkdir()
    environment = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "PYTHONHOME": "/another/python"}
    data = folder / ".local/share/jetfall"
    yield Computer(
        [kit / "Play.sh"],
        environment,
        data,
        lambda path: ImageGrab.grab().save(path, compress_level=0),
    )


@contextmanager
def windows(kit, folder):
    with wine_prefix(folder) as variables:
        (user,) = [each for each in folder.glob("prefix/drive_c/users/*") if each.name != "Public"]
        command = ["wine", "cmd", "/c", "Z:" + str(kit / "Play.bat").replace("/", "\\")]
        # Wine starts its services with its first program. A shell keeps that out of the times.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        shown = variables | {"DISPLAY": os.environ["DISPLAY"]}
        with subprocess.Popen(["wine", "cmd"], env=shown, **pipes) as shell:
            shell.stdout.readline()
            yield Computer(command, variables, user / "AppData/Local/jetfall", wine_screenshot)


@pytest.fixture
def host(tmp_path):
    checkout = HostCheckout(tmp_path)
    checkout.restart()
    yield checkout
    checkout.stop()


def check_contents(path, launcher):
    print(f"\n{path.name}: {path.stat().st_size / 1e6:.1f} MB")
    assert path.stat().st_size <= MAX_BYTES
    assert is_kit(path)
    with zipfile.ZipFile(path) as kit:
        (top,) = {name.partition("/")[0] for name in kit.namelist()}
        names = [name.partition("/")[2] for name in kit.namelist()]
        notices = kit.read(f"{top}/NOTICES.txt").decode()
        assert kit.getinfo(f"{top}/{launcher}").external_attr >> 16 & 0o111
    assert len({name.lower() for name in names}) == len(names)
    assert not re.search("/(matplotlib|rasterio|rattler)/|kit-key", " ".join(names))
    texts = [name for name in names if re.search("licen[cs]e|copying", name, re.IGNORECASE)]
    folders = re.findall(r"^    (.*)", notices, re.MULTILINE)
    assert len(folders) > 40 and ("bitcode.pickle" in names) == (launcher != "Play.command")
    assert [each for each in folders if not any(f"{each}/" in name for name in texts)] == []


def shows_the_world(computer, picture):
    """The loading screen has a few hundred colours."""
    computer.screenshot(picture)
    return len(Image.open(picture).convert("RGB").getcolors(1 << 24)) > 5000


def check_keys_and_picture(player, host, computer, picture):
    player.focus()
    before = player.until(lambda: host.people().get("Ada"))["at"]
    xdotool("keydown", "w")
    player.until(lambda: math.dist(host.people().get("Ada", {"at": before})["at"], before) > 3, 90)
    xdotool("keyup", "w")
    assert shows_the_world(computer, picture)


def check_it_simulates_alike(computer, folder):
    """With the bitcode that the kit came with."""
    place = ["--host=127.0.0.1", "--port=0", "--record", folder]
    jetfall_json("serve", "--bots=16", "--seed=1", "--duration=25", *place)
    (recording,) = folder.glob("*.jfr")
    command = [*computer.command, "replay", recording.name, "--verify", "--json"]
    streams = {"input": "", "capture_output": True, "text": True}
    done = subprocess.run(command, cwd=folder, env=computer.environment, **streams)
    assert '"verified": true' in done.stdout, done.stderr


def close_window(player):
    """Quit is the last row of the pause menu."""
    for key in ("Escape", "Up", "Return"):
        xdotool("key", key)
        time.sleep(1)
    assert player.process.wait(120) == 0


def wait_for_the_match(player, computer, what):
    player.until(player.has_joined)
    player.until(lambda: shows_the_world(computer, player.log.with_name("start.png")))
    player.report(what)


def agree_to_update(player, computer):
    window, before = player.focus(), set(player.data.glob("updates/*/*"))
    player.until(lambda: shows_update_button(computer, player.log.with_name("question.png")))
    time.sleep(1)
    assert set(player.data.glob("updates/*/*")) == before, "fetched before the player agreed"
    player.restart_clocks()
    xdotool("mousemove", "--window", window, *UPDATE_BUTTON, "click", 1)


@pytest.mark.usefixtures("display")
@pytest.mark.parametrize(("system", "launcher"), [(linux, "Play.sh"), (windows, "Play.bat")])
def test_a_kit_plays_and_takes_updates(system, launcher, host, tmp_path):
    name, log = system.__name__, tmp_path / "game.log"
    check_contents(host.make_kit(name, tmp_path / f"{name}.zip"), launcher)
    kit = unzip(tmp_path / f"{name}.zip", tmp_path / FOLDER_NAME)
    with system(kit, tmp_path / "friend") as computer:
        with playing(*computer[:3], log) as player:
            wait_for_the_match(player, computer, f"{name}, first start")
            player.focus()
            xdotool("type", "Ada")
            xdotool("key", "Return")
            check_keys_and_picture(player, host, computer, tmp_path / "first.png")
            close_window(player)

        check_it_simulates_alike(computer, tmp_path / "recordings")
        player.forget_servers()
        with playing(*computer[:3], log) as player:
            wait_for_the_match(player, computer, f"{name}, later start")
            # Nearly every kernel depends on this file, so nearly all is compiled again.
            host.edit("shared/sim/tuning.py", "tunable(26.9,", "tunable(20.0,")
            host.restart()
            agree_to_update(player, computer)
            player.until(lambda: "Ada" in host.people())
            wait_for_the_match(player, computer, f"{name}, from the click on Update")
            (working,) = player.until(lambda: list(player.data.glob("updates/*/working")))
            check_keys_and_picture(player, host, computer, tmp_path / "updated.png")
            close_window(player)

        player.forget_servers()
        with playing(*computer[:3], log) as player:
            player.until(player.has_joined)  # so the update was kept
            kept = working.read_text()
            host.edit("client/view/app.py", "\nclass App:", "\nraise OSError('a bug')\nclass App:")
            host.restart()
            agree_to_update(player, computer)
            player.until(lambda: b"OSError: a bug" in log.read_bytes())
            player.focus()
            player.until(lambda: shows_the_world(computer, tmp_path / "undone.png"))
            assert working.read_text() == kept


def shows_update_button(computer, picture):
    """The focused button, to its left, has the accent colour only while the question is asked."""
    time.sleep(0.4)
    computer.screenshot(picture)
    image, (x, y) = Image.open(picture).convert("RGB"), UPDATE_BUTTON
    accent = [255 * part for part in ACCENT[:3]]
    left, right = (image.getpixel((each, y - 15)) for each in (x - 212, x))
    beside = image.getpixel((x, y - 30))
    is_either_lit = min(math.dist(left, accent), math.dist(right, accent)) < 20
    return is_either_lit and math.dist(right, beside) > 8


def test_a_linux_kit_hosts_bots_and_names_what_it_leaves_out(host, tmp_path):
    kit = unzip(host.make_kit("linux", tmp_path / "kit.zip"), tmp_path / FOLDER_NAME)
    with linux(kit, tmp_path / "friend") as computer:

        def play(*arguments):
            place = {"env": computer.environment, "cwd": tmp_path, "text": True}
            return subprocess.run([*computer.command, *arguments], capture_output=True, **place)

        assert play("--version").stdout == jetfall("--version").stdout
        served = play("serve", "--host=127.0.0.1", "--port=0", "--bots=4", "--duration=1", "--json")
        assert '"ticks": 31' in served.stdout, served.stderr
        assert "which a kit leaves out" in play("kit", "--for=linux", "--out=x.zip").stderr


def linked_libraries(binary):
    """What a Mach-O file for Apple silicon loads, or None if it is no such file."""
    if binary[:4] == b"\xca\xfe\xba\xbe":
        slices = [struct.unpack_from(">5I", binary, 8 + 20 * n) for n in range(binary[7])]
        (start,) = [offset for cpu, _, offset, _, _ in slices if cpu == 0x0100000C]
        binary = binary[start:]
    if binary[:8] != b"\xcf\xfa\xed\xfe\x0c\0\0\x01":
        return None
    place, loaded, is_signed = 32, [], False
    for _ in range(struct.unpack_from("<I", binary, 16)[0]):
        kind, size, name_at = struct.unpack_from("<3I", binary, place)
        if kind == 0x0C:
            loaded.append(binary[place + name_at : place + size].split(b"\0")[0].decode())
        place, is_signed = place + size, is_signed or kind == 0x1D
    assert is_signed
    return loaded


def test_a_macos_kit_holds_signed_arm_code_and_all_that_it_links_to(host, tmp_path):
    """It cannot be run here, so this is all that is known of it."""
    check_contents(host.make_kit("macos", tmp_path / "macos.zip"), "Play.command")
    with zipfile.ZipFile(tmp_path / "macos.zip") as kit:
        present = {name.rpartition("/")[2] for name in kit.namelist()}
        programs = [name for name in kit.namelist() if re.search(r"\.(so|dylib)$|/bin/", name)]
        needs = {name: linked_libraries(kit.read(name)) for name in programs}
    assert len(needs) > 100
    assert [name for name, loaded in needs.items() if loaded is None] == []
    missing = {
        (name, library)
        for name, loaded in needs.items()
        for library in loaded
        if not library.startswith(("/usr/lib/", "/System/"))
        and library.rpartition("/")[2] not in present
    }
    assert missing == set()
