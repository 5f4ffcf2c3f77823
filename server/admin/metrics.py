"""Prometheus metrics, read off the server at each scrape. They name no player."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from jetfall.server.admin.overview import Overview


def make_registry(overview: Overview) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_GameCollector(overview))
    return registry


class _GameCollector(Collector):
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._core = overview.admin.core

    def collect(self) -> Iterator[Metric]:
        for name, meaning, value in self._counters():
            yield CounterMetricFamily(f"jetfall_{name}", meaning, value)
        for name, meaning, reading in self._gauges():
            if reading is not None:
                yield GaugeMetricFamily(f"jetfall_{name}", meaning, reading)
        dropped = CounterMetricFamily("jetfall_dropped", "Datagrams dropped", labels=["cause"])
        for cause, total in self._core.listener.dropped.items():
            dropped.add_metric([cause], total)
        yield dropped

    def _counters(self) -> list[tuple[str, str, float]]:
        stats, event_log, game = self._overview.stats, self._overview.event_log, self._core.game
        return [
            ("ticks", "Ticks run", stats.ticks),
            ("late_ticks", "Ticks that began over 16 ms late", stats.late_ticks),
            ("tick_work_seconds", "Time spent on all work in ticks", stats.work_s),
            ("matches", "Matches begun", game.match_number + 1),
            ("kills", "Kills", stats.kills),
            ("captures", "Captures", stats.captures),
            ("joins", "Clients admitted", event_log.joins),
            ("bookmarks", "Bookmarks kept", event_log.bookmarks),
            ("bot_errors", "Ticks in which the bots failed to think", game.bot_errors),
        ]

    def _gauges(self) -> list[tuple[str, str, float | None]]:
        roster, sessions = self._core.game.roster, self._core.session_manager.sessions.values()
        links = [session.link_metrics() for session in sessions]

        def worst(metric: str, scale: float = 1.0) -> float | None:
            known = (value for link in links if (value := link[metric]) is not None)
            return max((value * scale for value in known), default=None)

        p99_ms = self._overview.stats.percentile_ms(0.99)
        return [
            ("humans", "People playing", len(roster.people)),
            ("bots", "Bots playing", len(roster.bots)),
            ("spectators", "People watching", len(sessions) - len(roster.people)),
            ("max_players", "Seats", roster.seats),
            ("paused", "1 while the host has paused", self._core.session_manager.paused),
            ("tick_work_p99_seconds", "Since the start", p99_ms and p99_ms / 1000),
            ("worst_round_trip_seconds", "Of any client", worst("rtt_ms", 0.001)),
            ("worst_uplink_loss_ratio", "Of any client", worst("loss_up")),
            ("worst_downlink_loss_ratio", "Of any client", worst("loss_down")),
        ]
