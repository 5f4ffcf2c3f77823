"""Rate control for one client: measures its round trip and loss, and sets its snapshot rate.

A queue in the path shows as delay. Sending less drains it; if not, the path got longer.
"""

import math

from jetfall.server.core.replication.client_state import (
    FULL_RATE_BYTES,
    OVERHEAD_BYTES,
    ClientState,
    RateControl,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.packet_protection.channel import Channel
from jetfall.shared.net.packet_protection.loss_meter import read_loss
from jetfall.shared.wire.records import LOSS_STEPS

RATE_UPDATE_TICKS = 16
_STANDING_QUEUE_S = 0.07  # above the shortest trip ever, even the shortest one lately
_MIN_RATE_BYTES = 24  # 6 kbit/s
_FIRST_CUT_FLOOR_BYTES = OVERHEAD_BYTES + 48  # a false alarm should skip no snapshot
_CUT = 0.7
_GROWTH = 1.05
_UNMOVED_S = 0.015
_JITTER_ALLOWANCE = 1.5
_JITTER_WEIGHT = 1 / 8
_MIN_RTT_SAMPLES = 4


@kernel
def _back_off(control: RateControl, rtt_s: float, draining_bytes: float) -> None:
    before_s, was_cutting = control.rtt_at_cut_s, control.is_cutting
    control.rtt_at_cut_s, control.is_cutting = rtt_s, True
    noise_s = _UNMOVED_S + control.jitter_s / 2
    if not was_cutting:
        control.rate_before_cuts, control.unmoved_cuts = control.rate_bytes, 0
        floor_bytes = min(_FIRST_CUT_FLOOR_BYTES, control.rate_bytes * _CUT)
        control.rate_bytes = max(_MIN_RATE_BYTES, floor_bytes, draining_bytes)
    elif rtt_s > before_s - noise_s:
        # Once can be chance: the queue may have grown as much as it then drained.
        control.unmoved_cuts = control.unmoved_cuts + 1 if rtt_s < before_s + noise_s else 0
        control.rate_bytes = max(_MIN_RATE_BYTES, draining_bytes)
        if control.unmoved_cuts == 2:
            control.min_rtt_s, control.rate_bytes = rtt_s, control.rate_before_cuts


@kernel
def _adjust_rate(control: RateControl, rtt_s: float, delivered_bytes: float, now: float) -> None:
    control.min_rtt_s = min(control.min_rtt_s, rtt_s)
    if rtt_s - control.min_rtt_s < _STANDING_QUEUE_S + _JITTER_ALLOWANCE * control.jitter_s:
        spread_s = (control.round_trip_s or rtt_s) - rtt_s
        control.jitter_s += (spread_s - control.jitter_s) * _JITTER_WEIGHT
        control.is_cutting = False
        control.rate_bytes = min(control.rate_bytes * _GROWTH, FULL_RATE_BYTES)
    elif now >= control.next_cut_at:
        _back_off(control, rtt_s, min(control.rate_bytes, delivered_bytes) * _CUT)
        control.next_cut_at = now + rtt_s + RATE_UPDATE_TICKS * TICK_S / 2  # when a cut will show


@kernel
def update_rate(control: RateControl, client: ClientState, channel: Channel, now: float) -> None:
    """Call once in `RATE_UPDATE_TICKS`."""
    counts = client.link
    client.uplink_loss = math.ceil(read_loss(control.uplink_loss, channel) * LOSS_STEPS)
    control.counted_ticks += RATE_UPDATE_TICKS
    if counts.rtt_samples >= _MIN_RTT_SAMPLES:
        control.round_trip_s, control.has_round_trip = counts.total_rtt_s / counts.rtt_samples, True
        _adjust_rate(control, counts.min_rtt_s, counts.acked_bytes / control.counted_ticks, now)
        counts.rtt_samples = counts.acked_bytes = control.counted_ticks = 0
        counts.total_rtt_s = 0.0
    client.rate_bytes = int(control.rate_bytes)


def new_rate_control() -> RateControl:
    return RateControl(rate_bytes=FULL_RATE_BYTES, min_rtt_s=math.inf)
