"""A gauntlet's TOML file, checked. docs/gauntlets.md describes each key."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from jetfall.lab.gauntlets.script import MAX_ACTORS, MAX_DURATION_S, MAX_ROUTE_POINTS
from jetfall.lab.gauntlets.variation import MAX_CHOICES, Draw, resolve, seeded_draw
from jetfall.lab.maps import map_for_seed
from jetfall.shared.config import MAX_CONFIG_BYTES, locate_map
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.util.files import check_version, errors_naming, read_toml
from jetfall.shared.util.spelling import nearest_name
from jetfall.shared.util.text import clean_text

SCENE_VERSION = 2
_WEAPON_NAMES = tuple(weapon.name.lower() for weapon in Weapon)
SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "scenes").glob("*.toml"))}
_MAX_NAME_CHARS = 64
_MAX_OFFSET_M = 4000.0
_FIXED_KEYS = ("version", "name", "about", "floor", "difficulty", "expect")

Metres = Annotated[float, Field(ge=-_MAX_OFFSET_M, le=_MAX_OFFSET_M)]
Spread = Annotated[float, Field(ge=0, le=500)]
Degrees = Annotated[float, Field(ge=-360, le=360)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, le=MAX_DURATION_S)]
AnchorName = Literal["home", "away", "middle", "station", "leader", "wingman", "enemy"]
Measure = Literal[
    "station_share", "leash_share", "median_gap_m", "hits", "kills", "deaths", "grabs", "returns",
    "health_share", "damage_taken", "attacker_damage", "leader_damage", "leader_deaths",
    "leader_speed", "enemy_gap_m",
]  # fmt: skip


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                nearest = nearest_name(key, known)
                raise ValueError(f"there is no key {key:.80}; did you mean {nearest}?")
        return table


class PlaceSpec(_Table):
    at: Annotated[list[Metres], Field(min_length=2, max_length=3)]
    anchor: AnchorName = Field("home", alias="from")
    bearing: Degrees = 0.0
    scatter: Spread = 0.0


class PlayerSpec(PlaceSpec):
    facing: Degrees = 0.0
    speed: Annotated[float, Field(ge=0, le=100)] = 0.0
    frame: Literal["strider", "ranger", "bulwark"] = "strider"
    health: Annotated[float, Field(ge=0.01, le=1)] = 1.0
    energy: Share = 1.0
    weapon: Literal[_WEAPON_NAMES] | None = None  # type: ignore[valid-type]


class WingmanSpec(PlayerSpec):
    side: Literal["left", "right", "behind"] = "left"
    stance: Literal["shadow", "flank", "screen", "free"] = "shadow"


class ActorSpec(PlayerSpec):
    conduct: Literal["still", "sentry", "route", "bot"] = "still"
    route: Annotated[list[PlaceSpec], Field(max_length=MAX_ROUTE_POINTS)] = []

    @model_validator(mode="after")
    def _check_route(self) -> Self:
        if (self.conduct == "route") != bool(self.route):
            raise ValueError('a route and conduct = "route" go together')
        return self


class EnemySpec(ActorSpec):
    enters: Seconds = 0.0
    leaves: Seconds | None = None
    shoots: Seconds | None = None


class OrderSpec(PlaceSpec):
    call: Literal["form_up", "hold_here", "take_that", "screen_ahead", "go_home"]
    time: Seconds = 0.0


class Expectation(_Table):
    measure: Measure
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least or at_most")
        return self

    def is_met(self, value: float | None) -> bool:
        if value is None or (self.at_least is not None and value < self.at_least):
            return False
        return self.at_most is None or value <= self.at_most


class GauntletScene(_Table):
    """As loaded, whatever varies has its first value. `for_seed` gives the scene of one run."""

    version: int = SCENE_VERSION
    name: str
    about: str = ""
    floor: Share
    map: str = "highland"
    duration: Annotated[float, Field(ge=0.1, le=MAX_DURATION_S)]
    delay: Seconds = 0.0
    shift: Spread = 0.0
    bearing: Degrees = 0.0
    difficulty: Literal["easy", "normal", "hard"] = "normal"
    leader: ActorSpec
    wingman: WingmanSpec
    enemies: Annotated[list[EnemySpec], Field(max_length=MAX_ACTORS - 2)] = []
    dropped_flag: PlaceSpec | None = None
    order: OrderSpec | None = None
    expect: Annotated[list[Expectation], Field(min_length=1, max_length=len(get_args(Measure)))]
    _source: tuple[dict[str, Any], Path] | None = PrivateAttr(None)

    def for_seed(self, seed: int) -> "GauntletScene":
        scene = self
        if self._source:
            with errors_naming(self.name):
                scene = _drawn_scene(*self._source, seeded_draw(seed))
        return scene.model_copy(update={"map": map_for_seed(scene.map, seed)})

    @model_validator(mode="after")
    def _check_anchors(self) -> Self:
        players = ("leader", "wingman", "enemy")
        if self.leader.anchor in players or self.wingman.anchor in players[1:]:
            raise ValueError(
                "the leader is placed from the map, and the wingman from it or the map"
            )
        routes = (actor.route for actor in (self.leader, *self.enemies))
        places = (*self.enemies[:1], self.order, self.dropped_flag, *chain(*routes))
        from_enemy = [place for place in places if place and place.anchor == "enemy"]
        if from_enemy and (not self.enemies or from_enemy[0] is self.enemies[0]):
            raise ValueError('from = "enemy" needs a first enemy that is placed from elsewhere')
        if self.delay + self.duration > MAX_DURATION_S:
            raise ValueError(f"delay and duration add up to at most {MAX_DURATION_S:g} s")
        return self


def load_scene(spec: str) -> GauntletScene:
    """`spec` is a shipped gauntlet's name, or the path of a file."""
    path = SHIPPED.get(spec, Path(spec))
    with errors_naming(spec):
        if not path.suffix and len(path.parts) <= 1:
            nearest = nearest_name(spec, SHIPPED)
            raise BadInputError(f"there is no such gauntlet; did you mean {nearest}?")
        return _scene_from(read_toml(path, MAX_CONFIG_BYTES), path)


def _scene_from(tables: dict[str, Any], path: Path) -> GauntletScene:
    check_version(tables.get("version", SCENE_VERSION), SCENE_VERSION)
    scene = _drawn_scene(tables, path, lambda key: 0.0)
    if resolve(tables, lambda key: 0.0) != tables:
        for step in range(1, MAX_CHOICES + 1):  # so every choice, and both ends of every range
            _drawn_scene(tables, path, lambda key, share=step / MAX_CHOICES: share)  # type: ignore[misc]
        scene._source = tables, path
    return scene


def _drawn_scene(tables: dict[str, Any], path: Path, draw: Draw) -> GauntletScene:
    def checked_draw(key: str) -> float:
        if (table := key.partition(".")[0]) in _FIXED_KEYS:
            raise BadInputError(f"{table} cannot vary")
        return draw(key)

    try:
        scene = GauntletScene.model_validate({"name": path.stem, **resolve(tables, checked_draw)})
    except ValidationError as error:
        raise BadInputError(_described(error.errors()[0])) from None
    name = clean_text(scene.name, _MAX_NAME_CHARS)
    return scene.model_copy(update={"name": name, "map": locate_map(scene.map, path.parent, "map")})


def _described(error: Any) -> str:
    where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if error["type"] == "missing":
        return f"{where} is missing"
    if error["type"] == "value_error":
        return f"in {where}, {error['ctx']['error']}" if where else str(error["ctx"]["error"])
    message = "it must be a table" if error["type"] == "model_type" else error["msg"].lower()
    return f"{where} = {error['input']!r:.40}: {message}"
