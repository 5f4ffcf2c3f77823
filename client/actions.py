"""Everything that a key, a mouse button or a gamepad's button can be bound to."""

from typing import NamedTuple

from jetfall.shared.sim.weapons.definitions import WEAPONS


class Action(NamedTuple):
    label: str
    key: str  # by default; pyglet's name for it on a US keyboard, or MOUSE_… or WHEEL_…
    button: str = ""  # by default; a key of `BUTTON_LABELS`


# PAD_ and pyglet's name for the button. The left stick counts as four buttons.
BUTTON_LABELS = {
    **{f"PAD_{name}": name for name in ("A", "B", "X", "Y", "BACK", "START", "GUIDE")},
    **{f"PAD_{side}SHOULDER": f"{side[0]}B" for side in ("LEFT", "RIGHT")},
    **{f"PAD_{side}TRIGGER": f"{side[0]}T" for side in ("LEFT", "RIGHT")},
    **{f"PAD_{side}STICK": f"{side[0]}3" for side in ("LEFT", "RIGHT")},
    **{f"PAD_DPAD_{way}": f"D-PAD {way}" for way in ("UP", "DOWN", "LEFT", "RIGHT")},
    **{f"PAD_STICK_{way}": f"STICK {way}" for way in ("UP", "DOWN", "LEFT", "RIGHT")},
}
# While a numbered menu is open, these stand for the keys of its rows.
CHOICE_BUTTONS = {
    button: f"weapon_{row}"
    for row, button in enumerate(("PAD_A", "PAD_B", "PAD_X", "PAD_Y", "PAD_DPAD_LEFT"), 1)
}
PRESET_COUNT = 3

ACTIONS = {
    "forward": Action("Forward", "W", "PAD_STICK_UP"),
    "back": Action("Back", "S", "PAD_STICK_DOWN"),
    "left": Action("Left", "A", "PAD_STICK_LEFT"),
    "right": Action("Right", "D", "PAD_STICK_RIGHT"),
    "jump": Action("Jump; hold to Glide", "SPACE", "PAD_LEFTSHOULDER"),
    "jet": Action("Jets", "MOUSE_RIGHT", "PAD_LEFTTRIGGER"),
    "fire": Action("Fire", "MOUSE_LEFT", "PAD_RIGHTTRIGGER"),
    "zoom": Action("Zoom", "E", "PAD_RIGHTSTICK"),
    "throw": Action("Throw the flag", "G", "PAD_X"),
    "spot": Action("Spot an enemy", "F", "PAD_LEFTSTICK"),
    "last_weapon": Action("Last weapon", "Q", "PAD_Y"),
    "next_weapon": Action("Next weapon", "WHEEL_DOWN", "PAD_RIGHTSHOULDER"),
    "previous_weapon": Action("Previous weapon", "WHEEL_UP", "PAD_DPAD_LEFT"),
    **{
        f"weapon_{slot}": Action(f"Weapon {slot}", f"_{slot % 10}" if slot <= 10 else "")
        for slot in range(1, WEAPONS + 1)
    },
    "scores": Action("Scoreboard", "TAB", "PAD_BACK"),
    "chat": Action("Chat", "T"),
    "team_chat": Action("Team chat", "Y"),
    "loadout": Action("Team and loadout", "L", "PAD_DPAD_DOWN"),
    **{
        f"preset_{number}": Action(f"Loadout preset {number}", f"F{6 + number}")
        for number in range(1, PRESET_COUNT + 1)
    },
    "team": Action("Team and wingmen", "X"),
    "calls": Action("Call menu", "Z", "PAD_DPAD_UP"),
    "ping": Action("Ping; send wingmen", "C", "PAD_A"),
    "orders": Action("Order menu", "V", "PAD_DPAD_RIGHT"),
    "autopilot": Action("Autopilot", "P"),
    "respawn": Action("Respawn (hold)", "R", "PAD_B"),
    "bookmark": Action("That felt wrong", "B"),
    "note": Action("Add a note to it", "N"),
    "net_graph": Action("Net graph", "F3"),
    "debug_view": Action("Netcode view", "F4"),
    "bot_view": Action("Bot view", "F5"),
    "full_screen": Action("Full screen", "F11"),
    "vote_yes": Action("Vote yes; ready", "F1"),
    "vote_no": Action("Vote no", "F2"),
    "vote_menu": Action("Call a vote", "F6"),
}


def key_label(key: str) -> str:
    """For a key that types nothing, and so has one label in every layout."""
    if key in BUTTON_LABELS:
        return BUTTON_LABELS[key]
    if key.startswith("user_key("):
        return f"KEY {key[len('user_key(') : -1].upper()}"
    mouse = {"MOUSE_LEFT": "LMB", "MOUSE_RIGHT": "RMB", "MOUSE_MIDDLE": "MMB"}
    return mouse.get(key) or key.removeprefix("MOUSE_").replace("_", " ").strip() or "NONE"
