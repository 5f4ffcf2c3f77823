"""Records what the real audio driver plays, through a private PulseAudio with a null sink."""

import shutil
import subprocess
import time

import numpy as np
import pytest

from tests.support.display import in_process

pytestmark = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="it needs pulseaudio")
RATE, PASS_S = 22050, 5.0


def play_a_passing_jet():
    """From 50 m on the left to 50 m on the right, for over two turns of the loop."""
    from jetfall.client.view.sound.mixer import Mixer
    from jetfall.client.view.sound.movement import loop_gains
    from jetfall.shared.compiled.vector import Vec3
    from jetfall.shared.sim.enums import Mode
    from jetfall.shared.wire.records import MoveFlags
    from tests.unit.client.view.helpers import facing_east, view_of

    scene = view_of(Mode.CTF).scene
    scene.seat_limit, other = 2, scene.figures[1]
    other.shown, other.move_flags = True, MoveFlags.JETTING
    mixer, started = Mixer(), time.monotonic()
    while (share := (time.monotonic() - started) / PASS_S) < 1:
        other.position = Vec3(10.0, 50 - 100 * share, 0.0)
        mixer.set_loops(loop_gains(scene, facing_east(), False))
        time.sleep(1 / 60)
    mixer.close()


@pytest.fixture
def recording(tmp_path, monkeypatch):
    socket, path = tmp_path / "socket", tmp_path / "output.raw"
    monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")
    for name in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "XDG_CONFIG_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    modules = (
        f"module-null-sink rate={RATE} norewinds=1",
        f"module-native-protocol-unix socket={socket} auth-anonymous=1",
    )
    serve = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={each}" for each in modules)]
    record = ["parec", "--device=null.monitor", f"--rate={RATE}", "--latency-msec=50", path]
    with subprocess.Popen(serve) as server:
        try:
            while not socket.exists():
                assert server.poll() is None
                time.sleep(0.05)
            with subprocess.Popen(record) as recorder:
                try:
                    in_process(play_a_passing_jet)
                finally:
                    recorder.terminate()
        finally:
            server.terminate()
    return np.fromfile(path, "<i2").reshape(-1, 2).astype(float)


def test_a_jet_passes_from_left_to_right_with_no_gap(recording):
    audible = np.flatnonzero(np.abs(recording).max(axis=1) > 20)
    sound = recording[audible[0] : audible[-1]]
    assert len(sound) > (PASS_S - 0.5) * RATE
    first, last = (part.std(axis=0) for part in (sound[:RATE], sound[-RATE:]))
    longest_gap_ms = np.diff(audible[RATE // 10 : -RATE // 10]).max() / RATE * 1000
    print(f"left/right {first[0] / first[1]:.1f}, then {last[0] / last[1]:.2f}; {longest_gap_ms=}")
    assert first[0] > 3 * first[1] and last[1] > 3 * last[0]
    assert longest_gap_ms < 5
