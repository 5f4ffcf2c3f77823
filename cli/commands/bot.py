"""`jetfall bot`: a bot that joins a server over the network, as a player does."""

import math
from contextlib import suppress
from typing import Annotated

from typer import Option

from jetfall.cli.options.common import Address, Password, invite_from
from jetfall.cli.output import JsonOption, prepare_kernels, print_result
from jetfall.shared.errors import BadInputError


def bot(
    address: Address,
    brain: Annotated[
        str, Option(help="A Python bot's .py file, scripted, trained or a policy file.")
    ] = "scripted",
    name: Annotated[str, Option(help="In the match.")] = "Bot",
    password: Password = None,
    difficulty: Annotated[str, Option(help="easy, normal or hard.")] = "normal",
    seed: Annotated[int, Option(min=0, help="Of its random choices.")] = 1,
    duration: Annotated[float | None, Option(help="Seconds. Default: until Ctrl-C.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Join a server with no window, let a bot play, and print its score in the last match."""
    from jetfall.netbench.headless import BrainPlayer, Peer, Scene, play
    from jetfall.shared.wire.messages import ScoreRow

    if duration is not None and not duration > 0:
        raise BadInputError(f"the duration must be above 0 s, not {duration:g}")
    invite, player = invite_from(address, password), BrainPlayer(brain, difficulty, seed)
    row = ScoreRow(0)

    def play_tick(peer: Peer, scene: Scene) -> None:
        nonlocal row
        player(peer, scene)
        row = peer.core.scores.get(peer.seat, row)

    prepare_kernels()
    with suppress(KeyboardInterrupt):
        play(invite, play_tick, duration or math.inf, name)
    print_result({key: value for key, value in row._asdict().items() if key != "seat"}, as_json)
