"""A player's saved choices. A file that cannot be used is kept aside, and never overwritten."""

import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from jetfall.client.actions import ACTIONS
from jetfall.shared.config import MAX_SERVER_NAME_CHARS
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import DEFAULT_PORT
from jetfall.shared.net.invite import MAX_PORT
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.squad import MAX_WINGMEN, USUAL_SIDES
from jetfall.shared.util.files import check_version, errors_naming, save_bytes
from jetfall.shared.util.folders import home_folder
from jetfall.shared.util.text import clean_text
from jetfall.shared.wire.messages import Name, WingSide, WingStance, WingWeights

FORMAT_VERSION = 2  # in version 1, `keys` holds symbols of the layout, not positions
MAX_FILE_BYTES = 1 << 20
MAX_RECENT_SERVERS = 5
MAX_RELAY_CHARS = 400
UNNAMED = "Player"
SENSITIVITY_RANGE = (0.1, 5.0)
FIELD_OF_VIEW_RANGE = (70.0, 120.0)
SCALE_RANGE = (0.5, 2.0)
HUD_SIZE_RANGE = (0.6, 1.25)  # any larger, and its parts overlap
_MAX_CAUSE_CHARS = 120

CallsFrom = Literal["all", "people", "none"]
Share = Annotated[float, Field(ge=0.0, le=1.0)]
Scale = Annotated[float, Field(ge=SCALE_RANGE[0], le=SCALE_RANGE[1])]


class HostSettings(BaseModel):
    """For hosting from the menu. Each is the option of `serve` with that name."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(default="", max_length=MAX_SERVER_NAME_CHARS)
    port: int = Field(default=DEFAULT_PORT, ge=0, le=MAX_PORT)
    lan: bool = False
    open_port: bool = False
    relay: str = Field(default="", max_length=MAX_RELAY_CHARS)


class PlayerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    version: int = FORMAT_VERSION
    name: Name = UNNAMED
    sensitivity: float = Field(default=1.0, ge=SENSITIVITY_RANGE[0], le=SENSITIVITY_RANGE[1])
    zoom_sensitivity: Scale = 1.0  # at 1, the picture moves as fast as without zoom
    invert: bool = False
    toggle_glide: bool = False
    crosshair_size: Scale = 1.0
    hud_size: float = Field(default=1.0, ge=HUD_SIZE_RANGE[0], le=HUD_SIZE_RANGE[1])
    field_of_view: float = Field(
        default=100.0, ge=FIELD_OF_VIEW_RANGE[0], le=FIELD_OF_VIEW_RANGE[1]
    )
    volume: Share = 0.7
    effects_volume: Share = 1.0  # these three are shares of `volume`
    movement_volume: Share = 1.0
    signals_volume: Share = 1.0
    calls_from: CallsFrom = "all"  # whose quick calls and pings are heard
    full_screen: bool = False
    quality: Literal["auto", "low", "medium", "high"] = "auto"
    frame: int = Field(default=0, ge=0, lt=FRAMES)
    weapons: int = Field(default=0, ge=0, lt=2**WEAPONS)
    wingmen: int = Field(default=0, ge=0, le=MAX_WINGMEN)
    wing_sides: list[WingSide] = Field(
        default=[side.value for side in USUAL_SIDES], min_length=MAX_WINGMEN, max_length=MAX_WINGMEN
    )
    wing_stance: WingStance = 0
    wing_weights: WingWeights = []  # empty leaves them to each wingman's persona
    keys: dict[str, Annotated[str, Field(max_length=32)]] = {}  # those that were changed
    replay_limit_gb: float = Field(default=2.0, ge=0.0, le=1e6)  # at 0, nothing is recorded
    recent: list[str] = Field(default=[], max_length=MAX_RECENT_SERVERS)  # invites, latest first
    hosting: HostSettings = Field(default_factory=HostSettings)

    def key_for(self, action: str) -> str:
        return self.keys.get(action, ACTIONS[action].key)

    def bind(self, action: str, key: str) -> list[str]:
        """Other actions that had this key get the one that is set free. Returns them."""
        others = [other for other in ACTIONS if other != action and self.key_for(other) == key]
        self.keys |= dict.fromkeys(others, self.key_for(action)) | {action: key}
        return others

    def migrate(self, position_of: Callable[[str], str]) -> None:
        """Brings version 1 up to date. It needs the keyboard's layout, and so an open window.

        A changed binding stays on its key. So does an action whose default position that takes.
        """
        if self.version == FORMAT_VERSION:
            return
        placed: dict[str, str] = {}
        waiting = [action for action in self.keys if action in ACTIONS]
        for action in waiting:
            key = position_of(self.key_for(action))
            if key in placed.values():  # two symbols of one key
                taken = {placed.get(each, ACTIONS[each].key) for each in ACTIONS if each != action}
                key = [usual.key for usual in ACTIONS.values() if usual.key not in taken][-1]
            placed[action] = key
            waiting += [
                each for each in ACTIONS if ACTIONS[each].key == key and each not in waiting
            ]
        self.keys, self.version = self.keys | placed, FORMAT_VERSION


def settings_path() -> Path:
    return home_folder() / "settings.json"


def load_settings() -> tuple[PlayerSettings, str]:
    """The settings, and what to tell the player if the file was damaged."""
    path = settings_path()
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(MAX_FILE_BYTES))
        if isinstance(stored, dict) and isinstance(stored.get("version"), int):
            with errors_naming(path):
                check_version(stored["version"], FORMAT_VERSION)
        return PlayerSettings.model_validate(stored), ""
    except FileNotFoundError:
        return PlayerSettings(), ""
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        return _salvage(path, stored, error)
    except (ValueError, TypeError, RecursionError) as error:
        return PlayerSettings(), _keep_aside(path, str(error))


def save_settings(settings: PlayerSettings) -> None:
    """Only their owner may read them, since recent invites hold passwords."""
    save_bytes(settings_path(), settings.model_dump_json(indent=1).encode(), is_private=True)


def _salvage(path: Path, stored: object, error: ValidationError) -> tuple[PlayerSettings, str]:
    """Only the values that are wrong go back to their defaults."""
    first, wrong = error.errors()[0], {each["loc"][:1] for each in error.errors()}
    warning = _keep_aside(path, " ".join([*map(str, first["loc"]), first["msg"]]))
    values = stored if isinstance(stored, dict) and () not in wrong else {}
    sound = (key for key in PlayerSettings.model_fields if key in values and (key,) not in wrong)
    settings = PlayerSettings.model_validate({key: values[key] for key in sound})
    save_settings(settings)
    return settings, warning


def _keep_aside(path: Path, cause: str) -> str:
    names = (path.with_name(f"settings.damaged-{number}.json") for number in count(1))
    aside = next(name for name in names if not name.exists())
    try:
        path.rename(aside)
    except OSError as error:
        raise BadInputError(f"{path} is damaged, and cannot be moved: {error.strerror}") from error
    return f"Your settings were damaged ({clean_text(cause, _MAX_CAUSE_CHARS)}). Kept as {aside}"
