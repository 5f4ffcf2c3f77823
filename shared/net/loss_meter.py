"""The share of a peer's game datagrams that were lost lately."""

from collections import deque

from jetfall.shared.net.connection import Connection

_READINGS = 24  # about 12 s, when read twice a second


class LossMeter:
    def __init__(self) -> None:
        self.share = 0.0
        self._readings = deque([(0, 0)], maxlen=_READINGS)

    def read(self, connection: Connection) -> float:
        expected, received = connection.game_expected, connection.game_received
        expected_before, received_before = self._readings[0]
        self._readings.append((expected, received))
        if sent := expected - expected_before:
            self.share = max(0.0, 1.0 - (received - received_before) / sent)
        return self.share
