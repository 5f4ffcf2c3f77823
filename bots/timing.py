"""How often bots think."""

DECISION_TICKS = 3  # between two decisions of one bot, and two points of a trajectory
