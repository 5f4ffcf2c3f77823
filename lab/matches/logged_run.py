"""Runs a match while writing its telemetry, its plot or both."""

import json
from typing import BinaryIO

from jetfall.lab.matches.run import MatchJob, Metrics, new_game, play
from jetfall.lab.matches.telemetry import Row, Telemetry


def run_logged_match(job: MatchJob, log: BinaryIO | None, picture: BinaryIO | None) -> Metrics:
    rows: list[Row] = []

    def write(row: Row) -> None:
        if log:
            log.write(json.dumps(row).encode() + b"\n")
        if picture:
            rows.append(row)

    game = new_game(job)
    telemetry = Telemetry(game, write)
    figures = play(job, game, telemetry.after_tick, telemetry.stats)
    telemetry.finish()
    if picture:
        from jetfall.lab.matches.plot import plot_match  # matplotlib is slow to import

        plot_match(game.stage.game_map, rows, picture)
    return figures
