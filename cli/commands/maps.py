"""`jetfall map`: list, generate, import, export and preview maps."""

import math
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jetfall.cli.output import JsonOption, prepare_kernels, print_result, say
from jetfall.cli.overwriting import MAP, PICTURE, check_outputs

if TYPE_CHECKING:
    from jetfall.shared.maps.model import GameMap

app = typer.Typer(help="List, generate, import, export and preview maps.", no_args_is_help=True)

_MapArgument = Annotated[
    str, typer.Argument(metavar="MAP", help="A built-in name, random:SEED or a map file.")
]
_OutOption = Annotated[Path, typer.Option(metavar="FILE", help="The map file to write.")]
_NOTABLY_ERODED_SHARE = 0.1


@app.command("list")
def list_maps(as_json: JsonOption = False) -> None:
    """Name the built-in maps, and say how many players each suits."""
    from jetfall.shared.maps.catalog import BUILT_IN

    if as_json:
        print_result({"maps": list(BUILT_IN)}, as_json)
        return
    for name, each in BUILT_IN.items():
        typer.echo(f"{name:<10}{each.players + ' players':<18}{each.summary}")


@app.command()
def generate(
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The map file to write; by default random-SEED.toml."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The map is that of random:SEED.")] = None,
    size: Annotated[float, typer.Option(metavar="M", help="A side, 1024 to 8192.")] = 2048,
    style: Annotated[
        str | None, typer.Option(help="downs, dunes, basin, valley or massif.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a fair map from a seed, or by chance."""
    from secrets import randbelow

    from jetfall.shared.maps.generation.generator import generate_map

    seed = randbelow(1_000_000) if seed is None else seed
    out = out or Path(f"random-{seed}.toml")
    check_outputs((out, MAP))
    _write(generate_map(seed, size, style), out, as_json, seed=seed)


@app.command("import")
def import_image(
    image: Annotated[Path, typer.Argument(help="A GeoTIFF, grey PNG, SRTM .hgt or raw .r16.")],
    min_height: Annotated[float, typer.Option(metavar="M", help="Of the lowest pixel.")],
    max_height: Annotated[float, typer.Option(metavar="M", help="Of the highest pixel.")],
    out: _OutOption,
    size: Annotated[
        float | None,
        typer.Option(metavar="M", help="The longer side, 1024 to 8192; by default 2048."),
    ] = None,
    no_data: Annotated[
        float | None, typer.Option(metavar="VALUE", help="The pixel value that marks a hole.")
    ] = None,
    biome: Annotated[
        str, typer.Option(help="alpine, desert, tundra, volcanic or dusk.")
    ] = "alpine",
    as_json: JsonOption = False,
) -> None:
    """Make a map of an elevation image, with bases on levelled pads."""
    from jetfall.shared.maps.importing.importer import import_map

    check_outputs((out, MAP), inputs=[image])
    made = import_map(image, min_height, max_height, size, no_data, biome)
    if made.eroded_share > _NOTABLY_ERODED_SHARE:
        say(
            f"Wearing down slopes too steep to run on moved {made.eroded_share:.0%} of the ground. "
            "A smaller range of heights or a larger --size gives gentler slopes."
        )
    _write(
        made.game_map, out, as_json, no_data_share=made.no_data_share, worn_share=made.eroded_share
    )


@app.command()
def export(spec: _MapArgument, out: _OutOption, as_json: JsonOption = False) -> None:
    """Write any map as a file to edit."""
    from jetfall.shared.maps.catalog import load_map

    check_outputs((out, MAP), inputs=[Path(spec)])
    _write(load_map(spec), out, as_json)


@app.command()
def preview(
    spec: _MapArgument,
    out: Annotated[Path, typer.Option(metavar="PNG", help="The picture to write.")],
    as_json: JsonOption = False,
) -> None:
    """Check a map, and draw it as shaded relief with its bases, area and routes."""
    from jetfall.bots.nav.bake import bake_navigation
    from jetfall.shared.maps.arena_builder import build_arena
    from jetfall.shared.maps.catalog import load_map
    from jetfall.shared.maps.preview.overview import preview_image
    from jetfall.shared.util.files import save_bytes

    check_outputs((out, PICTURE), inputs=[Path(spec)])
    game_map, png = load_map(spec), BytesIO()
    prepare_kernels()
    routes = bake_navigation(game_map, build_arena(game_map)).routes()
    preview_image(game_map, routes).save(png, "PNG")
    save_bytes(out, png.getvalue())
    print_result(_summary(game_map, out), as_json)


def _write(game_map: "GameMap", out: Path, as_json: bool, **metrics: float) -> None:
    from jetfall.shared.maps.formats.map_file import write_map_file

    write_map_file(game_map, out)
    print_result(_summary(game_map, out) | metrics, as_json)


def _summary(game_map: "GameMap", out: Path) -> dict[str, Any]:
    width_m, depth_m = game_map.size_m
    return {
        "file": str(out),
        "name": game_map.name,
        "width_m": width_m,
        "depth_m": depth_m,
        "stands_apart_m": math.dist(*(base.stand for base in game_map.bases)),
        "structures": len(game_map.structures),
    }
