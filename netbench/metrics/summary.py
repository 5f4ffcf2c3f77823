"""Turns the collected totals into the reported metrics. What was not measured is None."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.histogram import Histogram, curve, percentile
from jetfall.netbench.metrics.totals import Disagreement, Ratio, Totals
from jetfall.shared.sim.weapons.definitions import Weapon, WeaponKind

Metrics = dict[str, Any]
_SERIES_POINTS = 240
_HITSCAN = [weapon for weapon in Weapon if weapon.definition.kind == WeaponKind.HITSCAN]
_PROJECTILE = [weapon for weapon in Weapon if weapon not in _HITSCAN]


def _ratio(amount: float, per: float) -> float | None:
    return amount / per if per else None


def _share(share: Ratio) -> float | None:
    return _ratio(share.yes, share.of)


def _mean(histogram: Histogram) -> float | None:
    return _ratio(histogram.total, histogram.count)


def _largest(histogram: Histogram) -> float | None:
    return histogram.largest if histogram.count else None


def client_metrics(collector: MetricsCollector) -> Metrics:
    collector.update()
    with_truth, has_truth = _against_truth(collector), collector.truth.ticks_run > 0
    return {
        "connected": sum(peer.is_playing for peer in collector.peers),
        "disconnects": collector.disconnects,
        "failed_joins": collector.failed_joins,
        "endings": dict(collector.disconnect_reasons),
        **_prediction(collector),
        "picture_age_ms": _mean(collector.totals.picture_age_ms),
        **(with_truth if has_truth else dict.fromkeys(with_truth)),
        "disagreements_by_weapon": _faults_by_weapon(collector.totals) if has_truth else {},
        "down_kb_per_s": _ratio(collector.down_bytes / 1000, collector.totals.client_s),
        "up_kb_per_s": _ratio(collector.up_bytes / 1000, collector.totals.client_s),
        "datagram_max": collector.datagram_max or None,
        **_play(collector),
    }


def _prediction(collector: MetricsCollector) -> Metrics:
    totals = collector.totals
    minutes = totals.client_s / 60 if totals.correction_m.count else 0
    return {
        "correction_p95_m": percentile(totals.correction_m, 0.95),
        "correction_max_m": _largest(totals.correction_m),
        "correction_mean_m": _mean(totals.correction_m),
        "rubberbands_per_min": _ratio(totals.rubberbands, minutes),
        "knockbacks_per_min": _ratio(totals.knockbacks, minutes),
    }


def _against_truth(collector: MetricsCollector) -> Metrics:
    totals, inputs = collector.totals, collector.truth.inputs
    return {
        "queue_ticks_mean": _ratio(inputs.waited_ticks, inputs.run),
        "starved_per_min": _ratio(inputs.starved, totals.client_s / 60),
        "input_delay_ms_mean": _mean(totals.input_delay_ms),
        "outages": collector.recovery_s.count,
        "recovery_s_mean": _mean(collector.recovery_s),
        "recovery_s_max": _largest(collector.recovery_s),
        **_hitscan_agreement(totals),
        **_projectile_agreement(totals),
        **_direct_hits(totals),
        "clamped_claims": inputs.clamped_claims,
        "remote_error_p99_m": percentile(totals.near_error_m, 0.99),
        "remote_error_p99_mrad": percentile(totals.far_error_mrad, 0.99),
        "remote_jump_p99_m": percentile(totals.jump_m, 0.99),
        "remote_jumps_per_min": _ratio(totals.jumps, totals.watched_s / 60),
        "frozen_frame_share": _share(totals.frozen_frames),
        "pop_ins": totals.pop_ins if totals.client_s else None,
        "withheld_share": _share(totals.culled),
        "withheld_share_long_hidden": _share(totals.culled_long),
    }


def _summed(ratios: Sequence[Ratio]) -> Ratio:
    return Ratio(of=sum(each.of for each in ratios), yes=sum(each.yes for each in ratios))


def _agreement(prefix: str, suffix: str, agreed: Ratio) -> Metrics:
    return {f"{prefix}_agreement{suffix}": _share(agreed), f"{prefix}_samples{suffix}": agreed.of}


def _agreement_by_weapon(totals: Totals, prefix: str, weapons: Sequence[Weapon]) -> Metrics:
    metrics = _agreement(prefix, "", _summed([totals.weapons[each].agreed for each in weapons]))
    for weapon in weapons:
        metrics |= _agreement(prefix, f"_{weapon.name.lower()}", totals.weapons[weapon].agreed)
    metrics[f"{prefix}_dead_targets"] = sum(totals.weapons[each].dead_targets for each in weapons)
    return metrics


def _disagreements(totals: Totals, weapons: Sequence[Weapon], *causes: Disagreement) -> int:
    return sum(totals.weapons[each].disagreements[cause] for each in weapons for cause in causes)


def _hitscan_agreement(totals: Totals) -> Metrics:
    metrics = _agreement_by_weapon(totals, "hit", _HITSCAN)
    never_fired = (Disagreement.NEVER_LAUNCHED, Disagreement.SHOOTER_DEAD)
    return {
        **metrics,
        **_agreement("hit", "_fast", totals.fast_hits),
        **_agreement("hit", "_far", totals.far_hits),
        "hits_never_fired": _disagreements(totals, _HITSCAN, *never_fired),
        "hits_on_another": _disagreements(totals, _HITSCAN, Disagreement.STRUCK_ANOTHER),
        "hit_target_speed_max": totals.fastest_target if metrics["hit_samples"] else None,
    }


def _projectile_agreement(totals: Totals) -> Metrics:
    metrics = _agreement_by_weapon(totals, "projectile", _PROJECTILE)
    for cause in Disagreement:
        metrics[f"projectiles_{cause.name.lower()}"] = _disagreements(totals, _PROJECTILE, cause)
    return metrics


def _direct_hits(totals: Totals) -> Metrics:
    phantom = _summed([weapon.phantom for weapon in totals.weapons])
    return {
        "phantom_hit_share": _share(phantom),
        "phantom_hit_samples": phantom.of,
        "phantom_hits_undrawn": totals.phantom_undrawn,
        "dodged_hit_share": _share(totals.dodged),
        "dodged_hit_samples": totals.dodged.of,
        "dodged_hits_undrawn": totals.dodged_undrawn,
    }


def _faults_by_weapon(totals: Totals) -> Metrics:
    return {
        weapon.name.lower(): {
            **{cause.name.lower(): each.disagreements[cause] for cause in Disagreement},
            "phantom_hits": each.phantom.yes,
            "direct_hits": each.phantom.of,
        }
        for weapon, each in zip(Weapon, totals.weapons, strict=True)
    }


def _play(collector: MetricsCollector) -> Metrics:
    totals = collector.totals
    return {
        "client_speed_mean": _mean(totals.speed),
        "client_shots": sum(totals.shots),
        "client_shots_by_weapon": {weapon.name.lower(): totals.shots[weapon] for weapon in Weapon},
        "client_impulse_jumps": totals.impulse_jumps,
        "client_gliding_share": _share(totals.gliding),
        "client_jetting_share": _share(totals.jetting),
        "client_turning_share": _ratio(totals.turning_ticks, totals.ticks),
        "input_changes_per_s": _ratio(totals.key_changes, totals.client_s),
    }


def explanations(collector: MetricsCollector) -> Metrics:
    """At the end of a run."""
    explainer = collector.explainer
    explainer.update(is_last=True)
    causes = {f"{kind}_causes": dict(each.most_common()) for kind, each in explainer.causes.items()}
    return {**causes, "incidents": explainer.incidents}


def tails(collector: MetricsCollector) -> Metrics:
    totals = collector.totals
    return {
        "correction_m": curve(totals.correction_m),
        "remote_error_m": curve(totals.near_error_m),
        "remote_error_mrad": curve(totals.far_error_mrad),
        "remote_jump_m": curve(totals.jump_m),
        "picture_age_ms": curve(totals.picture_age_ms),
        "input_delay_ms": curve(totals.input_delay_ms),
    }


class _Rate(NamedTuple):
    amount: float
    per: float


def _rates(collector: MetricsCollector) -> dict[str, _Rate]:
    totals, inputs = collector.totals, collector.truth.inputs
    minutes = totals.client_s / 60
    return {
        "rubberbands_per_min": _Rate(totals.rubberbands, minutes),
        "starved_per_min": _Rate(inputs.starved, minutes if inputs.run else 0),
        "queue_ticks_mean": _Rate(inputs.waited_ticks, inputs.run),
        "input_delay_ms_mean": _Rate(totals.input_delay_ms.total, totals.input_delay_ms.count),
        "picture_age_ms": _Rate(totals.picture_age_ms.total, totals.picture_age_ms.count),
        "remote_jumps_per_min": _Rate(totals.jumps, totals.watched_s / 60),
        "down_kb_per_s": _Rate(collector.down_bytes / 1000, totals.client_s),
        "up_kb_per_s": _Rate(collector.up_bytes / 1000, totals.client_s),
    }


class TimeSeries:
    """Some metrics over time, at a bounded number of points."""

    def __init__(
        self, collector: MetricsCollector, scheduler: Scheduler, duration_s: float
    ) -> None:
        self._collector, self._scheduler, self._began_at = collector, scheduler, scheduler.now
        self._before = _rates(collector)
        self.columns: dict[str, list[float | None]] = {key: [] for key in ("time_s", *self._before)}
        scheduler.every(max(1, round(duration_s / _SERIES_POINTS)), self._add_point)

    def _add_point(self) -> None:
        self._collector.update()
        self.columns["time_s"].append(round(self._scheduler.now - self._began_at, 2))
        before, self._before = self._before, _rates(self._collector)
        for key, now in self._before.items():
            value = _ratio(now.amount - before[key].amount, now.per - before[key].per)
            self.columns[key].append(value and round(value, 3))
