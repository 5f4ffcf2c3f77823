"""Renders a template to one HTML file, with no script and nothing to fetch."""

from collections.abc import Mapping
from typing import Any

import jinja2

from jetfall.shared.pages.charts import TONES

MISSING = "\N{EN DASH}"


def render_template(package: str, name: str, contents: Mapping[str, Any], **filters: Any) -> str:
    """From that package's `templates` folder. It may extend base.html and import charts.html."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (package, __package__))]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": _percent, "points": _points, **filters}
    environment.globals["TONES"] = TONES
    return environment.get_template(name).render(contents)


def _number(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def _percent(share: float | None, decimals: int = 0) -> str:
    return MISSING if share is None else f"{100 * share:.{decimals}f}%"


def _points(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)
