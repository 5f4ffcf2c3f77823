"""Heightmap import: from an elevation image to a playable map."""
