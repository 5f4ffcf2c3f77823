"""The game itself: fixed-size records advanced by compiled functions, with no I/O."""
