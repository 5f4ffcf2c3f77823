"""What the window can show: a live match, the practice course or a replay."""
