"""Player movement, and collision with the terrain and structures."""
