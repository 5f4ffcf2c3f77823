"""Recorded matches on the virtual network, and ways to alter a recording."""

from pathlib import Path

import zstandard

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.server.recorder import Recorder
from jetfall.shared.recording.blocks import SIGNATURE, pack_block
from jetfall.shared.recording.reader import Recording
from jetfall.shared.wire.messages import Bookmark, Rating, Say
from tests.support.hosted import Hosted

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1.jfr"
BY_CLIENT = VERSION_1.with_name("version-1-by-client.jfr")
MARKUP_NAME = "<img src=x onerror=f()>"
FORMULA_NAME = "=cmd|'/c calc'!A0"
MARKUP_NOTE = '</title></svg><script>document.title="owned"</script> sticky'
FORMULA_CHAT = "@SUM(1+1) <b>bold</b>"


class Recorded(Hosted):
    def __init__(self, folder, always=True, **settings):
        super().__init__(**settings)
        self.folder, self.warnings = folder, []
        self.recorder = Recorder(self.server, folder, always, self.warnings.append)

    def run_ticks(self, ticks):
        end = self.world.tick + ticks
        while self.world.tick < end:
            self.run(0.016)

    def finish(self):
        """Returns the files, in the order of their matches."""
        self.recorder.close()
        return sorted(self.folder.glob("*.jfr"))


def record_playtest(folder, match_s=8, bots=6):
    """Two people with awkward names play A, then B, and rate; a second match begins."""
    times = {"match.time_limit": match_s, "match.warm_up": 1, "match.intermission": 2}
    net = Recorded(folder, bots=bots, tuning=times, fixed_duration=False, rotate=True)
    near = net.enter(MARKUP_NAME, Link.of(40, 0, 0), Fighter(1))
    far = net.enter(FORMULA_NAME, Link.of(160, 20, 2), Fighter(2))
    net.run(match_s * 0.6)
    net.playtest.switch("B")
    near.core.send(Bookmark(net.world.tick, "", {}))  # as the window does, before the note is typed
    near.core.send(Bookmark(net.world.tick, MARKUP_NOTE, {"round_trip_ms": 41.0}))
    far.core.send(Say(f"\x1b[31m{FORMULA_CHAT}", False))
    net.run_until(lambda: net.world.match_state.phase == 2, timeout_s=match_s)
    net.run(0.5)
    near.core.send(Rating(4))
    far.core.send(Rating(2))
    net.run(4)
    return net.finish()


def rewrite(source, target, change):
    """A copy with good checksums, in which `change` has replaced or dropped blocks."""
    compressor = zstandard.ZstdCompressor(level=1)
    with Recording(source) as recording:
        blocks = [change(recording.block(location)) for location in recording.locations]
    target.write_bytes(SIGNATURE + b"".join(pack_block(b, compressor) for b in blocks if b))
    return target
