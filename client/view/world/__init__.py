"""The three-dimensional view of a match."""
