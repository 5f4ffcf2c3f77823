"""What each quality preset draws."""

from typing import NamedTuple


class Quality(NamedTuple):
    exact_ground_m: float  # terrain this near has every triangle
    fine_models_m: float
    tufts: int
    trees: int
    effect_density: float
    rich_detail: bool
    live_shadows: bool
    samples: int
    anisotropy: int


PRESETS = {
    "low": Quality(260.0, 35.0, 700, 500, 0.55, False, False, 0, 1),
    "medium": Quality(600.0, 90.0, 3000, 1500, 1.0, True, True, 0, 4),
    "high": Quality(1500.0, 200.0, 7000, 3000, 1.0, True, True, 4, 16),
}
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def choose_quality(setting: str, renderer: str) -> Quality:
    if any(name in renderer.lower() for name in _SOFTWARE_RENDERERS):
        # Anisotropic filtering takes Mesa's software renderer many seconds a frame.
        return PRESETS.get(setting, PRESETS["low"])._replace(anisotropy=1)
    return PRESETS.get(setting, PRESETS["high"])
