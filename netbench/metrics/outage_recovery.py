"""How long after an outage a client's input delay is back to what it was."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.metrics.totals import NO_INPUT_S, ClientSampler
from jetfall.shared.limits import TICK_S

LONGEST_RECOVERY_S = 10.0  # any longer is reported as this
_USUAL_OVER_S = 10.0
_TOLERANCE_S = 2 * TICK_S
_STEADY_TICKS = 16
_SAME_OUTAGE_S = 1.0  # silences closer than this are one outage


class RecoveryTimer:
    """Recovered: half a second with no repeated input and no delay two ticks above the usual."""

    def __init__(self, peer: Peer, sampler: ClientSampler) -> None:
        self._emulators, self._sampler = (peer.up, peer.down), sampler
        self._outages: list[tuple[float, float]] = []

    def collect(self, now: float) -> list[float]:
        """The recovery times of the outages that are old enough to tell."""
        for emulator in self._emulators:
            self._outages += emulator.outages
            emulator.outages.clear()
        self._outages = _merged(self._outages)
        times = []
        while self._outages and self._outages[0][1] + LONGEST_RECOVERY_S < now:
            times += self._recovery_s(*self._outages.pop(0))
        return times

    def _recovery_s(self, start: float, end: float) -> list[float]:
        ticks = self._sampler.as_numpy()
        order = np.argsort(ticks["due_at"])
        due_at, delay_s = ticks["due_at"][order], ticks["delay_s"][order]
        is_before = (due_at > max(0.0, start - _USUAL_OVER_S)) & (due_at < start)
        usual = delay_s[is_before & (delay_s < NO_INPUT_S)]
        if len(usual) < _STEADY_TICKS:  # it came during the join
            return []
        is_good = (due_at >= end) & (delay_s <= np.median(usual) + _TOLERANCE_S)
        steady_from = np.flatnonzero(sliding_window_view(is_good, _STEADY_TICKS).all(axis=1))
        took_s = float(due_at[steady_from[0]]) - end if len(steady_from) else LONGEST_RECOVERY_S
        return [min(took_s, LONGEST_RECOVERY_S)]


def _merged(outages: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(outages):
        if merged and start < merged[-1][1] + _SAME_OUTAGE_S:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
