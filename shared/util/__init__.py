"""Small helpers that know nothing of the game: files, text, sockets and the event loop."""
