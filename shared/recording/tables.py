"""State blocks: a second or two of every table. A file's head says what its columns are."""

from collections.abc import Callable, Mapping, Set
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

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
from jetfall.shared.recording.rows import COLUMNS, MAX_WORDS, SORTED_BY, TABLES, TEAM_COUNT
from jetfall.shared.util.text import clean_text

MAX_BLOCK_TICKS = 256

Table = dict[str, NDArray[Any]]  # columns by name, in metres, seconds, turns and shares
Shapes = dict[str, tuple[Annotated[int, Field(ge=0, le=MAX_CELLS)], bytes]]
Name = Annotated[str, AfterValidator(lambda text: clean_text(text, 80))]
Words = Annotated[list[Name], Field(max_length=MAX_WORDS)]


class StoredColumn(NamedTuple):
    name: str
    steps: Annotated[int, Field(ge=1, le=2**31)]
    order: Literal[1, 2]
    words: Words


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
        table: [StoredColumn(n, c.steps, c.order, list(c.words)) for n, c in columns.items()]
        for table, columns in COLUMNS.items()
    }


def pack_rows(table: str, columns: Table) -> bytes:
    """Row records, from columns in their units. A value out of its column's range is clamped."""
    specs = COLUMNS[table]
    steps, lows, highs = np.array([(c.steps, c.low, c.high) for c in specs.values()]).T
    cells = np.nan_to_num(np.column_stack([columns[name] for name in specs]) * steps)
    return bytes(np.rint(cells).clip(lows, highs).astype(np.int64).tobytes())


def sort_rows(table: str, rows: bytes) -> Grid:
    """From row records in the order of their ticks."""
    names = list(COLUMNS[table])
    cells = np.frombuffer(rows, np.int64).reshape(-1, len(names))
    order = np.lexsort([cells[:, names.index(key)] for key in reversed(SORTED_BY[table])])
    return cells.take(order, axis=0).T


def state_block(tick: int, ticks: int, tables: Mapping[str, bytes]) -> Block:
    shapes, parts = {}, []
    for table, rows in tables.items():
        shapes[table], part = encode_grid(sort_rows(table, rows), _current_second_order(table))
        parts.append(part)
    return Block(BlockKind.STATE, tick, ticks, shapes, b"".join(parts))


def read_grids(
    block: Block, layout: TableLayout, wanted: Set[str] = TABLES.keys()
) -> dict[str, Grid]:
    grids, at = {}, 0
    for table, fields in parse(Shapes, block.document, "a table").items():
        shape = GridShape(*fields)
        if table in wanted:
            data = block.blob[at : at + shape.size_bytes]
            grids[table] = decode_grid(shape, data, _second_order(layout[table]))
        at += shape.size_bytes
    if missing := wanted - grids.keys():
        raise BadInputError(f"the table of {min(missing)} is missing")
    return grids


def read_chunk(block: Block, layout: TableLayout, translate: Callable[[str, Grid], Table]) -> Chunk:
    """Every value that comes back is in its column's range, so it may be used as an index."""
    grids = read_grids(block, layout)
    tables = {table: translate(table, grid) for table, grid in grids.items()}
    ticks = np.arange(block.tick, block.tick + block.ticks)
    for table, columns in tables.items():
        if np.any((columns["tick"] < ticks[0]) | (columns["tick"] > ticks[-1])):
            raise BadInputError(f"the table of {table} has a tick from outside its block")
    if not np.array_equal(tables["teams"]["tick"], np.tile(ticks, TEAM_COUNT)):
        raise BadInputError("the table of teams lacks a tick")
    tables["teams"] = {name: each.reshape(TEAM_COUNT, -1) for name, each in tables["teams"].items()}
    return Chunk(block.tick, block.ticks, **tables)


def rows_where(table: Table, chosen: NDArray[Any] | slice) -> Table:
    return {name: values[chosen] for name, values in table.items()}


def vectors(table: Table, prefix: str = "") -> NDArray[np.float64]:
    """Positions, or velocities for the prefix `v`, with the axis last."""
    return np.stack([table[prefix + axis] for axis in "xyz"], axis=-1)


@cache
def _current_second_order(table: str) -> NDArray[np.bool_]:
    return _second_order(current_layout()[table])


def _second_order(columns: list[StoredColumn]) -> NDArray[np.bool_]:
    return np.array([column.order == 2 for column in columns])
