"""Leaders' tracks: what a wingman would have seen of each player of a match, at each decision."""

from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.leader import LeaderView
from jetfall.shared.compiled.record import Array, Record, array

TRACKS = 16  # in one match
TRACK_POINTS = 4500 // DECISION_TICKS


class Track(Record):
    points: Array[LeaderView] = array(TRACK_POINTS)


class Tracks(Record):
    seats: Array[Track] = array(TRACKS)
