"""A match that is logged, or drawn, while it is measured."""

import json
from typing import BinaryIO

from jetfall.lab.matches import Figures, MatchJob, new_game, play
from jetfall.lab.telemetry import Row, Telemetry


def watch_match(job: MatchJob, log: BinaryIO | None, picture: BinaryIO | None) -> Figures:
    rows: list[Row] = []

    def write(row: Row) -> None:
        if log:
            log.write(json.dumps(row).encode() + b"\n")
        if picture:
            rows.append(row)

    game = new_game(job)
    telemetry = Telemetry(game, write)
    figures = play(job, game, telemetry.after_tick)
    telemetry.finish()
    if picture:
        from jetfall.lab.plot import plot_match  # matplotlib is slow to import

        plot_match(game.stage.game_map, rows, picture)
    return figures
