"""The `jetfall` command. Each module here adds its commands, and imports the rest when run."""

import io
import os
import sys
from typing import Annotated

import typer

from jetfall.cli.commands import (
    admin,
    bench,
    bench_client,
    bot,
    duel,
    experiment,
    gauntlet,
    kit,
    maps,
    match,
    netbench,
    play,
    relay,
    replay,
    report,
    serve,
    train,
)
from jetfall.cli.output import say
from jetfall.cli.start_up import begin_start_up
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.util.process_lifetime import (
    ENDS_WITH_PARENT,
    end_with_parent,
    interrupt_on_hangup,
)
from jetfall.shared.util.text import clean_text

_MAX_ERROR_CHARS = 1000
_BENCH_CLIENT = "bench client"  # one command, since it shares no option with the other benchmarks

app = typer.Typer(
    help="Jetpack-and-ski capture the flag: server, client, bots and network benchmark.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


# `--help` keeps this order, with the groups last.
app.command(short_help="Play against bots, on this machine alone.")(play.play)
app.command()(play.join)
app.command(short_help="Take lessons, or race a ghost for the flag.")(play.practice)
app.command(short_help="Host a match, and print its invite.")(serve.serve)
app.command()(serve.status)
app.command(short_help="Join a server with a bot, such as your own.")(bot.bot)
app.command(short_help="Connect players to hosts that cannot open a port.")(relay.relay)
app.command(short_help="Make a zip that a friend unzips and plays.")(kit.kit)
app.command(short_help="Watch or verify a recording.")(replay.replay)
app.command(short_help="Make a page and tables from recordings.")(report.report)
app.command(short_help="Play bots against bots, without a network.")(match.match)
app.command(short_help="Compare variants of the tuning, with bots.")(experiment.experiment)
app.command(short_help="Measure how one bot fights.")(duel.duel)
app.command(short_help="Measure how one bot flies.")(match.drill)
app.command(short_help="Test a wingman in short scenes.")(gauntlet.gauntlet)
app.command()(bench.bench)
app.command(_BENCH_CLIENT)(bench_client.client)
app.add_typer(admin.app, name="admin")
app.add_typer(netbench.app, name="netbench")
app.add_typer(maps.app, name="map")
app.add_typer(train.app, name="train", short_help="Train and evaluate the bots' neural policies.")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the build's version.")] = False,
) -> None:
    if version:
        from jetfall.shared.builds.version import build_version
        from jetfall.shared.compiled.source_digest import rules_digest

        print(f"jetfall {build_version()} (rules {rules_digest()})")
        raise typer.Exit
    if context.invoked_subcommand is None:
        play.menu()


def main() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows takes few of people's names
        sys.stdout.reconfigure(errors="backslashreplace")
    begin_start_up()
    interrupt_on_hangup()
    if os.environ.pop(ENDS_WITH_PARENT, None):
        end_with_parent()
    arguments = sys.argv[1:]
    if arguments[:2] == _BENCH_CLIENT.split():
        arguments[:2] = [_BENCH_CLIENT]
    try:
        app(arguments, prog_name="jetfall")
    except (BadInputError, RunFailedError) as error:
        say(f"jetfall: {clean_text(str(error), _MAX_ERROR_CHARS)}", is_error=True)
        sys.exit(2 if isinstance(error, BadInputError) else 1)
    except ModuleNotFoundError as error:
        from jetfall.shared.builds.installed import running_kit

        if not running_kit():
            raise
        say(f"jetfall: this needs {error.name}, which a kit leaves out", is_error=True)
        sys.exit(1)
