"""Prometheus metrics, read off the server at each scrape. They name no player."""

import asyncio
from collections.abc import Iterator
from functools import cache

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from jetfall.server.admin.directory import MatchDirectory
from jetfall.server.admin.overview import Overview

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4

Reading = tuple[str, str, float | None]  # name, meaning, value


class _Collected(Collector):
    def __init__(self, family: Metric) -> None:
        self._family = family

    def collect(self) -> Iterator[Metric]:
        yield self._family


async def scrape(directory: MatchDirectory) -> bytes:
    """In small steps, between which the matches tick."""
    families: dict[str, CounterMetricFamily | GaugeMetricFamily] = {}
    for overview in directory.overviews():
        _read_match(
            families, overview, {"port": str(overview.port)} if directory.has_several else {}
        )
        await asyncio.sleep(0)
    parts = []
    for family in (*_process_collector().collect(), *_server(directory), *families.values()):
        parts.append(generate_latest(_Collected(family)))
        await asyncio.sleep(0)
    return b"".join(parts)


@cache
def _process_collector() -> ProcessCollector:
    return ProcessCollector(registry=None)


def _server(directory: MatchDirectory) -> Iterator[Metric]:
    running, failed = len(directory.overviews()), directory.failure_count
    yield GaugeMetricFamily("jetfall_running_matches", "Matches running now", running)
    yield CounterMetricFamily("jetfall_failed_matches", "Matches ended by an error", failed)


def _read_match(
    families: dict[str, CounterMetricFamily | GaugeMetricFamily],
    overview: Overview,
    labels: dict[str, str],
) -> None:
    def family(
        kind: type[CounterMetricFamily | GaugeMetricFamily], name: str, meaning: str, *more: str
    ) -> CounterMetricFamily | GaugeMetricFamily:
        if name not in families:
            families[name] = kind(f"jetfall_{name}", meaning, labels=[*labels, *more])
        return families[name]

    for kind, readings in ((CounterMetricFamily, _counters), (GaugeMetricFamily, _gauges)):
        for name, meaning, value in readings(overview):
            if value is not None:
                family(kind, name, meaning).add_metric([*labels.values()], value)
    dropped = family(CounterMetricFamily, "dropped", "Datagrams dropped", "cause")
    for cause, total in overview.admin.core.listener.dropped.items():
        dropped.add_metric([*labels.values(), cause], total)


def _counters(overview: Overview) -> list[Reading]:
    stats, event_log, game = overview.stats, overview.event_log, overview.admin.core.game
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


def _gauges(overview: Overview) -> list[Reading]:
    core = overview.admin.core
    roster, sessions = core.game.roster, core.session_manager.sessions.values()
    links = [session.link_metrics() for session in sessions]

    def worst(metric: str, scale: float = 1.0) -> float | None:
        known = (value for link in links if (value := link[metric]) is not None)
        return max((value * scale for value in known), default=None)

    p99_ms = overview.stats.percentile_ms(0.99)
    return [
        ("humans", "People playing", len(roster.people)),
        ("bots", "Bots playing", len(roster.bots)),
        ("spectators", "People watching", len(sessions) - len(roster.people)),
        ("max_players", "Seats", roster.seats),
        ("paused", "1 while the host has paused", core.session_manager.paused),
        ("tick_work_p99_seconds", "Since the start", p99_ms and p99_ms / 1000),
        ("worst_round_trip_seconds", "Of any client", worst("rtt_ms", 0.001)),
        ("worst_uplink_loss_ratio", "Of any client", worst("loss_up")),
        ("worst_downlink_loss_ratio", "Of any client", worst("loss_down")),
    ]
