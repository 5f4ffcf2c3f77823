"""Tuning variables by name, such as `strider.lateral_jet_control`, with their ranges checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jetfall.shared.compiled.record import SLOT_BYTES, Record
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.tuning import (
    BY_WEAPON,
    FrameTuning,
    Tuning,
    TuningSpec,
    WeaponTuning,
)
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.util.spelling import nearest_name


@dataclass(frozen=True)
class TuningVar:
    name: str
    default: float
    low: float
    high: float
    unit: str
    meaning: str
    whole: bool
    slot: int

    def check(self, value: object) -> float:
        if isinstance(value, bool) and (self.low, self.high) == (0, 1):
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise BadInputError(f"{self.name} must be a number, not {value!r:.40}")
        if not self.low <= value <= self.high:
            allowed = f"{self.low:g} to {self.high:g} {self.unit}".rstrip()
            raise BadInputError(f"{self.name} must be from {allowed}, not {value!r:.40}")
        if self.whole and value != int(value):
            raise BadInputError(f"{self.name} must be a whole number, not {value}")
        return int(value) if self.whole else float(value)

    def _slots(self, tuning: Tuning) -> Any:
        return memoryview(tuning).cast("B").cast("q" if self.whole else "d")

    def read(self, tuning: Tuning) -> float:
        value: float = self._slots(tuning)[self.slot]
        return value

    def write(self, tuning: Tuning, value: object) -> None:
        self._slots(tuning)[self.slot] = self.check(value)


def _offset(record: type[Record], field: str) -> int:
    return int(record.dtype.fields[field][1])  # type: ignore[index]


def _defaults_of(field: str, declared: TuningSpec, row: Frame | Weapon | None) -> dict[str, Any]:
    """By name, one for each slot of the field. It is None where the field does not apply."""
    if row is None:
        return {field: declared.default}
    if isinstance(row, Weapon):
        return {field: row.definition.tuning.get(field)}
    if declared.default is BY_WEAPON:
        return {f"{field}_{w.name.lower()}": getattr(w.definition, field)[row] for w in Weapon}
    return {field: declared.default[row]}


def _section(
    name: str, record: type[Record], offset: int, row: Frame | Weapon | None
) -> Iterator[TuningVar]:
    if isinstance(row, Weapon) and (
        unknown := set(row.definition.tuning) - set(record.field_specs)
    ):
        raise ValueError(f"{name} has a value that no weapon can have: {min(unknown)}")
    declared: TuningSpec
    for field, declared in record.field_specs.items():
        named = {f"{name}.{key}": each for key, each in _defaults_of(field, declared, row).items()}
        whole = record.dtype[field].base.kind == "i"
        first_slot = (offset + _offset(record, field)) // SLOT_BYTES
        for slot, (full_name, value) in enumerate(named.items(), first_slot):
            if value is not None:
                value = value if whole else float(value)
                yield TuningVar(full_name, value, *declared[1:5], whole, slot)  # type: ignore[call-arg]


def _all_variables() -> Iterator[TuningVar]:
    for name in ("movement", "match", "points", "deathmatch", "rabbit"):
        yield from _section(name, Tuning.__annotations__[name], _offset(Tuning, name), None)
    for field, record, rows in (("frames", FrameTuning, Frame), ("weapons", WeaponTuning, Weapon)):
        for row in rows:
            offset = _offset(Tuning, field) + row * record.dtype.itemsize
            yield from _section(row.name.lower(), record, offset, row)


TUNING_VARS = {variable.name: variable for variable in _all_variables()}


def find_tuning_var(name: str) -> TuningVar:
    if name not in TUNING_VARS:
        nearest = nearest_name(str(name), TUNING_VARS)
        raise BadInputError(f"there is no tuning value {name!r:.80}; did you mean {nearest}?")
    return TUNING_VARS[name]


def _defaults() -> Tuning:
    tuning = Tuning()
    for variable in TUNING_VARS.values():
        variable.write(tuning, variable.default)
    return tuning


_DEFAULTS = _defaults()


def make_tuning(changes: Mapping[str, object] | None = None) -> Tuning:
    """The defaults, with these values changed."""
    tuning = _DEFAULTS.clone()
    for name, value in (changes or {}).items():
        find_tuning_var(name).write(tuning, value)
    return tuning


def changes_in(tuning: Tuning) -> dict[str, float]:
    """The values that differ from the defaults."""
    values = {name: variable.read(tuning) for name, variable in TUNING_VARS.items()}
    return {name: value for name, value in values.items() if value != TUNING_VARS[name].default}
