"""The figures on which variants are compared. Each is one sum of a match over another."""

from typing import NamedTuple

from jetfall.shared.display_names import cause_title
from jetfall.shared.recording.notes import MAX_STARS
from jetfall.shared.recording.rows import FRAMES, WEAPONS

SHARE = "share"
PER_MATCH = "per match"  # a rate, scaled to the first variant's mean match


class Figure(NamedTuple):
    name: str
    title: str
    unit: str
    part: str  # a sum of `Aggregates` or `samples`, alone or followed by a frame or weapon
    whole: str
    topic: str = "Play"
    not_in_modes: tuple[str, ...] = ()
    is_of_people: bool = False


def _per_match(name: str, title: str, *not_in_modes: str) -> Figure:
    return Figure(name, title, PER_MATCH, name, "seated_s", not_in_modes=not_in_modes)


def _of_frame(frame: str) -> list[Figure]:
    alive = f"alive_s {frame}"
    rows = [
        ("time_share", "share of play", SHARE, "alive_s", "alive_s"),
        ("kill_share", "share of kills", SHARE, "kills", "kills"),
        ("accuracy", "accuracy", SHARE, "landed", f"shots {frame}"),
        ("mean_speed", "mean speed", "m/s", "metres", alive),
        ("air_share", "time in the air", SHARE, "air_s", alive),
        ("jet_share", "time jetting", SHARE, "jet_s", alive),
    ]
    return _of_one(frame, frame.title(), "Frames", rows)


def _of_weapon(weapon: str) -> list[Figure]:
    rows = [
        ("kill_share", "share of kills", SHARE, "kills", "kills"),
        ("accuracy", "accuracy", SHARE, "landed", f"shots {weapon}"),
    ]
    return _of_one(weapon, cause_title(weapon), "Weapons", rows)


def _of_one(
    word: str, owner: str, topic: str, rows: list[tuple[str, str, str, str, str]]
) -> list[Figure]:
    return [
        Figure(f"{name}_{word}", f"{owner} {title}", unit, f"{part} {word}", whole, topic)
        for name, title, unit, part, whole in rows
    ]


FIGURES = (
    Figure("rating", "rating", f"of {MAX_STARS}", "stars", "ratings", is_of_people=True),
    _per_match("bookmarks", "bookmarks")._replace(is_of_people=True),
    _per_match("captures", "captures", "deathmatch", "rabbit"),
    _per_match("carries", "carries", "deathmatch"),
    Figure("carry_s", "length of a carry", "s", "carry_s", "carries", "Play", ("deathmatch",)),
    Figure(
        *("carry_success", "carries that scored", SHARE, "carries_scored", "carries"),
        not_in_modes=("deathmatch", "rabbit"),
    ),
    _per_match("kills", "kills"),
    _per_match("deaths", "deaths")._replace(is_of_people=True),
    Figure("accuracy", "accuracy", SHARE, "landed", "shots"),
    Figure("mean_speed", "mean speed", "m/s", "metres", "alive_s"),
    Figure("air_share", "time in the air", SHARE, "air_s", "alive_s"),
    Figure("jet_share", "time jetting", SHARE, "jet_s", "alive_s"),
    *(figure for weapon in WEAPONS for figure in _of_weapon(weapon)),
    *(figure for frame in FRAMES for figure in _of_frame(frame)),
)
