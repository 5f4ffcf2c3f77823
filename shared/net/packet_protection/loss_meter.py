"""The share of a peer's datagrams that were lost lately."""

from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.net.packet_protection.channel import Channel

_READINGS = 24  # about 12 s, when read twice a second


class LossReading(Record):
    expected: int
    received: int


class LossMeter(Record):
    share: float
    count: int
    readings: Array[LossReading] = array(_READINGS)  # a ring, which starts as zeros


@entry
def read_loss(meter: LossMeter, channel: Channel) -> float:
    expected, received = channel.newest_sequence + 1 - channel.first_sequence, channel.opened
    oldest = meter.readings[meter.count % _READINGS]
    sent = expected - oldest.expected
    if sent:
        meter.share = max(0.0, 1.0 - (received - oldest.received) / sent)
    oldest.expected, oldest.received = expected, received
    meter.count += 1
    return meter.share
