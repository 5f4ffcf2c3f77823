"""A player's saved choices. A file that cannot be used is kept aside, and never overwritten."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from jetfall.client.actions import ACTIONS, BUTTON_LABELS, PRESET_COUNT
from jetfall.shared.config import MAX_SERVER_NAME_CHARS
from jetfall.shared.net.address import DEFAULT_PORT
from jetfall.shared.net.invite import MAX_PORT
from jetfall.shared.sim.enums import FRAMES, Frame
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.squad import MAX_WINGMEN, USUAL_SIDES
from jetfall.shared.util.files import keep_aside, read_json, save_bytes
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
DEAD_ZONE_RANGE = (0.0, 0.5)
HUD_SIZE_RANGE = (0.6, 1.25)  # any larger, and its parts overlap
_MAX_CAUSE_CHARS = 120

CallsFrom = Literal["all", "people", "none"]
Share = Annotated[float, Field(ge=0.0, le=1.0)]
Scale = Annotated[float, Field(ge=SCALE_RANGE[0], le=SCALE_RANGE[1])]
FrameNumber = Annotated[int, Field(ge=0, lt=FRAMES)]
WeaponBits = Annotated[int, Field(ge=0, lt=2**WEAPONS)]  # 0 takes the frame's usual set
ShortName = Annotated[str, Field(max_length=32)]


class LoadoutPreset(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    frame: FrameNumber
    weapons: WeaponBits = 0


_USUAL_PRESETS = [LoadoutPreset(frame=frame) for frame in Frame]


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
    frame: FrameNumber = 0
    weapons: WeaponBits = 0
    presets: list[LoadoutPreset] = Field(
        default=_USUAL_PRESETS[:PRESET_COUNT], min_length=PRESET_COUNT, max_length=PRESET_COUNT
    )
    wingmen: int = Field(default=0, ge=0, le=MAX_WINGMEN)
    wing_sides: list[WingSide] = Field(
        default=[side.value for side in USUAL_SIDES], min_length=MAX_WINGMEN, max_length=MAX_WINGMEN
    )
    wing_stance: WingStance = 0
    wing_weights: WingWeights = []  # empty leaves them to each wingman's persona
    keys: dict[str, ShortName] = {}  # those that were changed
    buttons: dict[str, ShortName] = {}  # likewise, on a gamepad
    gamepad: bool = True
    stick_sensitivity: Scale = 1.0
    stick_dead_zone: float = Field(default=0.15, ge=DEAD_ZONE_RANGE[0], le=DEAD_ZONE_RANGE[1])
    lessons_passed: list[ShortName] = []
    hints_shown: dict[str, int] = {}  # how often, by name
    replay_limit_gb: float = Field(default=2.0, ge=0.0, le=1e6)  # at 0, nothing is recorded
    recent: list[str] = Field(default=[], max_length=MAX_RECENT_SERVERS)  # invites, latest first
    hosting: HostSettings = Field(default_factory=HostSettings)

    def key_for(self, action: str) -> str:
        return self.keys.get(action, ACTIONS[action].key)

    def button_for(self, action: str) -> str:
        return self.buttons.get(action, ACTIONS[action].button)

    def action_of(self, key: str) -> str:
        """Of a key or a gamepad's button. Empty if it has none."""
        bound_to = self.button_for if key in BUTTON_LABELS else self.key_for
        return next((action for action in ACTIONS if bound_to(action) == key), "")

    def bind(self, action: str, key: str) -> list[str]:
        """Other actions that had this key get the one that is set free. Returns them."""
        is_button = key in BUTTON_LABELS
        bound_to = self.button_for if is_button else self.key_for
        others = [other for other in ACTIONS if other != action and bound_to(other) == key]
        changed = self.buttons if is_button else self.keys
        changed |= dict.fromkeys(others, bound_to(action)) | {action: key}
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
        stored = read_json(path, MAX_FILE_BYTES, FORMAT_VERSION)
        return PlayerSettings.model_validate(stored), ""
    except FileNotFoundError:
        return PlayerSettings(), ""
    except ValidationError as error:
        return _salvage(path, stored, error)
    except (ValueError, TypeError) as error:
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
    aside = keep_aside(path)
    return f"Your settings were damaged ({clean_text(cause, _MAX_CAUSE_CHARS)}). Kept as {aside}"
