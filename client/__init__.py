"""The player's program: its core, its socket and its window."""
