"""How often bots think."""

DECISION_TICKS = 3  # between two decisions of one bot, and two points of a trajectory
MAX_TICKS_PER_STEP = 32  # for which an agent may hold one action
