"""What a player saw, and the likely cause of what felt wrong."""
