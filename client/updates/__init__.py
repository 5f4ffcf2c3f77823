"""How a player gets the build that a server runs."""
