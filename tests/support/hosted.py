"""A server with the host's tools, on the virtual network."""

import math
from functools import cache

from jetfall.client.core.replica import SnapshotResult
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.admin.bans import Bans
from jetfall.server.admin.commands import AdminCommands
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import load_stage
from jetfall.shared.config import load_config
from jetfall.shared.sim.enums import Button
from jetfall.shared.util.folders import home_folder
from tests.support.served import EXAMPLE_CONFIG

stage = cache(load_stage)


class Hosted(VirtualNetwork):
    def __init__(self, seed=1, rotate=False, **settings):
        config = load_config(EXAMPLE_CONFIG)
        usual = {"tuning": config.tuning, "fixed_duration": True}
        super().__init__(Settings((stage("highland"),), **usual | settings), seed)
        self.game = self.server.game
        self.playtest = Playtest(self.server, config.variants, rotate)
        bans = Bans(home_folder() / "bans.json")
        self.admin = AdminCommands(self.server, self.playtest, bans, ["highland"])

    def enter(self, *arguments, **options):
        peer = self.join(*arguments, **options)
        self.run_until(lambda: peer.is_playing)
        return peer


def strafe_jets(peer, scene):
    """Flies across its own line of flight, which is what the example's variants change."""
    seconds = peer.local_time
    peer.controls.forward, peer.controls.right = 1, 1 if math.sin(seconds * 2) > 0 else -1
    peer.controls.yaw = int(seconds * 2000) % 65536
    peer.controls.buttons = Button.JUMP | (Button.JET if seconds % 3 < 1.6 else 0)


def watch_corrections(peer):
    """A list that gets the size of each correction that is not put down to a push."""
    sizes_m = []

    def on_snapshot(result):
        if result == SnapshotResult.RECONCILED:
            sizes_m.append(peer.core.match_client.replica.correction_m)

    peer.core.on_snapshot = on_snapshot
    return sizes_m
