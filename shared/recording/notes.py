"""The head of a recording, and its notes: all that is not a table. The names are frozen.

Each is stored as a map. Text is cleaned as it is read, since a file may come from anybody.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from jetfall.shared.recording.documents import parse
from jetfall.shared.recording.rows import MAX_TICK, NO_SEAT, SEATS, TEAM_COUNT
from jetfall.shared.recording.tables import Name, TableLayout, Words
from jetfall.shared.util.text import clean_text

MAX_STARS = 5
_MAX_VALUES = 1024

Line = Annotated[str, AfterValidator(lambda text: clean_text(text, 1000))]
Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]
SeatOrNone = Annotated[int, Field(ge=NO_SEAT, lt=SEATS)]
Number = Annotated[float, Field(ge=-1e15, le=1e15)]
Values = Annotated[dict[Name, Number], Field(max_length=_MAX_VALUES)]


@dataclass(frozen=True)
class RecordingHeader:
    release: Name
    rules: Name  # a digest, which explains a failure of `--verify`
    started_at: Annotated[float, Field(ge=0, le=2**34)]  # seconds since 1970, UTC
    server: Name
    map: Name
    tick_s: Annotated[float, Field(ge=0.001, le=1)]
    default_tuning: Values
    tables: TableLayout
    event_details: dict[str, Words]
    weapon_kinds: dict[Name, Name] = field(default_factory=dict)
    mode: Name = "ctf"
    seed: Name | None = None  # as text, since it may be too large for msgpack
    by_client: bool = False  # it holds what one client was sent, and no inputs


@dataclass(frozen=True)
class Note:
    tick: Tick


@dataclass(frozen=True)
class PlayerJoined(Note):
    """A player came or changed team. All are listed again whenever recording resumes."""

    seat: Annotated[int, Field(ge=0, lt=SEATS)]
    name: Name
    team: Annotated[int, Field(ge=0, lt=TEAM_COUNT)]
    is_bot: bool


@dataclass(frozen=True)
class PlayerLeft(Note):
    seat: SeatOrNone


@dataclass(frozen=True)
class OwnSeat(Note):
    """In a client's recording, the seat that it plays from now on. A spectator has none."""

    seat: SeatOrNone


@dataclass(frozen=True)
class ChatLine(Note):
    seat: SeatOrNone
    name: Name
    text: Line
    team_only: bool
    call: Name = ""  # the name of a quick call
    position: tuple[Number, Number, Number] | None = None  # of a ping


@dataclass(frozen=True)
class TuningChanged(Note):
    changes: Values  # from the head's defaults


@dataclass(frozen=True)
class VariantChanged(Note):
    name: Name | None


@dataclass(frozen=True)
class BookmarkNote(Note):
    seat: SeatOrNone
    name: Name
    text: Line
    figures: Values


@dataclass(frozen=True)
class RatingNote(Note):
    seat: SeatOrNone
    name: Name
    variant: Name | None
    stars: Annotated[int, Field(ge=1, le=MAX_STARS)]


@dataclass(frozen=True)
class LinkSample(Note):
    seat: SeatOrNone
    name: Name
    figures: Values


@dataclass(frozen=True)
class DisplayChanged(Note):
    """All that plugins show from now on. Each item is a map, with its message's field names."""

    markers: list[dict[str, Any]]
    zones: list[dict[str, Any]]
    panels: list[dict[str, Any]]


@dataclass(frozen=True)
class BannerShown(Note):
    seat: SeatOrNone  # who saw it, or with none, everybody
    heading: Name
    detail: Name
    colour: Name


_KINDS: dict[str, type[Note]] = {
    "seated": PlayerJoined,
    "left": PlayerLeft,
    "own_seat": OwnSeat,
    "said": ChatLine,
    "tuned": TuningChanged,
    "variant": VariantChanged,
    "bookmark": BookmarkNote,
    "rating": RatingNote,
    "link": LinkSample,
    "display": DisplayChanged,
    "banner": BannerShown,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def write_notes(notes: list[Note]) -> list[tuple[str, dict[str, Any]]]:
    return [(_NAMES[type(note)], _stored_fields(note)) for note in notes]


def _stored_fields(note: Note) -> dict[str, Any]:
    """Those that have their default are left out."""
    defaults = vars(type(note))
    return {k: v for k, v in vars(note).items() if k not in defaults or v != defaults[k]}


def read_notes(document: object) -> list[Note]:
    """Kinds that a later release adds are passed over."""
    listed = parse(list[tuple[str, Any]], document, "a list of notes")
    return [parse(_KINDS[kind], fields, "a note") for kind, fields in listed if kind in _KINDS]
