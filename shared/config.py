"""The TOML file of `--config`: tuning values, their A/B variants, and server settings."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.modes.definitions import mode_definition, playable_mode
from jetfall.shared.sim.tuning_vars import TUNING_VARS, find_tuning_var
from jetfall.shared.user_code.loading import is_python_file
from jetfall.shared.util.files import check_version, errors_naming, read_toml
from jetfall.shared.util.spelling import nearest_name
from jetfall.shared.util.text import clean_text

CONFIG_VERSION = 3  # 2 added [start] and server.brains; 3, modes, points and the house rules
MAX_CONFIG_BYTES = 256 * 1024
MAX_VARIANTS = 16
MAX_VARIANT_NAME_CHARS = 24
MAX_ROTATION_MAPS = 256
MAX_BRAIN_CHOICES = 2 * MAX_PLAYERS
MAX_SERVER_NAME_CHARS = 64

VoteKind = Literal["map", "mode", "shuffle", "kick"]

_TUNING_TABLES = tuple(dict.fromkeys(name.partition(".")[0] for name in TUNING_VARS))
_SEAT_RANGES = {"bots": range(MAX_PLAYERS + 1), "max_players": range(1, MAX_PLAYERS + 1)}
_FILE_MARK = re.compile(r"[./\\]")  # no built-in map or brain has one of these in its name


def pair_rotation(
    maps: Sequence[str], mode_names: Sequence[str]
) -> tuple[list[str], tuple[Mode, ...]]:
    """Maps and modes as a server takes them. A single map is played in each of the modes."""
    modes = tuple(map(playable_mode, mode_names))
    if len(maps) > 1 and len(modes) not in (1, len(maps)):
        raise BadInputError(
            f"there are {len(maps)} maps and {len(modes)} modes; give one mode, or one for each map"
        )
    return list(maps) * (len(modes) if len(maps) == 1 else 1), modes


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class ServerSettings(_Model):
    """The `[server]` table. None leaves the choice to the command line or the default."""

    name: Annotated[str, Field(min_length=1, max_length=MAX_SERVER_NAME_CHARS)] | None = None
    maps: Annotated[list[str], Field(max_length=MAX_ROTATION_MAPS)] = []  # files are absolute
    # One for all maps, or one for each. A file may give the one without a list.
    mode: Annotated[list[str], Field(min_length=1, max_length=MAX_ROTATION_MAPS)] = ["ctf"]
    bots: int | None = None
    max_players: int | None = None
    difficulty: str | None = None
    brains: Annotated[list[str], Field(max_length=MAX_BRAIN_CHOICES)] = []  # as for `--brain`
    allow_spectators: bool = False
    allow_overlay: bool = False
    rotate_variants: bool = False
    motd: Annotated[str, Field(max_length=400)] = ""
    votes: Annotated[list[VoteKind], Field(max_length=4)] = list(get_args(VoteKind))
    ready_up: bool = False
    people_against_bots: bool = False

    @field_validator("bots", "max_players")
    @classmethod
    def _check_seats(cls, seats: int | None, info: ValidationInfo) -> int | None:
        allowed = _SEAT_RANGES[str(info.field_name)]
        if seats is not None and seats not in allowed:
            raise BadInputError(
                f"server.{info.field_name} must be from {allowed[0]} to {allowed[-1]}, not {seats}"
            )
        return seats

    @field_validator("mode", mode="before")
    @classmethod
    def _listed(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("mode")
    @classmethod
    def _check_modes(cls, names: list[str]) -> list[str]:
        return [mode_definition(playable_mode(name)).name for name in names]

    @model_validator(mode="after")
    def _check_rotation(self) -> Self:
        pair_rotation(self.maps, self.mode)
        return self

    @field_validator("maps")
    @classmethod
    def _locate_maps(cls, maps: list[str], info: ValidationInfo) -> list[str]:
        return [locate_map(name, info.context or Path(), "server.maps") for name in maps]

    @field_validator("brains")
    @classmethod
    def _locate_nets(cls, choices: list[str], info: ValidationInfo) -> list[str]:
        folder = info.context or Path()
        split = map(_split_brain, choices)
        located = [bot + locate_map(brain, folder, "server.brains") for bot, brain in split]
        if any(map(is_python_file, located)):
            raise BadInputError("a config never loads code; give a Python bot with --brain")
        return located


class Config(_Model):
    tuning: dict[str, float] = {}  # by tuning variable name, such as `strider.run_speed`
    variants: dict[str, dict[str, float]] = {}  # each is changes on top of `tuning`
    variant_modes: dict[str, Mode] = {}  # of the variants that name one
    # What play begins with: a variant's name, or changes on top of `tuning` with no variant.
    start: str | dict[str, float] | None = None  # None is the first variant
    server: ServerSettings = ServerSettings()

    @field_validator("tuning", mode="plain")
    @classmethod
    def _check_tuning(cls, tuning: Mapping[str, object]) -> dict[str, float]:
        return _checked(tuning)

    @field_validator("variants", mode="plain")
    @classmethod
    def _check_variants(cls, variants: Mapping[str, Any]) -> dict[str, dict[str, float]]:
        if len(variants) > MAX_VARIANTS:
            raise BadInputError(f"there are {len(variants)} variants; the limit is {MAX_VARIANTS}")
        return {name: _checked_variant(name, changes) for name, changes in variants.items()}

    @field_validator("start", mode="plain")
    @classmethod
    def _check_start(cls, start: Any) -> str | dict[str, float] | None:
        return _checked(start) if isinstance(start, Mapping) else start

    @model_validator(mode="after")
    def _check_use_of_variants(self) -> Self:
        if isinstance(self.start, str):
            check_variant(self.start, self.variants)
        if self.server.rotate_variants and not self.variants:
            raise BadInputError("server.rotate_variants is on, but there is no [variants] table")
        return self

    def start_on(self, variant: str | None = None) -> "StartConfig":
        """With no name, as `[start]` says, or else on the first variant."""
        start = self.start if variant is None else variant
        if start is None:
            start = next(iter(self.variants), {})
        if isinstance(start, str):
            return StartConfig(
                start, self.tuning | self.variants[check_variant(start, self.variants)]
            )
        return StartConfig(None, self.tuning | start)

    def modes(self, flags: Sequence[str] | None, variant: str | None = None) -> list[str]:
        """Of the rotation. `flags` are from `--mode`, and `variant` is from `--variant`."""
        name = self.start_on(variant).variant
        own = self.variant_modes.get(name or "")
        if flags and own not in (None, playable_mode(flags[0])):
            raise BadInputError(f"--mode cannot go with variant {name}, which names another")
        return list(flags or self.server.mode)


class StartConfig(NamedTuple):
    variant: str | None
    tuning: dict[str, float]  # all changes from the defaults


def check_variant(name: str, variants: Collection[str]) -> str:
    if name not in variants:
        known = f"choose {', '.join(variants)}" if variants else "--config names none"
        raise BadInputError(f"there is no variant {name!r:.40}; {known}")
    return name


def load_config(path: Path) -> Config:
    with errors_naming(path):
        return _config_from(read_toml(path, MAX_CONFIG_BYTES), path.parent)


def config_text(config: Config, folder: Path | None = None) -> str:
    """As TOML, for a file in `folder`."""
    server = config.server.model_dump(exclude_defaults=True)
    if config.server.maps and folder:
        server["maps"] = [_portable(name, folder.resolve()) for name in config.server.maps]
    if config.server.brains and folder:
        split = map(_split_brain, config.server.brains)
        server["brains"] = [bot + _portable(brain, folder.resolve()) for bot, brain in split]
    if len(server.get("mode", ())) == 1:
        server["mode"] = server["mode"][0]
    variants: dict[str, dict[str, Any]] = {
        name: _as_tables(changes) for name, changes in config.variants.items()
    }
    for name, mode in config.variant_modes.items():
        variants[name]["mode"] = mode_definition(mode).name
    tables = {"server": server, **_as_tables(config.tuning), "variants": variants}
    document = {"version": CONFIG_VERSION} | {key: table for key, table in tables.items() if table}
    if (start := config.start) is not None:
        document["start"] = {"variant": start} if isinstance(start, str) else _as_tables(start)
    return tomli_w.dumps(document)


def _config_from(tables: dict[str, Any], folder: Path) -> Config:
    check_version(tables.pop("version", CONFIG_VERSION), CONFIG_VERSION)
    tables = _split_quoted_names(tables)
    server = _table("server", tables.pop("server", {}))
    _check_keys(server, ServerSettings.model_fields, "server.")
    variants = _table("variants", tables.pop("variants", {}))
    start = _start_from(tables.pop("start")) if "start" in tables else None
    _check_keys(tables, ["version", "server", "variants", "start", *_TUNING_TABLES], "")
    fields = {
        "tuning": _flattened(tables, ""),
        "variants": {name: _variant_from(name, each) for name, each in variants.items()},
        "variant_modes": {
            name: _variant_mode(name, each["mode"])
            for name, each in variants.items()
            if "mode" in each
        },
        "start": start,
        "server": server,
    }
    try:
        return Config.model_validate(fields, context=folder)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise BadInputError(f"{key} = {first['input']!r:.40}: {first['msg'].lower()}") from None


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInputError(f"{name:.80} must be a table, written [{name:.80}]")
    return value


def _split_quoted_names(table: dict[str, Any]) -> dict[str, Any]:
    """To TOML, "lance.damage" in quotes is one key. To a person it is the same as without."""
    split = {key: value for key, value in table.items() if "." not in key}
    for name in (key for key in table if "." in key):
        heading, _, key = name.partition(".")
        others = _table(heading, split.get(heading, {}))
        if key in others:
            raise BadInputError(f"{name:.80} is given twice")
        split[heading] = {**others, key: table[name]}
    return split


def _check_keys(table: Mapping[str, object], known: Iterable[str], prefix: str) -> None:
    """Full names are offered too, since a right key is often just under the wrong heading."""
    for key in table:
        if key not in known:
            full_names = [*TUNING_VARS, *(f"server.{name}" for name in ServerSettings.model_fields)]
            candidates = {name.partition(".")[2]: name for name in reversed(full_names)}
            candidates |= {name: prefix + name for name in known}
            nearest = candidates[nearest_name(key, candidates)]
            raise BadInputError(f"there is no {prefix}{key:.80}; did you mean {nearest}?")


def _variant_from(name: str, value: object) -> dict[str, object]:
    tables = _split_quoted_names(_table(f"variants.{name}", value))
    _check_keys(tables, ["mode", *_TUNING_TABLES], f"variants.{name:.40}.")
    return _flattened({key: tables[key] for key in tables if key != "mode"}, f"variants.{name}.")


def _variant_mode(name: str, value: object) -> Mode:
    if not isinstance(value, str):
        raise BadInputError(f"variants.{name:.40}.mode must be a name in quotes, not {value!r:.40}")
    return playable_mode(value)


def _start_from(value: object) -> str | dict[str, object]:
    tables = _split_quoted_names(_table("start", value))
    _check_keys(tables, ["variant", *_TUNING_TABLES], "start.")
    if "variant" not in tables:
        return _flattened(tables, "start.")
    if len(tables) > 1:
        raise BadInputError("[start] takes a variant or values, not both")
    if not isinstance(name := tables["variant"], str):
        raise BadInputError(f"start.variant must be a name in quotes, not {name!r:.40}")
    return name


def _flattened(tables: Mapping[str, object], prefix: str) -> dict[str, object]:
    return {
        f"{heading}.{key}": value
        for heading, table in tables.items()
        for key, value in _table(prefix + heading, table).items()
    }


def _as_tables(values: Mapping[str, float]) -> dict[str, dict[str, float]]:
    tables: dict[str, dict[str, float]] = {}
    for name, value in values.items():
        heading, _, key = name.partition(".")
        tables.setdefault(heading, {})[key] = value
    return tables


def _checked(values: Mapping[str, object]) -> dict[str, float]:
    return {name: find_tuning_var(name).check(value) for name, value in values.items()}


def _checked_variant(name: str, changes: Mapping[str, object]) -> dict[str, float]:
    if not name or clean_text(name, MAX_VARIANT_NAME_CHARS) != name:
        raise BadInputError(
            f"a variant's name must be 1 to {MAX_VARIANT_NAME_CHARS} plain characters, "
            f"not {name!r:.40}"
        )
    try:
        return _checked(changes)
    except BadInputError as error:
        raise BadInputError(f"in variant {name}, {error}") from None


def locate_map(name: str, folder: Path, key: str) -> str:
    if not name or not name.isprintable():  # in "maps\new.toml", TOML reads \n as a line break
        raise BadInputError(f"{key} has {name!r:.80}; write a name, or a path with /")
    if not _FILE_MARK.search(name):
        return name
    return str((folder / name.replace("\\", "/")).resolve())


def _split_brain(choice: str) -> tuple[str, str]:
    """`BOT=`, if it is for one bot, and the brain."""
    bot, equals, brain = choice.partition("=")
    return (bot + equals, brain) if equals else ("", choice)


def _portable(name: str, folder: Path) -> str:
    """A file beside the config file is named from there, so that the two can move together."""
    path = Path(name)
    return f"./{path.relative_to(folder).as_posix()}" if path.is_relative_to(folder) else name
