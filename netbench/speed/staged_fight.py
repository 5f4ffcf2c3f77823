"""A server whose players are kept in one fight, for timing a window. Its caller drives it."""

import math
import time
from collections.abc import Iterable

from jetfall.netbench.speed.bot_server import core_with_bots
from jetfall.server.core.stage import load_stage
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.net.address import Datagram
from jetfall.shared.net.invite import Invite, pin_of
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.match import Teleport
from jetfall.shared.util.sockets import bind, read_waiting, send_or_drop

_LOOPBACK = "127.0.0.1"
_FROM_STAND_M = 80.0  # toward the other base, so that a fort is in the picture
_RING_M, _STRAY_M = 25.0, 55.0


class StagedFight:
    def __init__(self, players: int, map_name: str) -> None:
        stage = load_stage(map_name)
        self.core = core_with_bots(stage, players, time.perf_counter())
        self._bound = bind(_LOOPBACK, 0)
        pin = pin_of(self.core.listener.public_key)
        self.invite = Invite((_LOOPBACK,), self._bound.getsockname()[1], pin)
        near, far = (Vec3(*base.stand) for base in stage.game_map.bases)
        self.middle = near + (far - near) * (_FROM_STAND_M / math.dist(near, far))
        self._heights = stage.game_map.heights
        self._is_ending = False

    def serve(self, now: float) -> None:
        """Does all that has come due."""
        core = self.core
        for data, address in read_waiting(self._bound):
            self._send(core.receive(data, address, now))
        while core.next_tick_at <= now:
            (self._carry_flag if self._is_ending else self._gather)()
            self._send(core.tick(now))

    def end_with_capture(self) -> None:
        """The person's team wins within a few ticks."""
        self._is_ending = True

    def close(self) -> None:
        self._bound.close()

    def _send(self, datagrams: Iterable[Datagram]) -> None:
        for datagram in datagrams:
            send_or_drop(self._bound, *datagram)

    def _carry_flag(self) -> None:
        match, (person,) = self.core.game.match, self.core.game.roster.people
        world, standing = match.world, match.world.match_state
        if standing.phase == Phase.PLAYING and not any(standing.captures):
            team = world.players[person.seat].team
            world.score_limit_applies, standing.scores[team] = True, standing.score_limit - 1
            has_flag = standing.flags[1 - team].carrier == person.seat
            match.apply(
                Teleport(person.seat, standing.flags[team if has_flag else 1 - team].position)
            )

    def _gather(self) -> None:
        match = self.core.game.match
        people = {member.seat for member in self.core.game.roster.people}
        for seat in range(match.world.seat_limit):
            pawn = match.world.players[seat].pawn
            if pawn.alive and seat in people:  # who would else watch much of the run dead
                pawn.health = match.world.tuning.frames[pawn.body.frame].health
            if pawn.alive and math.dist(pawn.body.position[:2], self.middle[:2]) > _STRAY_M:
                angle = seat + match.world.tick
                x, y, _ = self.middle + Vec3(math.cos(angle), math.sin(angle), 0.0) * _RING_M
                match.apply(Teleport(seat, (x, y, float(ground_at(self._heights, x, y)) + 2.0)))
