"""The sizes and rates that more than one part of Jetfall must agree on."""

TICK_S = 0.032
TEAMS = 2
MAX_PLAYERS = 128
MAX_SPECTATORS = 16
MAX_NAME_CHARS = 24
MAX_CHAT_CHARS = 200

INPUT_QUEUE_TICKS = 6  # how early an input may arrive
MAX_REPAIR_TICKS = 24  # and how late
MAX_LATE_INPUTS = 1024  # of all players, in one tick
MAX_INTERPOLATION_DELAY_TICKS = 4  # how far behind the usual snapshot other players are drawn
MAX_EXTRAPOLATION_TICKS = 16  # and how far past the newest
MAX_REWIND_TICKS = 16
SUBTICKS = 64  # steps of a tick in the view time that an input names

# In flight. The fastest legal weapon, with the longest life, has 209.
MAX_PROJECTILES_PER_PLAYER = 256
MAX_EXPLOSIVES_PER_PLAYER = 224
EVENT_RING = 4096

CELL_M = 8.0
MAX_TERRAIN_POINTS = 1025  # along one side: 8 km
MIN_HEIGHT_M = -1000.0
MAX_HEIGHT_M = 3000.0
CEILING_M = 4000.0
MAX_SOLIDS = 1024
MAX_SPAWNS_PER_TEAM = 32
MAX_STATIONS_PER_TEAM = 8
