"""State blocks: a second or two of every table. A file's head says what its columns are."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.blocks import Block, BlockKind
from jetfall.shared.recording.column_codec import (
    MAX_CELLS,
    Grid,
    GridShape,
    decode_grid,
    encode_grid,
)
from jetfall.shared.recording.documents import parse
from jetfall.shared.recording.rows import EVENTS, SORTED_BY, TABLES, TEAM_COUNT

MAX_BLOCK_TICKS = 256

Table = dict[str, NDArray[Any]]  # columns by name, in metres, seconds, turns and shares
Shapes = dict[str, tuple[Annotated[int, Field(ge=0, le=MAX_CELLS)], bytes]]
_DETAIL_CHOICES = np.array([max(1, len(words)) for words in EVENTS.values()])


class StoredColumn(NamedTuple):
    name: str
    steps: Annotated[int, Field(ge=1, le=2**31)]
    order: Literal[1, 2]
    words: list[str]


TableLayout = dict[str, list[StoredColumn]]


class Chunk(NamedTuple):
    tick: int
    ticks: int
    players: Table
    shots: Table
    teams: Table  # each column is sides by ticks
    events: Table

    @property
    def end_tick(self) -> int:
        return self.tick + self.ticks


@cache
def current_layout() -> TableLayout:
    return {
        table: [
            StoredColumn(n, c.steps, c.order, list(c.words)) for n, c in row.field_specs.items()
        ]
        for table, row in TABLES.items()
    }


def sort_rows(table: str, rows: bytes) -> Grid:
    """From row records in the order of their ticks."""
    names = list(TABLES[table].field_specs)
    cells = np.frombuffer(rows, np.int64).reshape(-1, len(names))
    order = np.lexsort([cells[:, names.index(key)] for key in reversed(SORTED_BY[table])])
    return np.ascontiguousarray(cells[order].T)


def state_block(tick: int, ticks: int, tables: Mapping[str, bytes]) -> Block:
    shapes, parts = {}, []
    for table, rows in tables.items():
        shapes[table], part = encode_grid(
            sort_rows(table, rows), _second_order(current_layout()[table])
        )
        parts.append(part)
    return Block(BlockKind.STATE, tick, ticks, shapes, b"".join(parts))


def read_grids(block: Block, layout: TableLayout) -> dict[str, Grid]:
    grids, at = {}, 0
    for table, fields in parse(Shapes, block.document, "a table").items():
        shape = GridShape(*fields)
        if table in TABLES:
            data = block.blob[at : at + shape.size_bytes]
            grids[table] = decode_grid(shape, data, _second_order(layout[table]))
        at += shape.size_bytes
    if missing := TABLES.keys() - grids:
        raise BadInputError(f"the table of {min(missing)} is missing")
    return grids


def read_chunk(block: Block, layout: TableLayout) -> Chunk:
    """Every value that comes back is in its column's range, so it may be used as an index."""
    grids = read_grids(block, layout)
    tables = {table: _named(table, grid, layout[table]) for table, grid in grids.items()}
    ticks = np.arange(block.tick, block.tick + block.ticks)
    for table, columns in tables.items():
        if np.any((columns["tick"] < ticks[0]) | (columns["tick"] > ticks[-1])):
            raise BadInputError(f"the table of {table} has a tick from outside its block")
    if not np.array_equal(tables["teams"]["tick"], np.tile(ticks, TEAM_COUNT)):
        raise BadInputError("the table of teams lacks a tick")
    if np.any(tables["events"]["detail"] >= _DETAIL_CHOICES[tables["events"]["kind"]]):
        raise BadInputError("an event's detail is out of range")
    tables["teams"] = {name: each.reshape(TEAM_COUNT, -1) for name, each in tables["teams"].items()}
    return Chunk(block.tick, block.ticks, **tables)


def check_layout(layout: TableLayout) -> None:
    for table, row in TABLES.items():
        if missing := row.field_specs.keys() - {column.name for column in layout.get(table, [])}:
            raise BadInputError(f"the table of {table} has no column {min(missing)}")


def rows_where(table: Table, chosen: NDArray[Any] | slice) -> Table:
    return {name: values[chosen] for name, values in table.items()}


def vectors(table: Table, prefix: str = "") -> NDArray[np.float64]:
    """Positions, or velocities for the prefix `v`, with the axis last."""
    return np.stack([table[prefix + axis] for axis in "xyz"], axis=-1)


def _second_order(columns: list[StoredColumn]) -> NDArray[np.bool_]:
    return np.array([column.order == 2 for column in columns])


def _named(table: str, grid: Grid, stored: list[StoredColumn]) -> Table:
    known, named = TABLES[table].field_specs, {}
    lows, highs = (grid.min(axis=1), grid.max(axis=1)) if grid.size else (None, None)
    for index, (name, steps, *_) in enumerate(stored):
        if (column := known.get(name)) is None:
            continue
        if lows is not None and not column.low <= lows[index] <= highs[index] <= column.high:  # type: ignore[index]
            raise BadInputError(f"the column {name} of {table} is out of range")
        named[name] = grid[index] if column.steps == 1 else grid[index] / steps
    return named
