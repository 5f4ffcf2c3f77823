"""What a report calls the format's words."""

TEAMS = ("Red", "Blue")
TEAM_COLOURS = ((255, 112, 52), (63, 164, 255))
WEAPONS = {
    "impulse": "Impulse Launcher",
    "cannon": "Vector Cannon",
    "lance": "Lance",
    "shock": "Shock Lance",
    "grenade": "Grenade Launcher",
    "mortar": "Mortar",
    "impact": "Impact",
}
ENDINGS = {
    "captured": "Captured",
    "killed": "Carrier killed",
    "thrown": "Thrown",
    "out_of_area": "Left the area",
    "left": "Carrier left",
    "match_ended": "Match ended",
    "unrecorded": "Recording stopped",
}
