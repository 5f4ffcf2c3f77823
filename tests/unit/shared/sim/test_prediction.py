"""A client that steps only its own seat gets the very bits that the server does."""

import numpy as np
import pytest

from jetfall.shared.sim.enums import EventKind, Frame
from jetfall.shared.sim.player_step import predict_seat
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.unit.shared.sim.helpers import Game, M
from tests.unit.shared.sim.random_match import random_inputs

TICKS = 1500
CLUTTER = [
    shape(M + x, M + y, 14, 6, 8, z=arenas.hills(M + x, M + y) - 2, yaw=x + y)
    for shape, x in ((arenas.box, -20), (arenas.ramp, 15))
    for y in (-30, 10, 40)
]
ARENA = arenas.shaped(arenas.hills, *CLUTTER)
LOADOUTS = [
    (frame, weapon)
    for frame in Frame
    for weapon in Weapon
    if frame == {Weapon.LANCE: Frame.STRIDER, Weapon.MORTAR: Frame.BULWARK}.get(weapon, frame)
]


def foreseeable(player, with_flights):
    pawn = player.pawn
    flights = bytes(player.projectiles) if with_flights else None
    return bytes(pawn.body), bytes(pawn.arms), flights, pawn.protected_until


@pytest.mark.parametrize(("frame", "weapon"), LOADOUTS)
@pytest.mark.parametrize("rewind_ticks", [0, 16])
def test_prediction_matches_the_server_bit_for_bit(frame, weapon, rewind_ticks):
    """With a rewind, the server flies projectiles ahead of the client."""
    game = Game(
        ARENA,
        {
            f"{frame.name.lower()}.health": 20,
            "match.protection": 2,
            "match.projectile_rewind": rewind_ticks,
        },
    )
    game.join(100, 900, team=1)
    player = game.join(frame=frame, weapon=weapon)
    client = game.world.clone()
    client.authoritative = False
    columns = random_inputs(np.random.default_rng([frame, weapon]), TICKS, 1)
    columns["weapon"][: TICKS * 2 // 3] = weapon
    for tick in range(TICKS):
        player.hold(**{name: column[tick, 0] for name, column in columns.items()})
        game.step()
        predict_seat(client, ARENA, player.seat, player.input)
        predicted = foreseeable(client.players[player.seat], not rewind_ticks)
        assert predicted == foreseeable(player.player, not rewind_ticks), tick

    fired = game.events(EventKind.SHOT) + game.events(EventKind.BEAM)
    assert sum(event.detail == weapon for event in fired) >= 5
    own_blasts = [hit for hit in game.events(EventKind.HIT) if hit.detail == weapon]
    assert bool(own_blasts) or weapon != Weapon.IMPULSE
    assert client.players[player.seat].pawn.health == 20
