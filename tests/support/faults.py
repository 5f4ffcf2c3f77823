"""Faults injected at known times, to score the classifier against. It is never told of them."""

import math
from collections import Counter
from random import Random

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.server.core.playtest import Playtest
from jetfall.server.recorder import Recorder
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.diagnosis.bookmarks import diagnose_bookmark
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import NOBODY, Button, EventKind
from jetfall.shared.sim.weapons.damage import apply_knockback
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import Bookmark, ChooseLoadout
from tests.support.scenarios import UNPROTECTED, ServerLog, aim_at, enter, network, place

OUTAGES = ("slow_frame", "loss", "stall")
CAUSES = (*OUTAGES, "knockback", "refused_hit", "none")


def random_link(rng):
    return Link.of(
        rng.uniform(10, 250),
        rng.uniform(0, 25),
        rng.choice([0, rng.uniform(0, 4)]),
        bunching=rng.random() < 0.5,
        burst_packets=rng.choice([1, 1, 2]),
        duplicate_percent=rng.choice([0, 2]),
        rate_kbit=rng.choice([0, 0, 500, 5000]),
    )


def disturb(net, peer, link, cause, seconds, rng, ways=("up", "down", "both")):
    """Returns the seconds until it is over."""
    way = rng.choice(ways)
    up, down = way != "down", way != "up"
    if cause == "slow_frame":
        peer.freeze(seconds)
    elif cause == "stall":
        peer.stall(seconds, up, down)
    else:
        percent = rng.choice([100, 100, rng.uniform(40, 95)])
        seconds = seconds if percent == 100 else seconds + 1
        lossy = link.changed(loss_percent=percent, burst_packets=1)
        peer.set_link(Link(lossy.up if up else link.up, lossy.down if down else link.down))
        net.scheduler.after(seconds, peer.set_link, link)
    return seconds


class _Duel:
    """The player strafes, and now and then hits a strafing enemy with the Lance."""

    def __init__(self, net, link):
        self.net, self.fires = net, False
        self.peer, self.enemy = (
            enter(net, "Ada", link, self.play),
            enter(net, "Bo", player=self.run),
        )
        self.peer.core.send(ChooseLoadout(0, 1 << Weapon.LANCE))

    def play(self, peer, scene):
        peer.controls.right = 1 if math.sin(peer.local_time * 2.3) > 0 else -1
        peer.controls.weapon, peer.controls.buttons = Weapon.LANCE, Button.FIRE * self.fires
        if self.fires:
            aim_at(peer, scene, scene.figures[self.enemy.seat].position + Vec3(0, 0, 1))
        self.fires = False

    def run(self, peer, scene):
        peer.controls.forward = 1 if peer.local_time % 8 < 4 else -1

    def fire(self):
        self.enemy.on_server.pawn.health = 1.0
        self.fires = True


def score_bookmarks(seed, count, folder):
    """Counts of (injected, found), through the wire and a recording. One link for each seed."""
    rng, tuning = Random(seed), {**UNPROTECTED, "lance.damage": 0.05}
    net, link = network(seed=seed, tuning=tuning), random_link(rng)
    Playtest(net.server, {}, False)
    recorder, injected = Recorder(net.server, folder, True, print), []
    duel = _Duel(net, link)
    peer, log = duel.peer, ServerLog(net)
    while len(injected) < count:
        cause = CAUSES[(seed + len(injected)) % len(CAUSES)]
        place(net, peer, 500, 400)
        place(net, duel.enemy, 500, 470)
        # An older fault of any kind is still in the view, but the player has let it pass.
        net.run(disturb(net, peer, link, rng.choice(OUTAGES), rng.uniform(0.3, 1), rng))
        net.run(rng.uniform(3, 3.5))
        duel.fire()
        net.run(rng.uniform(2, 2.5))
        log.events.clear()
        if cause in OUTAGES:
            least_s = 0.12 if cause == "slow_frame" else 0.3
            net.run(disturb(net, peer, link, cause, rng.uniform(least_s, 1.5), rng))
        elif cause == "knockback":
            turn, speed = rng.uniform(0, math.tau), rng.uniform(8, 30)
            push = Vec3(math.cos(turn), math.sin(turn), 0.4) * speed
            apply_knockback(net.world, peer.seat, push * net.world.tuning.frames[0].mass, False)
        elif cause == "refused_hit":
            net.world.lag_compensation = False
            duel.fire()
        net.run(rng.uniform(0.4, 1.8))  # the player's reaction
        net.world.lag_compensation = True
        misses = [beam for beam in log.of(EventKind.BEAM) if beam.target == NOBODY]
        if cause != "refused_hit" or misses:
            # The allowances are for people, who do not press the key every 10 s for minutes.
            peer.session.limiters.clear()
            peer.core.view_sender._allowance.take(peer.local_time, -1)
            peer.core.send(Bookmark(int(peer.scene.tick), "", {}))
            injected.append(cause)
        net.run(1)
    net.run(10)
    recorder.close()
    with Recording(recorder_file := next(folder.glob("*.jfr"))) as recording:
        found = [diagnose_bookmark(recording, mark) for mark in recording.bookmarks()]
    recorder_file.unlink()
    return Counter(
        (cause, each and str(each.cause)) for cause, each in zip(injected, found, strict=True)
    )


def score_rubberbands(seed, rounds, clients=4):
    """Counts of (injected, found) in a fight, for one rubber-band of each fault that made any."""
    rng, net = Random(seed), network("highland", seed=seed)
    collector, faults = MetricsCollector(net.scheduler), []
    links = {}
    for number in range(clients):
        link = random_link(rng)
        links[peer := enter(net, f"Client {number}", link, Fighter(seed * 100 + number))] = link
        collector.follow(peer)
    net.run(3)
    for _ in range(rounds):
        for peer, link in links.items():
            cause = rng.choice(OUTAGES)
            disturb(net, peer, link, cause, rng.uniform(0.8, 1.6), rng, ("up", "both"))
            faults.append((peer.name, net.world.tick, cause))
        net.run(rng.uniform(4.2, 5))
        faults[-clients:] = [(*fault, net.world.tick) for fault in faults[-clients:]]
    net.run(3)
    score = Counter()
    for name, first, cause, end in faults:
        made = [
            each["cause"]
            for each in collector.explainer.incidents
            if each["client"] == name and first <= each["tick"] < end
        ]
        if made:
            score[cause, rng.choice(made)] += 1
    return score
