"""Recordings: the file format, and how one is captured, written, read and verified."""
