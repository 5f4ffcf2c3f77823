"""Says where bots hardly exercised a changed value, so that no finding reads as no effect."""

from collections.abc import Iterator, Sequence

from jetfall.lab.experiments.plan import Variant
from jetfall.server.reports.findings.samples import BOTS, GroupSums, group_sums
from jetfall.server.reports.findings.sentences import listed
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.display_names import cause_title
from jetfall.shared.recording.rows import FRAMES, WEAPONS
from jetfall.shared.sim.modes.definitions import PLAYABLE_MODE_NAMES
from jetfall.shared.sim.tuning_vars import TUNING_VARS

LEAST_SHARE = 0.02  # of the damage for a weapon, or of the time for a frame
MOST_REPEATED_SHARE = 0.5  # of paired runs
_OVERRIDDEN = (
    *("match.time_limit", "match.capture_limit", "match.warm_up", "match.intermission"),
    *("deathmatch.limit_per_player", "rabbit.score_limit", "match.overtime"),
)
_OF_RESPAWN_KEY = ("match.respawn_hold", "match.respawn_penalty")


def coverage_cautions(report: ReportData, variants: Sequence[Variant]) -> dict[str, list[str]]:
    """By variant."""
    groups, (first, *others) = group_sums(report), variants
    cautions = {}
    for other in others:
        both = groups[first.name, BOTS], groups[other.name, BOTS]
        changed = [name for name in TUNING_VARS if _value(first, name) != _value(other, name)]
        by_reason: dict[str, list[str]] = {}
        for name in changed:
            if reason := next(_reasons(name, both), None):
                by_reason.setdefault(reason, []).append(name)
        if not by_reason and changed and (reason := _repeats(*both)):
            by_reason[reason] = changed
        cautions[other.name] = [
            f"Bots hardly exercise {listed(names)}: {reason}. "
            "So this says little about the effect on people."
            for reason, names in by_reason.items()
        ]
        if not changed and first.mode == other.mode:
            cautions[other.name].append(f"{other.name} has the same values as {first.name}.")
    return cautions


def _value(variant: Variant, name: str) -> float:
    return variant.tuning.get(name, TUNING_VARS[name].default)


def _reasons(name: str, both: tuple[GroupSums, GroupSums]) -> Iterator[str]:
    """A use that is rare in one variant alone is an effect, and no gap in the experiment."""
    section, _, key = name.partition(".")
    if name in _OVERRIDDEN:
        yield "every match here starts at once and runs for the same time"
    if name in _OF_RESPAWN_KEY:
        yield "they never use the respawn key"
    if section in PLAYABLE_MODE_NAMES and not any(section in s.kinds_of("mode") for s in both):
        yield f"no match was played in {section}"
    if section in FRAMES and (share := _share("alive_s", section, both)) < LEAST_SHARE:
        yield f"they spent {share:.1%} of their time as {section.title()}"
    for weapon in WEAPONS:
        is_about = section == weapon or key.endswith(f"_{weapon}")
        if is_about and (share := _share("damage", weapon, both)) < LEAST_SHARE:
            yield f"they did {share:.1%} of their damage with the {cause_title(weapon)}"


def _share(name: str, word: str, both: tuple[GroupSums, GroupSums]) -> float:
    return max(sums.total(f"{name} {word}") / (sums.total(name) or 1.0) for sums in both)


def _repeats(first: GroupSums, second: GroupSums) -> str | None:
    """On the same seed, a match goes the same way until a changed value first matters."""
    pairs = first.cells.keys() & second.cells.keys()
    same = sum(first.cells[key] == second.cells[key] for key in pairs)
    if pairs and same >= MOST_REPEATED_SHARE * len(pairs):
        return f"{same} of {len(pairs)} paired matches went exactly the same way"
    return None
