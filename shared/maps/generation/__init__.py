"""Procedural map generation: terrain, forts, landmarks and their layout."""
