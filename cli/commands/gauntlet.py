"""`jetfall gauntlet`: short scenes that a wingman must pass often enough."""

from itertools import product
from typing import Annotated, Any

import typer

from jetfall.cli.options.common import FirstSeed, Runs
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress
from jetfall.shared.errors import RunFailedError

_ALL_BRAINS = ("scripted", "untrained", "trained")
_BRAIN_HELP = (
    "scripted, trained, untrained, a policy file, a Python bot, or idle, which does nothing."
    " Repeat it to compare; only the first is held to the floors. all: the first three."
    "  [default: the config's, or auto]"
)


@with_config_options
def gauntlet(
    setup: MatchSetup,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME or FILE]...", help="[default: all that are shipped]"),
    ] = None,
    seed: FirstSeed = 1,
    runs: Runs = 30,
    brains: Annotated[list[str] | None, typer.Option("--brain", help=_BRAIN_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a wingman through gauntlets, and fail if one is passed less often than its floor."""
    from jetfall.bots.enums import Controller
    from jetfall.bots.policy.registry import DEFAULT_BRAIN, PolicySet, load_brain
    from jetfall.lab.gauntlets.gauntlet import Gauntlet, summarise
    from jetfall.lab.gauntlets.scene import SHIPPED, load_scene

    brains = brains or [setup.brain(DEFAULT_BRAIN)]
    groups = (_ALL_BRAINS if each == "all" else [each] for each in brains)
    policies = {
        each: PolicySet() if each == "idle" else load_brain(each)
        for group in groups
        for each in group
    }
    scenes = [load_scene(name) for name in names or SHIPPED]
    prepare_kernels()
    by_brain: dict[str, list[dict[str, Any]]] = {brain: [] for brain in policies}
    with progress("Running", len(scenes) * len(policies)) as show:
        for done, (brain, scene) in enumerate(product(policies, scenes), 1):
            ready = Gauntlet(
                scene, Controller.IDLE if brain == "idle" else Controller.SCRIPTED, setup.tuning
            )
            ready.brain = policies[brain]
            by_brain[brain].append(summarise(scene, [ready.run(seed + run) for run in range(runs)]))
            show(done)
    brain, results = next(iter(by_brain.items()))
    whole = {"brain": brain, "gauntlets": results, "brains": by_brain}
    print_result(whole if as_json else _lines(by_brain), as_json)
    if failed := [each["name"] for each in results if each["pass_rate"] < each["floor"]]:
        raise RunFailedError(f"under the floor: {', '.join(failed)}")


def _lines(by_brain: dict[str, list[dict[str, Any]]]) -> dict[str, str]:
    rows = {"": [f"    {brain}" for brain in by_brain]} if len(by_brain) > 1 else {}
    for results in zip(*by_brain.values(), strict=True):
        rows[results[0]["name"]] = [_line(each) for each in results]
    return {name: "".join(f"{cell:<40}" for cell in cells).rstrip() for name, cells in rows.items()}


def _line(result: dict[str, Any]) -> str:
    verdict = "ok" if result["pass_rate"] >= result["floor"] else "FAILED"
    share = f"{result['pass_rate']:.2f}, floor {result['floor']:.2f}"
    return f"{result['passes']:>5} of {result['runs']}  {share}  {verdict}"
