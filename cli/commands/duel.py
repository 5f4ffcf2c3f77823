"""`jetfall duel`: one bot against one opponent, to measure how it fights."""

from typing import Annotated, Any

import typer

from jetfall.cli.options.common import FirstSeed, Runs
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress

_BRAINS = "scripted, trained, untrained, a policy file, a Python bot, chaser or idle."
_PERSONAS = "steady, aggressive, cautious or restless."
_Difficulty = Annotated[
    str | None, typer.Option(help="easy, normal or hard. Default: the config's, or normal.")
]


@with_config_options
def duel(
    setup: MatchSetup,
    brain: Annotated[
        str | None, typer.Option(help=f"{_BRAINS} Default: the config's, or scripted.")
    ] = None,
    persona: Annotated[str, typer.Option(help=_PERSONAS)] = "steady",
    difficulty: _Difficulty = None,
    dodge: Annotated[bool, typer.Option(help="Whether the bot heeds incoming fire.")] = True,
    opponent: Annotated[str, typer.Option(help=_BRAINS)] = "chaser",
    opponent_persona: Annotated[str, typer.Option(help=_PERSONAS)] = "steady",
    opponent_difficulty: _Difficulty = None,
    duration: Annotated[float, typer.Option(help="Game seconds of each duel.")] = 60.0,
    seed: FirstSeed = 1,
    runs: Runs = 16,
    escapes: Annotated[
        bool, typer.Option("--escapes", help="Run the sweep of escapes from walls instead.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Fight duels in a walled yard, with bodies ten times as tough, and report on the bot."""
    if escapes:
        print_result(_sweep_escapes(seed, setup.tuning), as_json)
        return
    from jetfall.lab.duels import Combatant, DuelJob, run_duel, summarise_duels

    bot = Combatant(brain or setup.brain("scripted"), persona, setup.difficulty(difficulty), dodge)
    other = Combatant(opponent, opponent_persona, setup.difficulty(opponent_difficulty))
    jobs = [DuelJob(bot, other, duration, seed + run, setup.tuning) for run in range(runs)]
    prepare_kernels()
    results = []
    with progress("Duelling", runs) as show:
        for job in jobs:
            results.append(run_duel(job))
            show(len(results))
    print_result(summarise_duels(results), as_json)


def _sweep_escapes(seed: int, tuning: dict[str, float]) -> dict[str, Any]:
    from jetfall.lab.duels.escapes import escape_starts, run_escape, summarise_escapes

    prepare_kernels()
    starts, cards = escape_starts(), []
    with progress("Escaping", len(starts)) as show:
        for number, start in enumerate(starts):
            cards.append(run_escape(start, seed + number, tuning))
            show(len(cards))
    return summarise_escapes(cards)
