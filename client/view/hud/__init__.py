"""What is drawn over the world during a match."""
