"""Reliable messages. Each travels as a msgpack array: its name, then its fields in order."""

from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from jetfall.shared import squad
from jetfall.shared.builds.version import RELEASE
from jetfall.shared.compiled.source_digest import rules_digest
from jetfall.shared.limits import MAX_CHAT_CHARS, MAX_NAME_CHARS, MAX_PLAYERS, TEAMS
from jetfall.shared.sim.enums import FRAMES, NOBODY
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.util.text import clean_text

MAX_TITLE_CHARS = 64
MAX_BOOKMARK_METRICS = 32
VIEW_PART_BYTES = 512
MAX_FRAME_MS = 60_000.0
MAX_STARS = 5
MAX_INSIGHT_POINTS = 64
INSIGHT_STEPS = 10  # to the metre
MAX_MARKERS = 32
MAX_ZONES = 16
MAX_ZONE_M = 1000.0  # of radius or height
MAX_PANELS = 4
MAX_PANEL_LINES = 8
MAX_MENUS = 16
MAX_MENU_OPTIONS = 64
SPECTATORS = -1  # in place of a team

Name = Annotated[str, AfterValidator(lambda text: clean_text(text, MAX_NAME_CHARS))]
Title = Annotated[str, AfterValidator(lambda text: clean_text(text, MAX_TITLE_CHARS))]
Line = Annotated[str, AfterValidator(lambda text: clean_text(text, MAX_CHAT_CHARS))]
SeatNumber = Annotated[int, Field(ge=0, lt=MAX_PLAYERS)]
SeatOrNobody = Annotated[int, Field(ge=NOBODY, lt=MAX_PLAYERS)]
Team = Annotated[int, Field(ge=0, lt=TEAMS)]
TeamOrSpectators = Annotated[int, Field(ge=SPECTATORS, lt=TEAMS)]
Tick = Annotated[int, Field(ge=0, lt=2**40)]
Count = Annotated[int, Field(ge=0, lt=2**32)]
Token = Annotated[bytes, Field(min_length=16, max_length=16)]
MapHash = Annotated[str, Field(pattern="^[0-9a-f]{8,64}$")]
MetricName = Annotated[str, Field(pattern="^[A-Za-z][A-Za-z0-9_]{0,39}$")]
MetricValue = Annotated[float, Field(ge=-1e15, le=1e15, allow_inf_nan=False)]
Identifier = Annotated[str, Field(pattern="^[a-z_]{0,24}$")]
Metres = Annotated[float, Field(ge=-1e5, le=1e5, allow_inf_nan=False)]
Steps = Annotated[int, Field(ge=-(2**24), le=2**24)]
Polyline = Annotated[list[tuple[Steps, Steps, Steps]], Field(max_length=MAX_INSIGHT_POINTS)]
HotSpots = Annotated[list[tuple[Steps, Steps, Steps, Steps]], Field(max_length=MAX_INSIGHT_POINTS)]
Location = tuple[Metres, Metres, Metres]
ZoneSize = Annotated[float, Field(gt=0, le=MAX_ZONE_M)]
ColourName = Literal["white", "yellow", "green", "red", "blue"]


def _checked_weights(values: list[float]) -> list[float]:
    for weight, value in zip(squad.WEIGHTS, values, strict=bool(values)):
        if not weight.low <= value <= weight.high:
            raise ValueError(f"{weight.name} is out of its range")
    return values


WingSide = Annotated[int, Field(ge=0, lt=len(squad.Side))]
WingStance = Annotated[int, Field(ge=0, lt=len(squad.Stance))]
WingWeights = Annotated[list[float], AfterValidator(_checked_weights)]
OrderNumber = Annotated[int, Field(ge=0, lt=len(squad.OrderKind))]


class Hello(NamedTuple):
    """Sent with the login, as a map. The token lets a player come back to the same score."""

    name: Name
    token: Token
    spectate: bool = False
    # As release 0.1.0 derived them, from the address. They are only compared with stored bans.
    former_tokens: Annotated[tuple[Token, ...], Field(max_length=16)] = ()


# From the server.


class MatchStart(NamedTuple):
    """Snapshots follow once the client answers `Ready`. Any before `first_tick` are stale."""

    number: Count
    server_name: Title
    map_name: Title
    map_hash: MapHash
    first_tick: Tick
    seat: SeatOrNobody
    tuning: dict[str, float]


class MapData(NamedTuple):
    packed: bytes


class TuningChange(NamedTuple):
    tick: Tick
    tuning: dict[str, float]


class RosterRow(NamedTuple):
    seat: SeatNumber
    name: Name
    team: Team
    is_bot: bool


class Roster(NamedTuple):
    """Changes to who is playing. The first on a connection lists everybody."""

    seated: list[RosterRow]
    left: list[SeatNumber]


class ScoreRow(NamedTuple):
    seat: SeatNumber
    score: Count = 0
    kills: Count = 0
    deaths: Count = 0
    assists: Count = 0
    captures: Count = 0
    returns: Count = 0


class Scores(NamedTuple):
    changed: list[ScoreRow]


class Pings(NamedTuple):
    round_trips_ms: list[tuple[SeatNumber, Count]]


class Chat(NamedTuple):
    """From NOBODY with no name, it is the server speaking."""

    seat: SeatOrNobody
    name: Name
    text: Line
    team_only: bool
    call: Identifier = ""  # the name of a quick call, whose words are in `text`
    position: Location | None = None  # of a ping


class Paused(NamedTuple):
    paused: bool


class AskRating(NamedTuple):
    """A match has ended, and the host is comparing variants. It does not say which this was."""


class MateRow(NamedTuple):
    seat: SeatNumber
    role: Identifier
    doing: Identifier
    leader: SeatOrNobody


class TeamReport(NamedTuple):
    """The player's own wingmen, or after `WatchTeam` the whole team, and the standing order."""

    mates: Annotated[list[MateRow], Field(max_length=MAX_PLAYERS)]
    call: OrderNumber
    autopilot: bool


class Insight(NamedTuple):
    """A bot's debug state. Points are in `INSIGHT_STEPS`, and a fourth part is heat in 1/100."""

    seat: SeatNumber
    role: Identifier
    intention: Identifier
    move: Identifier
    heat: HotSpots
    candidates: HotSpots
    chosen_candidate: int
    rollouts: Annotated[list[Polyline], Field(max_length=MAX_INSIGHT_POINTS)]
    chosen_rollout: int
    route: Polyline


class ShowBanner(NamedTuple):
    heading: Title
    detail: Title
    colour: ColourName


class MarkerRow(NamedTuple):
    """With a seat, it follows that player, and `position` is not used."""

    label: Name
    colour: ColourName
    position: Location
    seat: SeatOrNobody


class ZoneRow(NamedTuple):
    """An upright cylinder. `position` is the middle of its floor."""

    label: Name
    colour: ColourName
    position: Location
    radius: ZoneSize
    height: ZoneSize


class PanelRow(NamedTuple):
    """`yes` and `no` label the two keys that answer it, if any do."""

    number: Count
    heading: Title
    lines: Annotated[list[Title], Field(max_length=MAX_PANEL_LINES)]
    end_tick: Tick  # of its countdown, or 0
    yes: Name
    no: Name


class Display(NamedTuple):
    """All that plugins show. It replaces the one before."""

    markers: Annotated[list[MarkerRow], Field(max_length=MAX_MARKERS)]
    zones: Annotated[list[ZoneRow], Field(max_length=MAX_ZONES)]
    panels: Annotated[list[PanelRow], Field(max_length=MAX_PANELS)]


class MenuRow(NamedTuple):
    number: Count
    heading: Title
    options: Annotated[list[Title], Field(max_length=MAX_MENU_OPTIONS)]
    lists_people: bool  # the client adds the other people's names from its roster


class Menus(NamedTuple):
    """All that plugins offer, such as votes to call. It replaces the one before."""

    menus: Annotated[list[MenuRow], Field(max_length=MAX_MENUS)]


# From the client.


class NeedMap(NamedTuple):
    number: Count


class Ready(NamedTuple):
    number: Count


class ChooseLoadout(NamedTuple):
    frame: Annotated[int, Field(ge=0, lt=FRAMES)]
    weapons: Annotated[int, Field(ge=0, lt=2**WEAPONS)]


class ChooseSide(NamedTuple):
    side: TeamOrSpectators


class Say(NamedTuple):
    text: Line
    team_only: bool


class MakeCall(NamedTuple):
    """A quick call, by its name in `shared/calls.py`. Only a ping has a `position`."""

    call: Identifier
    position: Location | None = None


class Bookmark(NamedTuple):
    """Something felt wrong at this tick. `figures` is how the client saw its link."""

    tick: Tick
    note: Line
    figures: Annotated[dict[MetricName, MetricValue], Field(max_length=MAX_BOOKMARK_METRICS)]


class ViewPart(NamedTuple):
    """The next bytes of the packed view log that goes with the bookmark of this tick."""

    tick: Tick
    is_last: bool
    data: Annotated[bytes, Field(max_length=VIEW_PART_BYTES, strict=True)]


class FrameTimes(NamedTuple):
    """Of the client's last few seconds."""

    mean_ms: Annotated[float, Field(ge=0, le=MAX_FRAME_MS)]
    max_ms: Annotated[float, Field(ge=0, le=MAX_FRAME_MS)]


class Rating(NamedTuple):
    stars: Annotated[int, Field(ge=1, le=MAX_STARS)]


class PlanSquad(NamedTuple):
    """A side for each wingman wanted. With no `weights`, each has those of its persona."""

    sides: Annotated[list[WingSide], Field(max_length=squad.MAX_WINGMEN)]
    stance: WingStance
    weights: WingWeights


class Order(NamedTuple):
    call: OrderNumber
    point: Location
    target: SeatOrNobody


class Autopilot(NamedTuple):
    engaged: bool


class WatchTeam(NamedTuple):
    watching: bool


class WatchBot(NamedTuple):
    """A spectator asks for `Insight`, or with NOBODY for no more."""

    seat: SeatOrNobody


class SpectatorCamera(NamedTuple):
    """Where a spectator looks from. Snapshots are most precise near it."""

    position: Location


class ChooseOption(NamedTuple):
    """One of a menu's options, or "yes" or "no" to a panel."""

    number: Count
    option: Title


FROM_SERVER = (
    *(MatchStart, MapData, TuningChange, Roster, Scores, Pings, Chat, Paused, AskRating),
    *(TeamReport, Insight, ShowBanner, Display, Menus),
)
FROM_CLIENT = (
    *(NeedMap, Ready, ChooseLoadout, ChooseSide, Say, Bookmark, ViewPart, FrameTimes, Rating),
    *(PlanSquad, Order, Autopilot, WatchTeam, WatchBot, SpectatorCamera, ChooseOption, MakeCall),
)
_KINDS: dict[str, type] = {kind.__name__: kind for kind in FROM_SERVER + FROM_CLIENT}


@cache
def protocol_version() -> str:
    """Programs with the same one predict and speak alike."""
    return f"{RELEASE}+{rules_digest()}"


def encode(message: tuple[Any, ...]) -> list[Any]:
    return [type(message).__name__, *message]


def decode(value: object, allowed: tuple[type, ...]) -> Any:
    """The message, with its ranges checked and its text cleaned, or None if it is not one."""
    if not isinstance(value, list | tuple) or not value or not isinstance(value[0], str):
        return None
    kind = _KINDS.get(value[0])
    return validate(kind, value[1:]) if kind is not None and kind in allowed else None


def validate(kind: type, fields: object) -> Any:
    try:
        return _adapter(kind).validate_python(fields)
    except ValidationError:
        return None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
