"""The client's side of one match: its replica, its clocks, and the traffic of each tick."""

from dataclasses import dataclass

from jetfall.client.core.clock_sync import InputClock, InterpolationClock
from jetfall.client.core.prediction import predict_tick
from jetfall.client.core.reconciliation import receive_snapshot
from jetfall.client.core.replica import (
    INPUT_RING,
    TUNING_EPOCHS,
    Replica,
    SnapshotResult,
    TuningEpoch,
)
from jetfall.client.core.scene import Scene
from jetfall.client.core.scene_builder import build_scene
from jetfall.client.core.view_recorder import ViewRecorder
from jetfall.shared.limits import INPUT_QUEUE_TICKS, MAX_EXTRAPOLATION_TICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import QUARTER_TURN, TURN
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.wire.bit_stream import payload_of
from jetfall.shared.wire.inputs import MAX_HELD_MS
from jetfall.shared.wire.messages import MatchStart, TuningChange
from jetfall.shared.wire.records import LOSS_STEPS, NO_TICK, SNAPSHOT_RING

_MAX_CATCH_UP_TICKS = 8  # any further behind, and the missed inputs are skipped
_MAX_WAIT_TICKS = 8  # any further ahead, and the prediction is taken back
_MAX_FIRST_GUESS_S = 2.0
_MAX_BURST_PACKETS = 3  # each repeats the inputs before it
_RTT_WEIGHT = 1 / 16
_ALL_BUTTONS = sum(Button)


@dataclass(frozen=True)
class NetcodeFeatures:
    """Parts of the netcode that experiments switch off."""

    predict_weapons: bool = True
    repeat_inputs: bool = True
    extrapolate: bool = True  # or else others stand still while a snapshot is awaited
    adaptive_delay: bool = True  # or else others are always drawn 4 ticks late
    threats_in_own_time: bool = True  # or else others' projectiles are drawn as late as they are


class MatchClient:
    def __init__(
        self, start: MatchStart, arena: Arena, features: NetcodeFeatures, now: float
    ) -> None:
        self.arena = arena
        self.replica = replica = Replica()
        replica.seat, replica.first_tick = start.seat, start.first_tick
        replica.predicts_weapons = features.predict_weapons
        replica.repeats_inputs = features.repeat_inputs
        replica.draws_threats_in_own_time = features.threats_in_own_time
        replica.extrapolation_ticks = MAX_EXTRAPOLATION_TICKS * features.extrapolate
        replica.newest_tick = NO_TICK
        replica.world.seat_limit = start.seat + 1
        replica.world.tuning = make_tuning(start.tuning)
        self.schedule_tuning(TuningChange(0, start.tuning))
        self.scene: Scene = replica.scene
        self.view_recorder = ViewRecorder(replica, now)
        self.input_clock: InputClock | None = None  # from the first snapshot on
        self.interpolation_clock = InterpolationClock(
            start.first_tick, now, features.adaptive_delay
        )
        self._features = features
        self.round_trip_s = 0.0
        self.uplink_loss = 0.0
        self._world = replica.world
        self._header = replica.header
        self._local_states = replica.local_states
        self._asked_at: float | None = now  # for snapshots; None if a pause held up the answer
        self.answered_at = now  # when the server last reported on an input
        self._last_snapshot_at = self._scene_built_at = now
        self._sent: list[tuple[int, float, float]] = [(NO_TICK, 0.0, 0.0)] * INPUT_RING
        self._round_trips: list[tuple[int, float]] = []  # since the last frame, by snapshot
        self._frame_at = now
        self._input = Input()
        self._resends_until = 0  # after a jump back, the server may already hold these inputs
        self._was_in_control = False

    @property
    def is_in_control(self) -> bool:
        """Until the clock is locked, inputs stay neutral, like those that the server repeats."""
        return self.input_clock is not None and self.input_clock.is_locked

    @property
    def sends_keys(self) -> bool:
        """While the clock is found again, as after a pause, held keys must still count."""
        return self.is_in_control or self._was_in_control

    @property
    def next_tick_at(self) -> float | None:
        return self.input_clock.time_of(self._world.tick) if self.input_clock else None

    def set_team(self, team: int) -> None:
        self._world.players[self.replica.seat].team = team

    def schedule_tuning(self, change: TuningChange) -> None:
        """As on the server, a change replaces an earlier one for the same tick."""
        replica, count = self.replica, self.replica.epoch_count
        if count and replica.tuning_epochs[(count - 1) % TUNING_EPOCHS].from_tick == change.tick:
            count -= 1
        newest = TuningEpoch(from_tick=change.tick, tuning=make_tuning(change.tuning))
        replica.tuning_epochs[count % TUNING_EPOCHS] = newest
        replica.epoch_count, replica.epoch_in_use = count + 1, -1

    def restart_clocks(self) -> None:
        """After a pause, the server's ticks come at other times."""
        self._was_in_control = self.sends_keys
        self.input_clock = self._asked_at = None

    def receive(self, payload: bytes, now: float) -> int:
        """Returns a `SnapshotResult`."""
        result = receive_snapshot(self.replica, self.arena, payload)
        if result < SnapshotResult.OUT_OF_ORDER:
            return result
        header = self._header
        tick = header.tick
        if self.input_clock is None or self.input_clock.is_lost(tick, now):
            self._start_clocks(tick, now)
        elif header.has_timing:
            self._take_report(self.input_clock, now)
        self.interpolation_clock.record_arrival(tick, now)
        if result != SnapshotResult.OUT_OF_ORDER:
            self._last_snapshot_at = now
            self.uplink_loss = self._local_states[tick % SNAPSHOT_RING].uplink_loss / LOSS_STEPS
        return result

    def run_due_ticks(self, controls: Input, now: float) -> list[bytes]:
        """Returns the payloads for the server."""
        clock, replica = self.input_clock, self.replica
        if clock is None:
            return []
        self._average_round_trips(clock, now)
        # A microsecond's grace lets a driver wake exactly at `next_tick_at`.
        due, first = int(clock.tick_at(now + 1e-6)), self._world.tick
        if due - first >= _MAX_CATCH_UP_TICKS:
            first = due
        elif first - due > _MAX_WAIT_TICKS:
            self._resends_until = min(first, due + INPUT_QUEUE_TICKS)
            first = max(due, replica.acked_input_tick + 1)
        last = min(due, replica.newest_tick + INPUT_RING - 1)
        payloads = [self._run(tick, clock, controls, now) for tick in range(first, last + 1)]
        clock.steer(now)
        return payloads[-_MAX_BURST_PACKETS:]

    def build_scene(self, now: float) -> Scene:
        """Without a clock, as in a pause, the scene stands still."""
        if self.input_clock is None:
            draw_tick, own_tick, self._scene_built_at = self.scene.tick, self.scene.own_tick, now
        else:
            draw_tick = self.interpolation_clock.tick_at(now)
            own_tick = self.input_clock.tick_at(now)
        build_scene(
            self.replica, self.arena, draw_tick, own_tick, max(0.0, now - self._scene_built_at)
        )
        self._scene_built_at = now
        self.view_recorder.add_picture(self.scene, now)
        return self.scene

    def _run(self, tick: int, clock: InputClock, controls: Input, now: float) -> bytes:
        input = self._input
        input.yaw = controls.yaw % TURN
        input.pitch = max(-QUARTER_TURN, min(QUARTER_TURN, controls.pitch))
        input.weapon = controls.weapon % WEAPONS
        if self.replica.seat != NOBODY and self.sends_keys:
            input.forward = max(-1, min(1, controls.forward))
            input.right = max(-1, min(1, controls.right))
            input.buttons = controls.buttons & _ALL_BUTTONS
        if tick < self._resends_until:
            input = self.replica.inputs[tick % INPUT_RING]
        held_ms = min(MAX_HELD_MS, int((now - self._last_snapshot_at) * 1000))
        predict_tick(
            self.replica, self.arena, input, tick, self.interpolation_clock.tick_at(now), held_ms
        )
        self._sent[tick % INPUT_RING] = (tick, clock.zero_of_sending(tick), now)
        return payload_of(self.replica.out)

    def _start_clocks(self, tick: int, now: float) -> None:
        """The first guess, which takes the snapshot to be fresh."""
        if self._asked_at is not None:
            self.round_trip_s = now - self._asked_at
        self.round_trip_s = min(self.round_trip_s, _MAX_FIRST_GUESS_S)
        self._was_in_control = self.sends_keys
        self._asked_at, self.answered_at = None, now
        self.input_clock = InputClock(now - self.round_trip_s - (tick + 2) * TICK_S, now)
        self.interpolation_clock = InterpolationClock(tick, now, self._features.adaptive_delay)
        self._sent = [(NO_TICK, 0.0, 0.0)] * INPUT_RING

    def _take_report(self, clock: InputClock, now: float) -> None:
        header = self._header
        tick, zero_at, sent_at = self._sent[header.timed_tick % INPUT_RING]
        self.answered_at = now
        if tick == header.timed_tick:
            age_s = header.timed_age_ms / 1000
            spare_s = (tick - header.tick) * TICK_S + age_s
            clock.report(zero_at + spare_s, self.uplink_loss, now)
            self._round_trips.append((header.tick, now - sent_at - age_s))

    def _average_round_trips(self, clock: InputClock, now: float) -> None:
        """The time that a snapshot waited in the socket for a slow frame is not the link's."""
        weight = _RTT_WEIGHT if clock.is_locked else 1.0
        for tick, seconds in self._round_trips:
            waited_s = min((self.replica.newest_tick - tick) * TICK_S, now - self._frame_at)
            self.round_trip_s += (max(0.0, seconds - waited_s) - self.round_trip_s) * weight
        self._round_trips.clear()
        self._frame_at = now
