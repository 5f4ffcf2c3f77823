"""The config file from which a server starts as this one stands now."""

from collections.abc import Sequence
from pathlib import Path

from jetfall.bots.policy.registry import DEFAULT_BRAIN, NAMED_BRAINS, PolicyAssignment
from jetfall.server.core.match.game import Game
from jetfall.server.core.playtest import Playtest
from jetfall.shared.config import MAX_ROTATION_MAPS, Config, ServerSettings
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.user_code.loading import is_python_file


def current_config(
    game: Game,
    playtest: Playtest,
    maps: Sequence[str],
    modes: Sequence[Mode],
    rules: ServerSettings,
) -> Config:
    """`maps` and their `modes` are in the order of play, from the present one.

    Of `rules`, only the choice of built-in plugins is used.
    """
    settings, names = game.settings, [mode_definition(mode).name for mode in modes]
    server = ServerSettings(
        name=settings.name,
        maps=[_whole_path(spec) for spec in maps[:MAX_ROTATION_MAPS]],
        mode=names[:MAX_ROTATION_MAPS] if len(set(names)) > 1 else names[:1],
        bots=game.wanted_players,
        max_players=settings.max_players,
        difficulty=game.difficulty,
        brains=_brain_choices(game.policies),
        allow_spectators=settings.allow_spectators,
        allow_overlay=settings.allow_overlay,
        rotate_variants=playtest.rotate,
        motd=rules.motd,
        votes=rules.votes,
        ready_up=rules.ready_up,
        people_against_bots=rules.people_against_bots,
    )
    if not playtest.variants:
        return Config(tuning=playtest.latest_tuning, server=server)
    # Values set by hand stay apart from those that the variants build on.
    by_hand = {
        name: value
        for name, value in playtest.latest_tuning.items()
        if value != settings.tuning.get(name, TUNING_VARS[name].default)
    }
    return Config(
        tuning=dict(settings.tuning),
        variants={name: dict(changes) for name, changes in playtest.variants.items()},
        variant_modes=dict(settings.variant_modes),
        start=playtest.latest_variant or by_hand,
        server=server,
    )


def _whole_path(spec: str) -> str:
    """A config would take a file's bare name for a built-in map's."""
    return spec if spec in BUILT_IN or spec.startswith("random:") else str(Path(spec).resolve())


def _brain_choices(assignment: PolicyAssignment) -> list[str]:
    """As `--brain` takes them. A net that no bot has goes first, so that it stays on offer.

    A config never loads code, so the script stands in for a Python bot.
    """

    def saved(brain: str) -> str:
        return DEFAULT_BRAIN if is_python_file(brain) else brain

    usual = saved(assignment.brain_of(""))
    own = {bot: saved(assignment.brain_of(bot)) for bot in assignment.named_bots}
    in_use = (*NAMED_BRAINS, usual, *own.values())
    spare = [each for each in assignment.brains if saved(each) not in in_use]
    for_all = [*spare, usual] if spare or usual != DEFAULT_BRAIN else []
    return [*for_all, *(f"{bot.capitalize()}={brain}" for bot, brain in own.items())]
