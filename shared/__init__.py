"""What the server, the client and the bots have in common."""
