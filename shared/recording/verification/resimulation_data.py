"""What `--verify` needs: keyframes, inputs, commands and hashes, in this release's own records."""

import hashlib
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from jetfall.shared.compiled.record import SLOT_BYTES
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PROJECTILES_PER_PLAYER
from jetfall.shared.recording.blocks import Block, BlockKind
from jetfall.shared.recording.capture import SeatInput
from jetfall.shared.recording.column_codec import GridShape, decode_grid, encode_grid
from jetfall.shared.recording.documents import parse
from jetfall.shared.sim.match import Command, Seat
from jetfall.shared.sim.state import Player, Projectile, World

_SLOTS = SeatInput.dtype.itemsize // SLOT_BYTES
_SECOND_ORDER = np.arange(_SLOTS) == 0  # the tick
_COMMANDS = {kind.__name__: kind for kind in get_args(Command)}


class ResimulationData(NamedTuple):
    inputs: NDArray[Any]  # of `SeatInput`
    commands: list[tuple[int, Command]]  # each with the tick that it comes before
    state_hash: str  # after the last tick; empty if the world had moved on


class _Stored(NamedTuple):
    rows: Annotated[int, Field(ge=0)]
    widths: bytes
    commands: list[tuple[int, str, Any]]
    state_hash: str


def live_hash(world: World) -> str:
    """Leaves out empty seats and slots, and the rings of old hitboxes and events."""
    digest = hashlib.sha256(b"%d %d" % (world.tick, world.events.count))
    digest.update(bytes(world.tuning) + bytes(world.match_state))
    for seat in range(world.seat_limit):
        player = world.players[seat]
        unused_slots = MAX_PROJECTILES_PER_PLAYER - player.projectiles.count  # which come last
        used_bytes = Player.dtype.itemsize - unused_slots * Projectile.dtype.itemsize
        digest.update(memoryview(player).cast("B")[:used_bytes])
    return digest.hexdigest()[:16]


def resimulation_block(tick: int, ticks: int, resimulation: ResimulationData) -> Block:
    cells = resimulation.inputs.view(np.int64).reshape(-1, _SLOTS)
    by_seat = cells.take(np.argsort(resimulation.inputs["seat"], kind="stable"), axis=0)
    shape, blob = encode_grid(by_seat.T, _SECOND_ORDER)
    commands = [(at, type(command).__name__, command) for at, command in resimulation.commands]
    return Block(
        BlockKind.PROOF, tick, ticks, _Stored(*shape, commands, resimulation.state_hash), blob
    )


def read_resimulation_data(block: Block) -> ResimulationData:
    stored: _Stored = parse(_Stored, block.document, "a block of inputs")
    grid = decode_grid(GridShape(stored.rows, stored.widths), block.blob, _SECOND_ORDER)
    commands = [(tick, _read_command(name, fields)) for tick, name, fields in stored.commands]
    inputs = np.frombuffer(bytearray(grid.T.tobytes()), SeatInput.dtype)
    return ResimulationData(inputs, commands, stored.state_hash)


def _read_command(name: str, fields: object) -> Command:
    if name not in _COMMANDS:
        raise BadInputError("a command is damaged")
    command: Command = parse(_COMMANDS[name], fields, "a command")
    if isinstance(command, Seat) and command.tally:  # parsing made every count a float
        counts = {key: int(n) if n.is_integer() else n for key, n in command.tally.items()}
        return command._replace(tally=counts)
    return command
