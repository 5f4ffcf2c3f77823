"""The player's best capture runs: a file for each map and tuning. See docs/practice.md."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.tuning_vars import TUNING_VARS, make_tuning
from jetfall.shared.util.files import keep_aside, locked, read_json, save_bytes
from jetfall.shared.util.folders import home_folder

FORMAT_VERSION = 1
MAX_RUN_S = 600
MAX_RUN_TICKS = round(MAX_RUN_S / TICK_S)
MAX_FILE_BYTES = 4 << 20  # the longest run takes 1 MB
_DIGEST_CHARS = 16
# Scoring and the rules of a match cannot change a run's time, but for these.
_OTHER_SECTIONS = ("match.", "points.", "deathmatch.", "rabbit.")
_MATCH_VALUES = ("match.flag_", "match.station_", "match.splash_edge", "match.weapon_switch")

Number = Annotated[float, Field(ge=-1e6, le=1e6)]


class Run(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    version: int = FORMAT_VERSION
    map: str
    tuning: dict[str, float]
    frame: int = Field(ge=0, lt=FRAMES)
    grab_tick: int = Field(ge=0)
    # A `Pose` for the start, and for the end of each tick.
    poses: list[tuple[Number, Number, Number, Number, bool, bool, bool]] = Field(
        min_length=2, max_length=MAX_RUN_TICKS + 1
    )

    @property
    def ticks(self) -> int:
        return len(self.poses) - 1

    @model_validator(mode="after")
    def _check_grab(self) -> Self:
        if self.grab_tick > self.ticks:
            raise ValueError("the grab is after the capture")
        return self


def format_time(ticks: int) -> str:
    minutes, hundredths = divmod(round(ticks * TICK_S * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def format_gap(ticks_behind: int) -> str:
    if not ticks_behind:
        return "level with"
    return f"{abs(ticks_behind) * TICK_S:.2f} s {'behind' if ticks_behind > 0 else 'ahead of'}"


def values_for_runs(changes: Mapping[str, float]) -> dict[str, float]:
    """Every tuning value in force that bears on a run."""
    tuning = make_tuning(changes)
    return {
        name: variable.read(tuning)
        for name, variable in TUNING_VARS.items()
        if name.startswith(_MATCH_VALUES) or not name.startswith(_OTHER_SECTIONS)
    }


def best_run_path(game_map: GameMap, changes: Mapping[str, float]) -> Path:
    """Named after the map and the tuning, unless a release with other values has made one."""
    values, folder, ground = values_for_runs(changes), home_folder() / "runs", _map_digest(game_map)
    path = folder / f"{ground}-{_digest(values)}.json"
    others = () if path.exists() else sorted(folder.glob(f"{ground}-{'?' * _DIGEST_CHARS}.json"))
    return next((each for each in others if _was_run_with(each, values)), path)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_DIGEST_CHARS]


def _map_digest(game_map: GameMap) -> str:
    """Of its shapes and places alone, so that a new map format or a new look changes nothing."""
    solids = [
        (*each.at, *each.size, each.yaw, each.shape == "ramp") for each in game_map.structures
    ]
    start = game_map.bases[0].spawns[0]
    places = [point for base in game_map.bases for point in (base.stand, *base.stations)]
    rows = (game_map.area, (*start.at, start.yaw), *places, *solids)
    ground = hashlib.sha256(game_map.heights.astype("<f4").tobytes()).hexdigest()
    return _digest([ground, game_map.heights.shape, [list(map(float, row)) for row in rows]])


def _was_run_with(path: Path, values: Mapping[str, float]) -> bool:
    """A value that the run's release did not have counts as its default."""
    try:
        stored = Run.model_validate(read_json(path, MAX_FILE_BYTES, FORMAT_VERSION)).tuning
    except (BadInputError, OSError, ValueError):
        return False
    return all(stored.get(name, TUNING_VARS[name].default) == values[name] for name in values)


def load_run(path: Path) -> Run | None:
    """Raises `BadInputError` for a file that cannot be used. A damaged one is first kept aside."""
    try:
        stored = read_json(path, MAX_FILE_BYTES, FORMAT_VERSION)
        return Run.model_validate(stored)
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise BadInputError(f"a best run was damaged. Kept as {keep_aside(path)}") from error


def save_if_best(path: Path, run: Run) -> None:
    """Another window may have saved a faster one meanwhile."""
    with locked(path):
        if (saved := load_run(path)) is None or run.ticks < saved.ticks:
            save_bytes(path, run.model_dump_json().encode())
