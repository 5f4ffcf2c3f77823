"""A virtual X display, and a real game window on it that is driven by real key and mouse events."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.served import JETFALL, START_TIMEOUT_S

SIZE = (1280, 720)


@pytest.fixture
def display(monkeypatch):
    """Programs that a test starts open their windows on it."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "setxkbmap", "xclip"))):
        pytest.skip("the window tests need Xvfb, xdotool, setxkbmap and xclip")
    screen = "{}x{}x24".format(*SIZE)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield os.environ["DISPLAY"]
        server.terminate()


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout


def set_layout(layout, variant=""):
    subprocess.run(["setxkbmap", "-layout", layout, "-variant", variant], check=True)


@contextmanager
def copy(text):
    """The clipboard holds the text meanwhile."""
    command, quiet = ["xclip", "-selection", "clipboard"], {"stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "-quiet"], stdin=subprocess.PIPE, **quiet) as owner:
        try:
            owner.stdin.write(text.encode())
            owner.stdin.close()
            while subprocess.run([*command, "-o"], capture_output=True).stdout != text.encode():
                assert owner.poll() is None
            yield
        finally:
            owner.kill()


def in_process(function, reads_pixels=False, **environment):
    """Runs a test module's function in a process of its own, which may open a window.

    Unless it reads pixels, Mesa takes each drawing call but fills none, for an eighth of the CPU.
    """
    environment["LP_NO_RAST"] = str(int(not reads_pixels))
    program = f"from {function.__module__} import {function.__name__} as run; run()"
    place = {"cwd": Path(__file__).parents[2], "env": os.environ | environment}
    subprocess.run([sys.executable, "-c", program], check=True, timeout=240, **place)


def texts_drawn_on(canvas):
    """Gets every text and title from now on, with its latest y."""
    texts = {}
    for name in ("title", "text"):

        def noted(text, x, y, *rest, draw=getattr(canvas, name), **named):  # noqa: B008
            texts[text] = y
            return draw(text, x, y, *rest, **named)

        setattr(canvas, name, noted)
    return texts


class Game:
    def __init__(self, process):
        self.process = process

    def until(self, is_true, meanwhile=lambda: None, timeout_s=60):
        give_up_at = time.monotonic() + timeout_s
        while not (result := is_true()):
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < give_up_at, "it never happened"
            meanwhile()
            time.sleep(0.05)
        return result

    def press(self, *keys):
        xdotool("key", *keys)

    def type(self, text):
        xdotool("type", "--", text)

    def click(self, x, y):
        xdotool("mousemove", x, y, "click", 1)

    def end(self):
        """Waits for it to quit. Returns its exit status and what it said."""
        said = self.process.communicate(timeout=60)[1]
        return self.process.returncode, said


@contextmanager
def game(*arguments):
    with subprocess.Popen([*JETFALL, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            opened, search = Game(process), ("search", "--onlyvisible", "--name", "^Jetfall$")
            window = opened.until(lambda: xdotool(*search), timeout_s=START_TIMEOUT_S).split()[0]
            xdotool("windowfocus", "--sync", window)  # there is no window manager to do it
            yield opened
        finally:
            process.kill()
