"""What people call the teams and weapons, in the window, the admin page and reports."""

TEAM_NAMES = ("Red", "Blue")
WEAPON_TITLES = {
    "impulse": "Impulse Launcher",
    "cannon": "Vector Cannon",
    "lance": "Lance",
    "shock": "Shock Lance",
    "grenade": "Grenade Launcher",
    "mortar": "Mortar",
}
