"""`--plugin`, for `serve`, `play` and `match`."""

from typing import Annotated

from typer import Option

Plugins = Annotated[
    list[str] | None,
    Option(
        "--plugin",
        metavar="FILE_OR_NAME",
        help="Run a plugin: a Python file, or an installed one. Repeat for several.",
    ),
]
