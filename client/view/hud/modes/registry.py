"""Each mode's HUD."""

from jetfall.client.core.scene import Scene
from jetfall.client.view.hud.modes.base import ModeHud
from jetfall.client.view.hud.modes.ctf import CtfHud
from jetfall.client.view.hud.modes.deathmatch import DeathmatchHud
from jetfall.client.view.hud.modes.rabbit import RabbitHud
from jetfall.shared.sim.enums import Mode

_HUDS: dict[int, ModeHud] = {
    Mode.CTF: CtfHud(),
    Mode.DEATHMATCH: DeathmatchHud(),
    Mode.RABBIT: RabbitHud(),
    Mode.CUSTOM: ModeHud(),
}


def hud_of(scene: Scene) -> ModeHud:
    return _HUDS[scene.standing.mode]
