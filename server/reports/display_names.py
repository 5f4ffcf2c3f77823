"""A report's display labels for the recording format's names."""

from jetfall.shared.display_names import TEAM_NAMES

TEAMS = TEAM_NAMES
TEAM_COLOURS = ((255, 112, 52), (63, 164, 255))
ENDINGS = {
    "captured": "Captured",
    "killed": "Carrier killed",
    "thrown": "Thrown",
    "out_of_area": "Left the area",
    "left": "Carrier left",
    "match_ended": "Match ended",
    "unrecorded": "Recording stopped",
}
