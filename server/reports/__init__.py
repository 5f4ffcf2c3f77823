"""Turns recordings into one HTML page, and into CSV tables."""
