"""Makes a kit: one zip with Python, the libraries and the game, for a player with nothing."""
